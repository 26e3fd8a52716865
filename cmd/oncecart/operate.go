package main

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/oncecart/oncecart/internal/app"
	"github.com/oncecart/oncecart/internal/checkout/audit"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
)

func jobCommand() *cobra.Command {
	cmd := group("job", "Run the periodic work from outside, as cron does")
	cmd.AddCommand(&cobra.Command{
		Use: "run NAME", Short: "Run recover-payments, expire-orders, reconcile or prune, once", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return withApp(cmd, app.NeedsProvider, func(shop *app.App) error {
				_, err := shop.Shop.RunJob(cmd.Context(), args[0])
				if fault.Is(err, fault.JobRunning) { // the work is being done, so cron has nothing to report
					cmd.Println(err)
					return nil
				}
				if err == nil {
					cmd.Println(args[0], "has finished")
				}
				return err
			})
		},
	})
	return cmd
}

func auditCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "audit", Short: "Check that orders, money and stock add up; exit 1 if they do not", Args: cobra.NoArgs,
	}
	asJSON := cmd.Flags().Bool("json", false, "print the result as JSON")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		settings, err := app.LoadSettings(environment(), "", app.NeedsDatabase)
		if err != nil {
			return err
		}
		db, err := database.Open(cmd.Context(), settings.DatabaseURL, 1) // and no migration: it only reads
		if err != nil {
			return err
		}
		defer db.Close()
		result, err := audit.Run(cmd.Context(), db)
		if err == nil {
			err = printAudit(cmd, result, *asJSON)
		}
		if err == nil && !result.OK {
			err = fmt.Errorf("violations found: %d", len(result.Violations))
		}
		return err
	}
	return cmd
}

func printAudit(cmd *cobra.Command, result audit.Result, asJSON bool) error {
	if asJSON {
		return json.NewEncoder(cmd.OutOrStdout()).Encode(result)
	}
	for _, violation := range result.Violations {
		cmd.Printf("%s: %s: %s\n", violation.Rule, violation.Subject, violation.Detail)
	}
	if result.OK {
		cmd.Printf("All %d rules hold.\n", len(audit.Rules()))
	}
	return nil
}
