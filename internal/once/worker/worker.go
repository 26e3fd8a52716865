// Package worker runs background loops, and spaces out retries.
package worker

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"runtime/debug"
	"time"
)

// Step does one batch of work, and reports whether more is waiting.
type Step func(context.Context) (more bool, err error)

// Loop runs step until ctx ends, resting for idle whenever nothing is waiting.
// A failure is logged and tried again: the work is a row, so it is still there.
func Loop(ctx context.Context, log *slog.Logger, name string, idle time.Duration, step Step) {
	for ctx.Err() == nil {
		var more bool
		err := Safely(func() (err error) {
			more, err = step(ctx)
			return err
		})
		if err != nil && ctx.Err() == nil {
			log.ErrorContext(ctx, "background work failed", "worker", name, "error", err)
		}
		if err != nil || !more {
			Sleep(ctx, idle)
		}
	}
}

// Drain runs step until nothing is waiting.
func Drain(ctx context.Context, step Step) error {
	for {
		if more, err := step(ctx); err != nil || !more {
			return err
		}
	}
}

// Safely turns a panic into an error, so that one bad row in the background
// cannot take the checkout down with it.
func Safely(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return work()
}

// Backoff is the wait after a number of earlier tries. It doubles from first up
// to limit, less a random part of up to half, so that what failed together does
// not come back together.
func Backoff(tries int, first, limit time.Duration) time.Duration {
	wait := first
	for ; tries > 0 && wait < limit; tries-- {
		wait *= 2
	}
	wait = min(wait, limit)
	return wait - rand.N(wait/2+1)
}

// Sleep waits for d, and reports false if ctx ended first.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
