package outbox

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/platform/database"
)

// Consumer gives each event one effect, however often it is delivered.
//
// Whoever delivers an event can die before recording that, and then delivers it
// again. So a consumer first inserts (message id, name), in the transaction of
// the effect: both commit or neither does, and a duplicate finds the row taken.
// That covers only what Handle writes through its transaction.
type Consumer struct {
	// Name is stored with each message it has consumed, so it must never change.
	Name string
	// Types are the events it wants. Any other is skipped.
	Types []string
	// Handle applies one or more events, sorted by subject and sequence. It does
	// nothing but SQL, and locks only rows of those subjects. Each writes a plain one.
	Handle func(tx database.Tx, events []Event) error
}

// Each makes a Handle that takes one event at a time. That costs a round trip an
// event, which matters only at hundreds of events a second.
func Each(handle func(tx database.Tx, event Event) error) func(database.Tx, []Event) error {
	return func(tx database.Tx, events []Event) error {
		for _, event := range events {
			if err := handle(tx, event); err != nil {
				return err
			}
		}
		return nil
	}
}

// Consume applies the events that are new, and holds those that fail. After a
// nil error none needs delivering again. After any other, deliver them all again.
func (c Consumer) Consume(ctx context.Context, db *database.DB, events []Event) error {
	events = c.wanted(events)
	if len(events) == 0 {
		return nil
	}
	together := db.InTx(ctx, func(tx database.Tx) error { return c.apply(tx, events) })
	if together == nil {
		return nil
	}
	// One of them spoiled the transaction for all. Alone, each shows whether it did.
	for _, event := range events {
		alone := db.InTx(ctx, func(tx database.Tx) error { return c.apply(tx, []Event{event}) })
		if alone == nil {
			continue
		}
		if err := c.setAside(ctx, db, event, toRetry); err != nil {
			return err // then the fault is not the event's: the database is down, or our turn is over
		}
	}
	return nil
}

// wanted keeps one copy of each event that c wants. They come sorted by subject,
// so that two batches take their locks in the same order.
func (c Consumer) wanted(events []Event) []Event {
	events = slices.DeleteFunc(slices.Clone(events), func(e Event) bool { return !slices.Contains(c.Types, e.Type) })
	slices.SortFunc(events, func(a, b Event) int {
		return cmp.Or(bytes.Compare(a.Subject[:], b.Subject[:]), cmp.Compare(a.Sequence, b.Sequence))
	})
	return slices.CompactFunc(events, func(a, b Event) bool { return a.ID == b.ID })
}

func (c Consumer) apply(tx database.Tx, events []Event) error {
	fresh, err := c.claim(tx, events)
	if err != nil || len(fresh) == 0 {
		return err
	}
	// A statement of its own, to see what a rival that claim waited for has held.
	stuck, err := c.stuckSubjects(tx, fresh)
	if err != nil {
		return err
	}
	var free []Event
	for _, event := range fresh {
		if !slices.Contains(stuck, event.Subject) {
			free = append(free, event)
		} else if err := c.hold(tx, event, toRetry); err != nil {
			return err
		}
	}
	if len(free) == 0 {
		return nil
	}
	return c.handle(tx, free...)
}

// claim inserts the dedupe rows, and returns the events that had none. If a
// rival has inserted one and is still running, PostgreSQL makes us wait for it.
func (c Consumer) claim(tx database.Tx, events []Event) (fresh []Event, err error) {
	ids := make([]uuid.UUID, len(events))
	for i, event := range events {
		ids[i] = event.ID
	}
	claimed, err := database.All[uuid.UUID](tx.DB, `
		INSERT INTO consumed_messages (message_id, consumer)
		SELECT id, $2 FROM unnest($1::uuid[]) id ORDER BY id
		ON CONFLICT DO NOTHING RETURNING message_id`, ids, c.Name)
	return slices.DeleteFunc(slices.Clone(events), func(e Event) bool { return !slices.Contains(claimed, e.ID) }), err
}

// handle turns a panic into a failure like any other, or it would stop all events.
func (c Consumer) handle(tx database.Tx, events ...Event) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return c.Handle(tx, events)
}
