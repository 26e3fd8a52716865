// Package lease lets one instance at a time do a piece of work.
//
// A lock that expires is not enough: its holder can pause, wake after the expiry
// and write over its successor. So every acquisition gets a larger token, and
// every write checks that token in its own transaction. That fences writes to
// this database only. A deposed holder can still call the outside world, so
// such calls must be safe to repeat.
package lease

import (
	"context"
	"errors"
	"time"

	"github.com/oncecart/oncecart/internal/once/worker"
	"github.com/oncecart/oncecart/internal/platform/database"
)

// Term is how long a lease lasts without renewal, and so how long a dead holder
// stalls the work. It outlasts a paused holder's open transaction.
const Term = 10 * time.Second

var (
	// ErrHeld means that it is somebody else's turn.
	ErrHeld = errors.New("the lease is held elsewhere")
	// ErrLost means that a successor has taken over.
	ErrLost = errors.New("the lease has passed to another holder")
)

// Lease is one holder's turn at a name.
type Lease struct {
	Name  string
	Token int64
}

// Acquire takes the lease if it is free, and was last taken at least spacing ago.
// Only the database's clock counts, so instances need not agree on the time.
func Acquire(ctx context.Context, db *database.DB, name string, spacing time.Duration) (Lease, error) {
	return database.Returning(ctx, db, func(tx database.Tx) (Lease, error) {
		return database.OneOr[Lease](tx.DB, ErrHeld, `
			INSERT INTO leases (name, token, acquired_at, expires_at)
			VALUES ($1, 1, clock_timestamp(), clock_timestamp() + $2)
			ON CONFLICT (name) DO UPDATE
			SET token = leases.token + 1, acquired_at = clock_timestamp(), expires_at = clock_timestamp() + $2
			WHERE leases.expires_at <= clock_timestamp() AND leases.acquired_at + $3 <= clock_timestamp()
			RETURNING name, token`, name, Term, spacing)
	})
}

// Fence fails if a successor has started. Otherwise its row lock keeps any
// successor waiting until tx ends, so the check cannot go stale before the commit.
func (l Lease) Fence(tx database.Tx) error {
	_, err := database.OneOr[int64](tx.DB, ErrLost,
		`SELECT token FROM leases WHERE name = $1 AND token = $2 FOR SHARE`, l.Name, l.Token)
	return err
}

// Hold runs work, renews the lease meanwhile, and releases it afterwards. Every
// transaction under work's context is fenced, and the context ends with the lease.
func (l Lease) Hold(ctx context.Context, db *database.DB, work func(context.Context) error) error {
	held, stop := context.WithCancel(ctx)
	renewing := make(chan struct{})
	go func() {
		defer close(renewing)
		defer stop()
		// Two renewals may fail before the term runs out.
		for worker.Sleep(held, Term/4) {
			if errors.Is(l.expireIn(held, db, Term), ErrLost) {
				return
			}
		}
	}()
	defer func() {
		stop()
		<-renewing
		_ = l.expireIn(context.WithoutCancel(ctx), db, 0) // unreleased, it runs out by itself
	}()
	return work(database.WithPrecondition(held, l.Fence))
}

func (l Lease) expireIn(ctx context.Context, db *database.DB, term time.Duration) error {
	return db.InTx(ctx, func(tx database.Tx) error {
		_, err := database.OneOr[int64](tx.DB, ErrLost, `
			UPDATE leases SET expires_at = clock_timestamp() + $3
			WHERE name = $1 AND token = $2 RETURNING token`, l.Name, l.Token, term)
		return err
	})
}
