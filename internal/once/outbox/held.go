package outbox

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/google/uuid"

	"github.com/oncecart/oncecart/internal/once/worker"
	"github.com/oncecart/oncecart/internal/platform/database"
)

// A message that fails is held.
//
// Retrying it in place would stop every event behind it, and skipping it would
// let its subject's later events overtake it. So it moves to a table, where
// those later events queue behind it while all others flow. The head of each
// queue is retried, and in the end parked: from then on it waits for a person.

const (
	// Together about two minutes, which outlasts a lock wait or a deployment.
	maxTries   = 8
	firstRetry = time.Second
	lastRetry  = time.Minute

	// toRetry stands in for a reason to park a message.
	toRetry = ""
)

// setAside holds an event in a transaction of its own, unless it is a duplicate.
func (c Consumer) setAside(ctx context.Context, db *database.DB, event Event, parkBecause string) error {
	return db.InTx(ctx, func(tx database.Tx) error {
		fresh, err := c.claim(tx, []Event{event})
		if err != nil || len(fresh) == 0 {
			return err
		}
		return c.hold(tx, event, parkBecause)
	})
}

func (c Consumer) hold(tx database.Tx, event Event, parkBecause string) (err error) {
	body := []byte(event.Data) // all there is of an unreadable one
	if event.Type != "" {
		if body, err = event.MarshalJSON(); err != nil {
			return err
		}
	}
	return tx.Exec(`
		INSERT INTO held_messages (id, consumer, message_id, subject, sequence, body, error, due_at)
		VALUES ($1, $2, $3, $4, $5, coalesce($6::bytea, ''), $7, CASE WHEN $7 = '' THEN now() END)`,
		database.NewID(), c.Name, event.ID, event.Subject, event.Sequence, body, database.Storable(parkBecause)).Error
}

// stuckSubjects returns those of the events' subjects that have a held message.
func (c Consumer) stuckSubjects(tx database.Tx, events []Event) ([]uuid.UUID, error) {
	subjects := make([]uuid.UUID, len(events))
	for i, event := range events {
		subjects[i] = event.Subject
	}
	return database.All[uuid.UUID](tx.DB,
		`SELECT DISTINCT subject FROM held_messages WHERE consumer = $1 AND subject = ANY ($2)`, c.Name, subjects)
}

// RetryHeld tries the held messages that are due and at the head of their queue.
func (c Consumer) RetryHeld(ctx context.Context, db *database.DB, log *slog.Logger) (more bool, err error) {
	due, err := database.All[Held](db.Read(ctx), `
		SELECT id, subject, body, tries FROM held_messages held
		WHERE consumer = $1 AND due_at <= now() AND NOT EXISTS (
			SELECT FROM held_messages earlier
			WHERE earlier.consumer = $1 AND earlier.subject = held.subject AND earlier.sequence < held.sequence)
		ORDER BY due_at LIMIT $2`, c.Name, batchSize)
	if err != nil {
		return false, err
	}
	for _, held := range due {
		failure := db.InTx(ctx, func(tx database.Tx) error { return c.release(tx, held) })
		if failure == nil {
			continue
		}
		if err := db.InTx(ctx, func(tx database.Tx) error { return held.postpone(tx, failure) }); err != nil {
			return false, err
		}
		log.WarnContext(ctx, "a consumer failed", "consumer", c.Name, "subject", held.Subject, "try", held.Tries+1, "error", failure)
	}
	return len(due) > 0, nil
}

// release applies a held message. Its dedupe row was written when it was held,
// so here it is the delete, committing with the effect, that lets one caller in.
func (c Consumer) release(tx database.Tx, held Held) error {
	ours, err := tx.Changed(`DELETE FROM held_messages WHERE id = $1`, held.ID)
	if err != nil || !ours {
		return err
	}
	event, err := Parse([]byte(held.Body))
	if err != nil {
		return err
	}
	return c.handle(tx, event)
}

func (h Held) postpone(tx database.Tx, failure error) error {
	park := h.Tries+1 >= maxTries || errors.Is(failure, ErrUnreadable)
	return tx.Exec(`
		UPDATE held_messages SET tries = tries + 1, error = $2, due_at = CASE WHEN NOT $3 THEN now() + $4 END
		WHERE id = $1`, h.ID, database.Storable(failure.Error()), park, worker.Backoff(h.Tries, firstRetry, lastRetry)).Error
}
