package lease

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/oncecart/oncecart/internal/once/worker"
	"github.com/oncecart/oncecart/internal/platform/database"
)

// How soon a follower notices that the leader has stepped down.
const campaignEvery = 500 * time.Millisecond

// Lead runs work on one instance at a time, until ctx ends.
//
// Every instance calls it. One wins the lease and runs work until its context
// ends; the others take over at once when it stops, or a Term after it dies.
// Two may briefly both believe that they lead, and the fence stops the old one.
func Lead(ctx context.Context, db *database.DB, log *slog.Logger, name string, work func(context.Context) error) {
	worker.Loop(ctx, log, name, campaignEvery, func(ctx context.Context) (bool, error) {
		lease, err := Acquire(ctx, db, name, 0)
		if errors.Is(err, ErrHeld) {
			return false, nil
		}
		if err != nil {
			return false, err
		}
		log.InfoContext(ctx, "elected leader", "of", name, "token", lease.Token)
		return false, lease.Hold(ctx, db, work)
	})
}
