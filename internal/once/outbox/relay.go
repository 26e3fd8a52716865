package outbox

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/oncecart/oncecart/internal/once/lease"
	"github.com/oncecart/oncecart/internal/once/worker"
	"github.com/oncecart/oncecart/internal/platform/database"
)

const (
	// Enough to make the cost of a transaction vanish, and few enough to hold
	// its locks for only some milliseconds.
	batchSize = 250
	// Under load the relay rests this long, so that the next batch is worth its
	// transactions. Waking for each event would cost more than the checkout did.
	gatherFor = 100 * time.Millisecond
	// The longest an event waits when its notification is lost.
	pollEvery = time.Second
)

// Relay delivers every committed event at least once, in order for each subject.
//
// Two relays that shared the work would let one subject's events overtake each
// other, so one instance is elected, and the lease fences its writes. It marks
// an event only after delivering it, so a crash in between delivers it again.
// There is no order between subjects.
type Relay struct {
	DB  *database.DB
	Log *slog.Logger
	// ListenURL leads to the database past any transaction pooler.
	ListenURL string
	Consumers []Consumer
	// Publish, if set, hands the events to a broker in place of the consumers,
	// which then Receive them from there.
	Publish func(context.Context, []Event) error
}

// Run relays whenever this instance leads, until ctx ends.
func (r Relay) Run(ctx context.Context) {
	lease.Lead(ctx, r.DB, r.Log, "outbox-relay", func(ctx context.Context) error {
		woken := make(chan struct{}, 1)
		var loops sync.WaitGroup
		loops.Go(func() { r.listen(ctx, woken) })
		loops.Go(func() { r.relay(ctx, woken) })
		for _, consumer := range r.Consumers {
			loops.Go(func() {
				worker.Loop(ctx, r.Log, "outbox-retry", pollEvery, func(ctx context.Context) (bool, error) {
					return consumer.RetryHeld(ctx, r.DB, r.Log)
				})
			})
		}
		loops.Wait()
		return nil
	})
}

// Step delivers one batch, and reports whether it was full.
func (r Relay) Step(ctx context.Context) (more bool, err error) {
	// No cursor: position 2 can commit before position 1, and a cursor would skip 1.
	rows, err := database.All[struct {
		Position int64
		Event
	}](r.DB.Read(ctx), `
		SELECT position, id, subject, sequence, type, data, time FROM outbox
		WHERE sent_at IS NULL ORDER BY position LIMIT $1`, batchSize)
	if err != nil || len(rows) == 0 {
		return false, err
	}
	events, positions := make([]Event, len(rows)), make([]int64, len(rows))
	for i, row := range rows {
		events[i], positions[i] = row.Event, row.Position
	}

	if err := r.deliver(ctx, events); err != nil {
		return false, err
	}
	return len(rows) == batchSize, r.DB.InTx(ctx, func(tx database.Tx) error {
		return tx.Exec(`UPDATE outbox SET sent_at = now() WHERE position = ANY ($1) AND sent_at IS NULL`, positions).Error
	})
}

func (r Relay) deliver(ctx context.Context, events []Event) error {
	if r.Publish != nil {
		return r.Publish(ctx, events)
	}
	for _, consumer := range r.Consumers {
		if err := consumer.Consume(ctx, r.DB, events); err != nil {
			return err
		}
	}
	return nil
}

func (r Relay) relay(ctx context.Context, woken <-chan struct{}) {
	worker.Loop(ctx, r.Log, "outbox-relay", gatherFor, func(ctx context.Context) (bool, error) {
		select {
		case <-woken:
		case <-time.After(pollEvery):
		case <-ctx.Done():
		}
		return false, worker.Drain(ctx, r.Step)
	})
}

func (r Relay) listen(ctx context.Context, woken chan<- struct{}) {
	worker.Loop(ctx, r.Log, "outbox-listen", pollEvery, func(ctx context.Context) (bool, error) {
		return false, database.Listen(ctx, r.ListenURL, wakeChannel, func() {
			select {
			case woken <- struct{}{}:
			default: // one is waiting already, and will do for this too
			}
		})
	})
}
