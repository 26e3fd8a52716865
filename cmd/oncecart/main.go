// Command oncecart runs the shop, and the tools that go with it.
package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/caarlos0/env/v11"
	"github.com/spf13/cobra"

	"github.com/oncecart/oncecart/internal/app"
)

// Set by the Makefile.
var version = "dev"

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	root := &cobra.Command{
		Use:           "oncecart",
		Short:         "A checkout service: one checkout is one order, one charge and one shipment",
		Version:       version,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetOut(os.Stdout)
	root.AddCommand(demoCommand(), serveCommand(), sandboxCommand(), migrateCommand(), seedCommand(),
		jobCommand(), auditCommand(), importCommand(), versionCommand())
	if err := root.ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "oncecart:", err)
		os.Exit(1)
	}
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Tell which build this is", Args: cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			cmd.Printf("oncecart %s (%s, %s/%s)\n", version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
		},
	}
}

func environment() app.Environment { return env.ToMap(os.Environ()) }

func logger(level slog.Level) *slog.Logger {
	return slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: level}))
}

// withApp runs a command that needs the shop, but serves nothing.
func withApp(cmd *cobra.Command, required []string, run func(*app.App) error) error {
	settings, err := app.LoadSettings(environment(), "", required)
	if err != nil {
		return err
	}
	return withSettings(cmd, settings, run)
}

func withSettings(cmd *cobra.Command, settings app.Settings, run func(*app.App) error) error {
	shop, err := app.Open(cmd.Context(), settings, logger(settings.LogLevel))
	if err != nil {
		return err
	}
	defer shop.Close()
	return run(shop)
}
