package bench

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/oncecart/oncecart/internal/dev/rig"
)

const (
	// Twice the relay's poll. Work that is left for longer was piling up, and the rate flatters.
	keepsUpWithin = 2 * time.Second
	crowdLimitMB  = 150
)

var ratios = []struct {
	name, of, against string
	target            float64
}{
	{"floor", unpaidRun, pgbenchRun, 0.6},
	{"hot", hotRun, spreadRun, 0.7},
	{"replay", replayRun, ordersRun, 4},
	{"stored", storedRun, spreadRun, 0.85},
	{"slow", slowRun, spreadRun, 0.8},
}

func (b *bench) report(ctx context.Context) error {
	server, err := rig.Value[string](ctx, b.rig.Postgres.URL(), `SELECT format('PostgreSQL %s, fsync %s, synchronous_commit %s',
		current_setting('server_version'), current_setting('fsync'), current_setting('synchronous_commit'))`)
	if err != nil {
		return err
	}
	fmt.Fprintf(b.out, "\n%d processors, %s/%s, %s. Medians of %d runs of %s. %s\n\n",
		runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, server, b.Rounds, b.Duration, strings.Join(b.Settings, " "))
	b.printRuns()
	if b.wants("spread") {
		fmt.Fprintf(b.out, "A purchase, with its webhook and events: %.1f statements in %.1f round trips, and %.1f commits.\n",
			b.census.statements, b.census.trips, b.census.commits)
	}
	if b.wants("floor") {
		fmt.Fprintf(b.out, "A guest, a cart and an order, as pgbench runs them: %.0f statements in %.0f round trips, and %.0f commits.\n",
			b.floor.cost.statements, b.floor.cost.trips, b.floor.cost.commits)
	}
	b.printTargets()
	fmt.Fprintf(b.out, "\n%s\n", b.lastLine())
	return nil
}

func (b *bench) printRuns() {
	table := tabwriter.NewWriter(b.out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "Run\tClients\tA second\tLowest to highest\tp50 ms\tp99 ms\tPeak MB\tCaught up in")
	for _, name := range []string{spreadRun, hotRun, storedRun, slowRun, crowdRun, unpaidRun, pgbenchRun, ordersRun, replayRun} {
		if b.runs[name] == nil {
			continue
		}
		rates := b.each(name, perSecond)
		fmt.Fprintf(table, "%s\t%.0f\t%.1f\t%.1f to %.1f\t",
			name, median(b.each(name, func(r result) float64 { return float64(r.clients) })), median(rates), slices.Min(rates), slices.Max(rates))
		if name == pgbenchRun {
			fmt.Fprint(table, "\t\t\t")
		} else {
			fmt.Fprintf(table, "%.1f\t%.1f\t%.0f\t", median(b.each(name, milliseconds(50))), median(b.each(name, milliseconds(99))), b.peakMB(name))
		}
		slowest := slices.Max(b.each(name, func(r result) float64 { return r.catchUp.Seconds() }))
		if fmt.Fprintf(table, "%.1f s", slowest); slowest > keepsUpWithin.Seconds() {
			fmt.Fprint(table, ": the webhooks or events fell behind")
		}
		fmt.Fprintln(table)
	}
	fmt.Fprintln(table)
	table.Flush()
}

func (b *bench) printTargets() {
	verdict := map[bool]string{true: "met", false: "missed"}
	table := tabwriter.NewWriter(b.out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nMeasure\tOf\tMedian\tLowest to highest\tTarget")
	for _, r := range ratios {
		if rounds := b.ratio(r.of, r.against); rounds != nil {
			fmt.Fprintf(table, "%s\t%s / %s\t%.2f\t%.2f to %.2f\t%.2f, %s\n",
				r.name, r.of, r.against, median(rounds), slices.Min(rounds), slices.Max(rounds), r.target, verdict[median(rounds) >= r.target])
		}
	}
	table.Flush()
	if b.runs[crowdRun] == nil {
		return
	}
	var all result
	for _, r := range b.runs[crowdRun] {
		all.refusals, all.failures, all.firstFailure = all.refusals+r.refusals, all.failures+r.failures, cmp.Or(all.firstFailure, r.firstFailure)
	}
	peak := b.peakMB(crowdRun)
	fmt.Fprintf(b.out, "\n%d clients at once: %d clean refusals, %d other errors, %.0f MB. The target is no other error and under %d MB: %s.\n",
		crowd, all.refusals, all.failures, peak, crowdLimitMB, verdict[all.failures == 0 && peak > 0 && peak < crowdLimitMB])
	if all.failures > 0 {
		fmt.Fprintln(b.out, "The first error:", all.firstFailure)
	}
}

// lastLine leaves out what was not measured. Its memory is that of the plain measures.
func (b *bench) lastLine() string {
	var fields []string
	if rates := b.each(spreadRun, perSecond); rates != nil {
		fields = append(fields, fmt.Sprintf("purchases_per_s=%.0f", median(rates)))
	}
	for _, r := range ratios {
		if rounds := b.ratio(r.of, r.against); rounds != nil && slices.Contains(Plain, r.name) {
			fields = append(fields, fmt.Sprintf("%s=%.2f", r.name, median(rounds)))
		}
	}
	if peak := b.peakMB(spreadRun, hotRun, unpaidRun, replayRun); peak > 0 {
		fields = append(fields, fmt.Sprintf("rss_mb=%.0f", peak))
	}
	return strings.Join(fields, " ")
}

func perSecond(r result) float64 { return r.perSecond }

func milliseconds(percentile int) func(result) float64 {
	return func(r result) float64 { return r.percentile(percentile).Seconds() * 1000 }
}

// each returns a figure of each round's run.
func (b *bench) each(name string, figure func(result) float64) (figures []float64) {
	for _, r := range b.runs[name] {
		figures = append(figures, figure(r))
	}
	return figures
}

func (b *bench) ratio(of, against string) []float64 {
	rounds := b.each(of, perSecond)
	for round := range rounds {
		rounds[round] /= b.runs[against][round].perSecond
	}
	return rounds
}

func (b *bench) peakMB(names ...string) (peak float64) {
	for _, name := range names {
		for _, r := range b.runs[name] {
			peak = max(peak, r.peakMB)
		}
	}
	return peak
}

func median(figures []float64) float64 {
	sorted := slices.Sorted(slices.Values(figures))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
