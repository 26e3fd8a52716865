// Package guard refuses a duplicate at the door, where an idempotency key would
// replay it. Submit tokens, the repeat window and the exclusive run are three
// uses of one small store.
package guard

import (
	"context"
	"time"

	"github.com/google/uuid"
)

// Store keeps keys that have a holder and an expiry. Each method is one atomic
// step: a read followed by a write would let two callers both find a key free.
type Store interface {
	// Claim gives key to holder for ttl, unless somebody has it.
	Claim(ctx context.Context, key string, holder uuid.UUID, ttl time.Duration) (won bool, err error)
	// Release frees key, unless it has expired or passed to another holder.
	Release(ctx context.Context, key string, holder uuid.UUID) (released bool, err error)
}

// claim is one caller's attempt at a key.
type claim struct {
	store  Store
	key    string
	holder uuid.UUID
}

func newClaim(store Store, key string) claim {
	return claim{store: store, key: key, holder: uuid.New()}
}

func (c claim) take(ctx context.Context, ttl time.Duration) (won bool, err error) {
	return c.store.Claim(ctx, c.key, c.holder, ttl)
}

// release also works for a caller that has hung up.
func (c claim) release(ctx context.Context) {
	_, _ = c.store.Release(context.WithoutCancel(ctx), c.key, c.holder) // unreleased, it runs out by itself
}

// keepIf runs work, and releases the claim if work fails or panics.
func (c claim) keepIf(ctx context.Context, work func() error) error {
	succeeded := false
	defer func() {
		if !succeeded {
			c.release(ctx)
		}
	}()
	err := work()
	succeeded = err == nil
	return err
}
