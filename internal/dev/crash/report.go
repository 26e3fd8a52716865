package crash

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/oncecart/oncecart/internal/dev/rig"
)

const (
	// More of either is nearly always the same cause again.
	violationsShown, historiesShown = 20, 3
	// In a run this long, a kind of fault that never fires means that the test is broken.
	everyFaultFrom = 2000
)

func (w *world) report(ctx context.Context, out io.Writer, records Records, violations []Violation) error {
	fired, err := w.faultsFired(ctx)
	if err != nil {
		return err
	}
	delete(fired, "forget_keys") // came after the run
	printOutcomes(out, records)
	fmt.Fprintln(out, "\nFaults that fired:")
	faults, checkouts := 0, len(records.Clients.Checkouts)
	for _, name := range slices.Sorted(maps.Keys(fired)) {
		fmt.Fprintf(out, "  %-18s %6d\n", name, fired[name])
		faults += fired[name]
		if fired[name] == 0 && checkouts >= everyFaultFrom && (name != pauseInstance || rig.CanPause) {
			violations = append(violations, Violation{Rule: "coverage", Detail: name + " never fired"})
		}
	}
	for i, violation := range violations[:min(len(violations), violationsShown)] {
		fmt.Fprintf(out, "\nVIOLATION (%s) %s\n", violation.Rule, violation.Detail)
		if violation.OrderID+violation.Email != "" {
			fmt.Fprintf(out, "  order %s %s\n", violation.OrderID, violation.Email)
		}
		if i < historiesShown {
			w.printHistory(ctx, out, records, violation)
		}
	}
	if len(violations) > 0 {
		fmt.Fprintf(out, "\nTo run it again: make crash SEED=%d CHECKOUTS=%d\n", w.Seed, w.Checkouts)
		err = ErrViolated
	}
	fmt.Fprintf(out, "\ncheckouts=%d faults=%d violations=%d\n", checkouts, faults, len(violations))
	return err
}

func printOutcomes(out io.Writer, records Records) {
	counts := map[string]int{}
	for _, o := range records.Database.Orders {
		counts["orders "+o.Status]++
		for _, payment := range o.Payments {
			counts["payments "+payment.Status]++
		}
		for _, refund := range o.Refunds {
			counts["refunds "+refund.Status]++
		}
	}
	fmt.Fprintln(out, "\nOutcomes:")
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		fmt.Fprintf(out, "  %-18s %6d\n", name, counts[name])
	}
	if counts["refunds PENDING"] > 0 {
		fmt.Fprintln(out, "  A refund stays pending, flagged for a person, when the provider stores a 500 and never carries it out.")
	}
}

// printHistory merges what the three records say of one order.
func (w *world) printHistory(ctx context.Context, out io.Writer, records Records, about Violation) {
	history, err := rig.Query[Entry](ctx, w.rig.Postgres.URL(), `
		SELECT at, format('database: %s: %s (%s)', id, text, cause)
		FROM (SELECT id, email FROM orders WHERE id::text = $1 OR email = $2) o
		JOIN (SELECT order_id AS id, at, text, cause FROM order_history) h USING (id)`, about.OrderID, about.Email)
	if err != nil {
		fmt.Fprintln(out, "  cannot read the order's history:", err)
	}
	for _, told := range records.Clients.Checkouts {
		if told.Email == about.Email || (len(told.Orders) > 0 && told.Orders[0].ID == about.OrderID) {
			history = append(history, told.History...)
		}
	}
	slices.SortStableFunc(history, func(a, b Entry) int { return a.At.Compare(b.At) })
	for _, entry := range history {
		fmt.Fprintf(out, "  %s %s\n", entry.At.UTC().Format("15:04:05.000"), entry.Text)
	}
	for _, charge := range records.Provider {
		if about.OrderID != "" && charge.OrderID == about.OrderID {
			fmt.Fprintf(out, "  provider: %s for %d, succeeded: %t, refunds: %v\n", charge.ID, charge.Amount, charge.Succeeded, charge.Refunds)
		}
	}
}

func copyLogs(from, to string) error {
	if to == "" {
		return nil
	}
	if err := os.MkdirAll(to, 0o750); err != nil {
		return err
	}
	logs, err := filepath.Glob(filepath.Join(from, "*.log"))
	for _, log := range logs {
		text, err := os.ReadFile(log)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(to, filepath.Base(log)), text, 0o600); err != nil {
			return err
		}
	}
	return err
}
