package main

import (
	"context"
	"errors"
	"os"
	"runtime/debug"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/oncecart/oncecart/internal/app"
	"github.com/oncecart/oncecart/internal/checkout"
	"github.com/oncecart/oncecart/internal/platform/fault"
	"github.com/oncecart/oncecart/internal/shop/sheet"
)

func importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "import FILE", Short: "Load products from CSV: plain, or a WooCommerce or Shopify export", Args: cobra.ExactArgs(1),
	}
	dryRun := cmd.Flags().Bool("dry-run", false, "show what would change, and change nothing")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		// The rows stay in memory, and by default the heap would grow to twice their size.
		debug.SetGCPercent(30)
		file, err := os.Open(args[0])
		if err != nil {
			return err
		}
		defer file.Close()
		settings, err := app.LoadSettings(environment(), "", app.NeedsDatabase)
		if err != nil {
			return err
		}
		settings.DryRun = *dryRun
		return withSettings(cmd, settings, func(shop *app.App) error {
			progress, clearBar := progressBar()
			report, err := shop.Shop.ImportProducts(cmd.Context(), file, checkout.ImportOptions{DryRun: *dryRun, Progress: progress})
			clearBar()
			if err != nil {
				return explainImport(cmd, err)
			}
			printImport(cmd, report)
			return nil
		})
	}
	return cmd
}

// progressBar draws on a terminal, and leaves a log or a pipe alone.
func progressBar() (progress func(done, total int), finish func()) {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return nil, func() {}
	}
	var bar *progressbar.ProgressBar
	progress = func(done, total int) {
		if bar == nil {
			bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionShowCount(),
				progressbar.OptionSetDescription("Products"), progressbar.OptionThrottle(100*time.Millisecond))
		}
		_ = bar.Set(done)
	}
	return progress, func() {
		if bar != nil {
			_ = bar.Clear()
		}
	}
}

func explainImport(cmd *cobra.Command, err error) error {
	if errors.Is(err, context.Canceled) {
		return errors.New("stopped, and nothing was imported")
	}
	if refusal, ok := errors.AsType[*fault.Error](err); ok && len(refusal.Fields) > 1 {
		for _, problem := range refusal.Fields {
			cmd.PrintErrf("%s: %s\n", problem.Field, problem.Message)
		}
	}
	return err
}

func printImport(cmd *cobra.Command, report checkout.ImportReport) {
	outcome := "Imported"
	if report.DryRun {
		outcome = "Dry run, so nothing was changed"
		printChanges(cmd, report)
	}
	printRemarks(cmd, "Skipped", report.SkippedRows)
	printRemarks(cmd, "Note", report.Notes)
	if report.StockKept > 0 {
		cmd.Printf("Note: An import leaves the stock of known products alone (%d with another in the file)\n", report.StockKept)
	}
	cmd.Printf("%s (%s format): %d new, %d updated, %d unchanged, %d skipped.\n",
		outcome, report.Format, report.Created, report.Updated, report.Unchanged, report.Skipped)
}

func printChanges(cmd *cobra.Command, report checkout.ImportReport) {
	for _, change := range report.Changes {
		cmd.Printf("%s %s:", change.Action, change.SKU)
		for _, field := range change.Fields {
			if change.Action == "update" {
				cmd.Printf(" %s %.60q -> %.60q", field.Field, field.From, field.To)
			} else {
				cmd.Printf(" %s %.60q", field.Field, field.To)
			}
		}
		cmd.Println()
	}
	if more := report.Created + report.Updated - len(report.Changes); more > 0 {
		cmd.Printf("and %d more\n", more)
	}
}

func printRemarks(cmd *cobra.Command, kind string, remarks sheet.Remarks) {
	for _, remark := range remarks {
		cmd.Printf("%s: %s\n", kind, remark.Reason)
		for _, example := range remark.Examples {
			cmd.Printf("  row %d, %s\n", example.Row, example.Name)
		}
		if more := remark.Count - len(remark.Examples); more > 0 {
			cmd.Printf("  and %d more\n", more)
		}
	}
}
