package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/oncecart/oncecart/internal/app"
)

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "serve", Short: "Run the production service, with its settings from the environment", Args: cobra.NoArgs,
	}
	listen := cmd.Flags().String("listen", ":8080", "address to listen on")
	noJobs := cmd.Flags().Bool("no-jobs", false, `leave the scheduled jobs to "oncecart job run"`)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if os.Getenv("GOGC") == "" {
			paceCollector()
		}
		settings, err := app.LoadSettings(environment(), *listen, app.NeedsAll)
		if err != nil {
			return err
		}
		return withSettings(cmd, settings, func(shop *app.App) error {
			handler, err := shop.Handler(false)
			if err != nil {
				return err
			}
			listener, err := app.Listen(cmd.Context(), *listen)
			if err != nil {
				return err
			}
			return shop.Serve(cmd.Context(), listener, handler, !*noJobs)
		})
	}
	return cmd
}
