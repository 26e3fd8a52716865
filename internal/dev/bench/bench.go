// Package bench measures the real binary over HTTP. Every run has a new
// instance, a new sandbox and its own copy of the database, on one PostgreSQL.
// A round runs each measure once, and a ratio compares two runs of one round.
package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/oncecart/oncecart/internal/dev/rig"
)

// The measures that can be asked for.
var (
	Plain = []string{"spread", "hot", "floor", "replay"}
	Full  = append(slices.Clone(Plain), "stored", "slow", "crowd")
)

// Options says what to measure.
type Options struct {
	Binary   string
	Measures []string
	Rounds   int
	Clients  int
	// Each run warms up for WarmUp, and is then measured for Duration.
	WarmUp, Duration time.Duration
	// Stored is how many orders the full shop has.
	Stored int
	// Settings are NAME=VALUE pairs for the instance.
	Settings []string
	// Profiles is a folder for each run's CPU profile and for the floor's script, or empty.
	Profiles string
}

func (o Options) wants(measures ...string) bool {
	return slices.ContainsFunc(measures, func(m string) bool { return slices.Contains(o.Measures, m) })
}

func (o Options) check() error {
	for _, measure := range o.Measures {
		if !slices.Contains(Full, measure) {
			return fmt.Errorf("there is no measure %q: choose from %v", measure, Full)
		}
	}
	switch {
	case o.Rounds < 1 || o.Rounds > 20:
		return errors.New("rounds must be from 1 to 20")
	case o.Clients < 1 || o.Clients > 200: // pgbench takes a connection for each
		return errors.New("clients must be from 1 to 200")
	case o.Duration < time.Second || o.Duration > 5*time.Minute || o.WarmUp < 0 || o.WarmUp > time.Minute:
		return errors.New("the duration must be from 1s to 5m, and the warm-up from 0s to 1m")
	case o.Stored < samplePurchases || o.Stored > 5_000_000:
		return fmt.Errorf("the stored orders must be from %d to 5,000,000", samplePurchases)
	}
	return nil
}

type bench struct {
	Options
	rig *rig.Rig
	out io.Writer

	floor  script
	census census
	// runs holds each kind of run's results, one for each round.
	runs map[string][]result
}

// Run measures, and reports to out.
func Run(ctx context.Context, options Options, out io.Writer) (err error) {
	if err := options.check(); err != nil {
		return err
	}
	// Far more than the preparations and every run need, so it ends only a hang.
	ctx, cancel := context.WithTimeout(ctx, time.Hour+time.Duration(20*options.Rounds)*(options.WarmUp+options.Duration))
	defer cancel()
	b := &bench{Options: options, out: out, runs: map[string][]result{}}
	if b.rig, err = rig.New(ctx, options.Binary); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, b.rig.Close()) }()

	if err := b.prepare(ctx); err != nil {
		return err
	}
	for round := 1; round <= b.Rounds; round++ {
		fmt.Fprintf(out, "Round %d of %d\n", round, b.Rounds)
		for _, run := range b.plan() {
			if err := b.measure(ctx, run); err != nil {
				return fmt.Errorf("%s: %w", run.name, err)
			}
		}
	}
	return b.report(ctx)
}

func (b *bench) prepare(ctx context.Context) (err error) {
	if err := b.makeTemplate(ctx); err != nil {
		return fmt.Errorf("stock the shop: %w", err)
	}
	if b.wants("spread") {
		if b.census, err = b.takeCensus(ctx); err != nil {
			return fmt.Errorf("count the statements: %w", err)
		}
	}
	if b.wants("floor") {
		if b.floor, err = b.recordScript(ctx); err != nil {
			return fmt.Errorf("record the statements: %w", err)
		}
	}
	if b.wants("stored") {
		if err := b.storeOrders(ctx); err != nil {
			return fmt.Errorf("store the orders: %w", err)
		}
	}
	return nil
}
