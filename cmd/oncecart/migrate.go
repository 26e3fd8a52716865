package main

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/golang-migrate/migrate/v4"
	"github.com/spf13/cobra"

	"github.com/oncecart/oncecart/internal/app"
	"github.com/oncecart/oncecart/internal/platform/database"
)

func migrateCommand() *cobra.Command {
	cmd := group("migrate", "Change the schema of DATABASE_URL, or tell its version")
	cmd.AddCommand(
		migration("up", "Apply the pending migrations", 0, func(m *migrate.Migrate, _ int) error { return m.Up() }),
		migration("down N", "Undo the last N migrations, and erase what their tables hold", 1, down),
		migration("version", "Tell the schema's version", 0, func(*migrate.Migrate, int) error { return nil }),
		migration("force N", "Record version N without running anything, after an interrupted migration", 1, force),
	)
	return cmd
}

func down(m *migrate.Migrate, steps int) error {
	err := m.Steps(-steps)
	if _, allUndone := errors.AsType[migrate.ErrShortLimit](err); allUndone {
		return nil
	}
	return err
}

func force(m *migrate.Migrate, version int) error {
	if version == 0 {
		version = -1 // golang-migrate's number for an empty schema
	}
	return m.Force(version)
}

// migration builds a subcommand that acts, and then tells the version.
func migration(use, short string, arguments int, act func(m *migrate.Migrate, n int) error) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: cobra.ExactArgs(arguments),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			var n int
			if arguments > 0 {
				if n, err = strconv.Atoi(args[0]); err != nil || n < 0 {
					return fmt.Errorf("%q is not a whole number", args[0])
				}
			}
			settings, err := app.LoadSettings(environment(), "", app.NeedsDatabase)
			if err != nil {
				return err
			}
			return database.Migrate(settings.DatabaseDirectURL, func(m *migrate.Migrate) error {
				if err := act(m, n); err != nil && !errors.Is(err, migrate.ErrNoChange) {
					return err
				}
				return printVersion(cmd, m)
			})
		},
	}
}

func printVersion(cmd *cobra.Command, m *migrate.Migrate) error {
	version, dirty, err := m.Version()
	switch {
	case err != nil && !errors.Is(err, migrate.ErrNilVersion):
		return err
	case dirty:
		cmd.Printf("%d (dirty: this migration was interrupted)\n", version)
	default:
		cmd.Println(version)
	}
	return nil
}

// group is a command that only holds others. Left to itself, cobra would answer
// a misspelt subcommand with help and exit code 0, which a cron job would never notice.
func group(use, short string) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return fmt.Errorf("%s needs a subcommand\n\n%s", use, cmd.UsageString())
		},
	}
}
