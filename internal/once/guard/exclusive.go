package guard

import (
	"context"
	"time"

	"github.com/oncecart/oncecart/internal/platform/fault"
)

// Exclusive runs work unless a run of the same name is under way on any
// instance, which it refuses with job_running.
//
// A second import would only queue behind the first one's rows, holding a
// connection and its file. The lock expires after atMost,
// so a dead holder cannot keep it, and it carries its holder's token, so one that
// wakes up late cannot release its successor's. That is also work's deadline, but
// nothing fences a write that ignores it: where that would do harm, use a lease.
// Losing Redis costs no exclusion, as Layered explains.
func Exclusive(ctx context.Context, store Store, name string, atMost time.Duration, work func(context.Context) error) error {
	deadline := time.Now().Add(atMost) // read first, so that it falls before the lock's expiry
	lock := newClaim(store, "run:"+name)
	won, err := lock.take(ctx, atMost)
	if err != nil {
		return err
	}
	if !won {
		return fault.New(fault.JobRunning, "Another %s is running. Try again when it has finished.", name)
	}
	defer lock.release(ctx)

	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	return work(ctx)
}
