package main

import (
	"errors"
	"log/slog"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/oncecart/oncecart/internal/app"
	"github.com/oncecart/oncecart/internal/dev/demo"
	"github.com/oncecart/oncecart/internal/dev/localpg"
	"github.com/oncecart/oncecart/internal/dev/sample"
	"github.com/oncecart/oncecart/internal/dev/sandbox"
)

func demoCommand() *cobra.Command {
	var options demo.Options
	cmd := &cobra.Command{
		Use: "demo", Short: "Run a sample shop, with its own PostgreSQL and payment sandbox", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return demo.Run(cmd.Context(), options, environment(), cmd.OutOrStdout())
		},
	}
	cmd.Flags().StringVar(&options.Listen, "listen", "127.0.0.1:8080", "address to listen on")
	cmd.Flags().StringVar(&options.DataDir, "data-dir", localpg.DefaultDir(), "folder that keeps the demo's data")
	cmd.Flags().BoolVar(&options.Reset, "reset", false, "erase the demo's data first")
	return cmd
}

func seedCommand() *cobra.Command {
	return &cobra.Command{
		Use: "seed", Short: "Load the sample shop into an empty database", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return withApp(cmd, app.NeedsDatabase, func(shop *app.App) error {
				return sample.Seed(cmd.Context(), shop.DB, shop.Settings.Currency)
			})
		},
	}
}

func sandboxCommand() *cobra.Command {
	config := sandbox.Config{
		SecretKey: os.Getenv("STRIPE_SECRET_KEY"), WebhookSecret: os.Getenv("STRIPE_WEBHOOK_SECRET"), Logger: logger(slog.LevelInfo),
	}
	cmd := &cobra.Command{
		Use: "sandbox", Short: "Run the stand-in for Stripe", Args: cobra.NoArgs,
		Long: "Run the stand-in for Stripe. It accepts STRIPE_SECRET_KEY, and signs webhooks with STRIPE_WEBHOOK_SECRET.",
	}
	listen := cmd.Flags().String("listen", "127.0.0.1:12111", "address to listen on")
	cmd.Flags().StringVar(&config.WebhookURL, "webhook-url", "", "where to send webhooks; none are sent without it")
	cmd.Flags().StringVar(&config.PublicURL, "public-url", "", "where a browser finds the sandbox's pages")
	cmd.Flags().StringVar(&config.StateFile, "state", "", "file that keeps the sandbox's state across restarts")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if config.SecretKey == "" || (config.WebhookURL != "" && config.WebhookSecret == "") {
			return errors.New("set STRIPE_SECRET_KEY and STRIPE_WEBHOOK_SECRET, to the values that the shop has")
		}
		listener, err := app.Listen(cmd.Context(), *listen)
		if err != nil {
			return err
		}
		provider, err := sandbox.New(config)
		if err != nil {
			return err
		}
		// A minute leaves room for its slow faults.
		return errors.Join(app.ServeHTTP(cmd.Context(), listener, provider, time.Minute, config.Logger), provider.Close())
	}
	return cmd
}
