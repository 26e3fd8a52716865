// Command loadtest runs the crash test and the benchmark against the real binary.
package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/oncecart/oncecart/internal/dev/bench"
	"github.com/oncecart/oncecart/internal/dev/crash"
)

func main() {
	// Neither a second Ctrl-C nor a closed pipe cuts short the removal of the servers and their folder.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	signal.Ignore(syscall.SIGPIPE)
	root := &cobra.Command{Use: "loadtest", Short: "Prove that Oncecart is correct, and measure it", SilenceUsage: true, SilenceErrors: true}
	root.AddCommand(crashCommand(), benchCommand())
	err := root.ExecuteContext(ctx)
	if err != nil && ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	stop()
	if err == nil {
		return
	}
	if !errors.Is(err, crash.ErrViolated) { // which has had its say, in a line that must stay the last
		fmt.Fprintln(os.Stderr, "loadtest:", err)
	}
	os.Exit(1)
}

func crashCommand() *cobra.Command {
	var options crash.Options
	cmd := &cobra.Command{
		Use: "crash", Short: "Shop while everything fails, then compare the clients, the database and the provider", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !cmd.Flags().Changed("seed") {
				options.Seed = rand.Uint64N(1_000_000)
			}
			return crash.Run(cmd.Context(), options, os.Stdout)
		},
	}
	cmd.Flags().StringVar(&options.Binary, "binary", "bin/oncecart", "the build to test")
	cmd.Flags().Uint64Var(&options.Seed, "seed", 0, "decides the shoppers and the faults (default: a random one)")
	cmd.Flags().IntVar(&options.Checkouts, "checkouts", 2000, "how many checkouts to run")
	cmd.Flags().StringVar(&options.Logs, "logs", "", "folder to copy the servers' logs into")
	return cmd
}

func benchCommand() *cobra.Command {
	var options bench.Options
	cmd := &cobra.Command{Use: "bench", Short: "Measure purchases a second, and what slows them", Args: cobra.NoArgs}
	flags := cmd.Flags()
	full := flags.Bool("full", false, fmt.Sprint("run every measure: ", bench.Full))
	flags.StringVar(&options.Binary, "binary", "bin/oncecart", "the build to measure")
	flags.StringSliceVar(&options.Measures, "only", bench.Plain, "the measures to run, each with what it is compared to")
	flags.IntVar(&options.Rounds, "rounds", 3, "how often to run each")
	flags.IntVar(&options.Clients, "clients", 16, "how many buy at once")
	flags.DurationVar(&options.WarmUp, "warm-up", 2*time.Second, "how long each run goes unmeasured")
	flags.DurationVar(&options.Duration, "duration", 10*time.Second, "how long each run is measured")
	flags.IntVar(&options.Stored, "stored", 1_000_000, "how many orders the full shop has")
	flags.StringArrayVar(&options.Settings, "set", nil, "a setting for the instance, such as DATABASE_POOL=8")
	flags.StringVar(&options.Profiles, "profiles", "", "folder for CPU profiles and pgbench's script; needs a build with -tags profile")
	cmd.MarkFlagsMutuallyExclusive("full", "only")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *full {
			options.Measures = bench.Full
		}
		return bench.Run(cmd.Context(), options, os.Stdout)
	}
	return cmd
}
