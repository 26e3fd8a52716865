// Package crash is the crash test: shoppers buy from three instances while
// everything fails, and three records of what happened must then agree.
// docs/crash-test.md describes the method.
package crash

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/oncecart/oncecart/internal/dev/rig"
)

const (
	// Enough that those who wait out a timeout leave the processors busy.
	shoppers = 64
	// MaxCheckouts keeps the three records within a laptop's memory.
	MaxCheckouts = 200_000
	// A run that takes longer than this, and a second for every five checkouts, has hung.
	baseTimeLimit = 5 * time.Minute
	progressEvery = 5 * time.Second
)

// ErrViolated means that the run has printed a violation, and its last line.
var ErrViolated = errors.New("a guarantee was violated")

// Options says what to run.
type Options struct {
	Binary    string
	Seed      uint64
	Checkouts int
	// Logs is a folder to copy the servers' logs into, or empty.
	Logs string
}

// Run runs the test, and reports to out.
func Run(ctx context.Context, options Options, out io.Writer) (err error) {
	if options.Checkouts < 1 || options.Checkouts > MaxCheckouts {
		return fmt.Errorf("the number of checkouts must be from 1 to %d", MaxCheckouts)
	}
	ctx, cancel := context.WithTimeout(ctx, baseTimeLimit+time.Duration(options.Checkouts)*time.Second/5)
	defer cancel()
	fmt.Fprintf(out, "seed=%d: starting PostgreSQL, Redis, the sandbox and %d instances\n", options.Seed, instanceCount)
	r, err := rig.New(ctx, options.Binary)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, copyLogs(r.Dir, options.Logs), r.Close()) }()
	w, err := build(ctx, r, options)
	if err != nil {
		return err
	}

	started := time.Now()
	told, err := w.shop(ctx, out)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "%4.0fs  the faults have stopped\n", time.Since(started).Seconds())
	violations, err := w.settle(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "%4.0fs  comparing the clients, the database and the provider\n", time.Since(started).Seconds())
	records, err := w.gather(ctx, told)
	if err != nil {
		return err
	}
	return w.report(ctx, out, records, append(violations, Check(records)...))
}

// shop runs the checkouts under the faults, and returns when both have ended.
func (w *world) shop(ctx context.Context, out io.Writer) ([]*Checkout, error) {
	if err := w.upsetProvider(ctx); err != nil {
		return nil, err
	}
	var finished atomic.Int64
	progress, stopProgress := context.WithCancel(ctx)
	defer stopProgress()
	go func() {
		for started := time.Now(); rig.Sleep(progress, progressEvery); {
			fmt.Fprintf(out, "%4.0fs  %d of %d checkouts\n", time.Since(started).Seconds(), finished.Load(), w.Checkouts)
		}
	}()

	faults, running := errgroup.WithContext(ctx)
	var shopping errgroup.Group
	shopping.SetLimit(shoppers)
	var told []*Checkout
	due := schedule(w.Seed, w.Checkouts)
	for n := 0; n < w.Checkouts && running.Err() == nil && !w.unanswered.Load(); n++ {
		for _, fault := range due[n] {
			faults.Go(func() error { return fault.inject(w, running, fault.victim) })
		}
		s := w.newShopper(n)
		told = append(told, s.record)
		shopping.Go(func() error {
			s.run(running)
			finished.Add(1)
			return nil
		})
	}
	if err := errors.Join(shopping.Wait(), faults.Wait(), ctx.Err()); err != nil {
		return nil, err
	}
	return told, w.stopFaults(ctx)
}
