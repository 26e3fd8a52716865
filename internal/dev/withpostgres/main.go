// Command withpostgres runs a command with TEST_DATABASE_URL set to a throw-away
// PostgreSQL, which spares each test binary from starting one. A
// TEST_DATABASE_URL that is already set is kept.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/oncecart/oncecart/internal/dev/localpg"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "withpostgres:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) == 0 {
		return errors.New("usage: withpostgres COMMAND [ARGUMENT...]")
	}
	// Catching Ctrl-C leaves time to remove the server.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if os.Getenv("TEST_DATABASE_URL") != "" {
		return cmd.Run()
	}
	server, remove, err := localpg.StartThrowaway(ctx)
	if err != nil {
		return err
	}
	cmd.Env = append(os.Environ(), "TEST_DATABASE_URL="+server.URL())
	return errors.Join(cmd.Run(), remove())
}
