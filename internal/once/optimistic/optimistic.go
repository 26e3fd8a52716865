// Package optimistic retries a read, a computation and a version-guarded write.
//
// Two writers that read version 7 would each write over the other. With
// "WHERE version = 7" on the write, one of them changes no row, and starts again
// from a fresh read. Nobody waits on a lock, but under steady contention a
// writer can lose every time. And it suits only a version that the server read:
// a client's stale If-Match means that a person decided on old facts.
package optimistic

import (
	"context"
	"errors"
	"time"

	"github.com/oncecart/oncecart/internal/once/worker"
)

const (
	// Losing this often in a row is contention, which more tries would only feed.
	maxTries = 4
	// About one short transaction, so that the winner has finished.
	firstWait = 2 * time.Millisecond
	maxWait   = 20 * time.Millisecond
)

// ErrStale is what an attempt returns when its write found another version.
var ErrStale = errors.New("the row changed after it was read")

// Retry runs attempt until it returns anything but ErrStale, a few times at
// most. attempt must do its own read.
func Retry(ctx context.Context, attempt func() error) error {
	for try := 1; ; try++ {
		err := attempt()
		if !errors.Is(err, ErrStale) || try == maxTries {
			return err
		}
		if !worker.Sleep(ctx, worker.Backoff(try-1, firstWait, maxWait)) {
			return ctx.Err()
		}
	}
}
