package guard

import (
	"context"
	"time"

	"github.com/google/uuid"
)

// FrontLife is the longest that the front store keeps a key: enough for a burst
// of duplicates, and the most harm that a release it never got can do.
const FrontLife = 2 * time.Second

// Layered puts a fast store that may forget, Redis, before one that does not.
//
// Using Redis alone, or PostgreSQL only while Redis is out, would give a key to
// two holders after a flush, or when two instances disagree on whether Redis is
// up. So the front may only refuse, and whoever gets past it asks the authority
// too. A burst then costs one transaction in all, and losing the front costs one
// a duplicate. The limit: a front that missed a release refuses that key
// wrongly, for FrontLife at most.
type Layered struct{ Front, Authority Store }

// Claim wins only if the authority says so. An error in front is no answer.
func (l Layered) Claim(ctx context.Context, key string, holder uuid.UUID, ttl time.Duration) (bool, error) {
	if won, err := l.Front.Claim(ctx, key, holder, min(ttl, FrontLife)); err == nil && !won {
		return false, nil
	}
	won, err := l.Authority.Claim(ctx, key, holder, ttl)
	if !won {
		_, _ = l.Front.Release(ctx, key, holder) // or being refused would prolong the refusal
	}
	return won, err
}

// Release frees the key in both stores.
func (l Layered) Release(ctx context.Context, key string, holder uuid.UUID) (bool, error) {
	_, _ = l.Front.Release(ctx, key, holder) // unreleased, it runs out within FrontLife
	return l.Authority.Release(ctx, key, holder)
}
