// Command mutants shows that the tests notice a missing guard. In a temporary
// copy of the tree it removes one guard at a time, and runs the tests that
// should then fail. The guards are listed in the files named list_*.go.
//
// Usage, from the top of the tree: mutants [-v] [NAME...]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/oncecart/oncecart/internal/dev/localpg"
)

// errNotAllCaught needs no message, since the last line has the count.
var errNotAllCaught = errors.New("not all were caught")

func main() {
	verbose := flag.Bool("v", false, "also show the failure that caught each mutant")
	flag.Parse()
	if err := run(flag.Args(), *verbose); err != nil {
		if !errors.Is(err, errNotAllCaught) {
			fmt.Fprintln(os.Stderr, "mutants:", err)
		}
		os.Exit(1)
	}
}

func run(names []string, verbose bool) (err error) {
	// Catching Ctrl-C leaves time to remove the copy and the server.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	chosen, err := choose(names)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "oncecart-mutants-*")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	copied := tree{dir: dir, databaseURL: os.Getenv("TEST_DATABASE_URL")}
	if err := copied.fill("."); err != nil {
		return err
	}
	if copied.databaseURL == "" {
		server, remove, startErr := localpg.StartThrowaway(ctx)
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, remove()) }()
		copied.databaseURL = server.URL()
	}
	return tryAll(ctx, os.Stdout, copied, chosen, verbose)
}

func tryAll(ctx context.Context, out io.Writer, copied tree, mutants []mutant, verbose bool) error {
	fmt.Fprintln(out, "Running the tests with every guard in place.")
	if err := copied.requirePassing(ctx, mutants); err != nil {
		return err
	}
	count := 0
	for _, m := range mutants {
		found := copied.try(ctx, m)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		fmt.Fprintf(out, "%-8s  %-21s %s\n", found.outcome, m.name, found.summary)
		if found.outcome == caught {
			count++
		}
		if found.outcome != caught || verbose {
			fmt.Fprintf(out, "\n%s\n%s\n", m, found.output)
		}
	}
	fmt.Fprintf(out, "%d of %d caught\n", count, len(mutants))
	if count < len(mutants) {
		return errNotAllCaught
	}
	return nil
}
