// Package rig runs the real binary, and all that it needs, as processes on
// 127.0.0.1. The crash test and the benchmark stand on it.
package rig

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"sync"

	"github.com/jackc/pgx/v5"

	"github.com/oncecart/oncecart/internal/dev/localpg"
)

// Rig is a PostgreSQL in a temporary folder, and the processes started beside it.
type Rig struct {
	// Dir holds the database and every log, until Close.
	Dir      string
	Postgres *localpg.Server

	binary    string
	mu        sync.Mutex
	processes []*Process
}

// New starts PostgreSQL with its default settings, and so with fsync on.
func New(ctx context.Context, binary string) (*Rig, error) {
	binary, err := exec.LookPath(binary)
	if err != nil {
		return nil, fmt.Errorf("%w: run `make build` first", err)
	}
	dir, err := os.MkdirTemp("", "oncecart-loadtest-*")
	if err != nil {
		return nil, err
	}
	// Room for the pools of several instances, and for what a killed one leaves.
	settings := map[string]string{"max_connections": "300"}
	postgres, err := localpg.Start(ctx, localpg.Config{Dir: dir, Settings: settings, Log: os.Stderr})
	if err != nil {
		return nil, errors.Join(err, localpg.Reset(dir))
	}
	return &Rig{Dir: dir, Postgres: postgres, binary: binary}, nil
}

// Close ends every process, and erases the folder.
func (r *Rig) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, process := range slices.Backward(r.processes) {
		process.Kill()
	}
	return errors.Join(r.Postgres.Crash(), r.Postgres.Stop(), localpg.Reset(r.Dir))
}

// FreeAddress returns a loopback address that nothing listens on.
func FreeAddress(ctx context.Context) (string, error) {
	listener, err := Listen(ctx)
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

// Listen opens any free loopback port.
func Listen(ctx context.Context) (net.Listener, error) {
	return new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
}

// Query returns a statement's rows, with the columns in the order of T's fields.
// It connects afresh, so that a crash of the server leaves it nothing stale.
func Query[T any](ctx context.Context, url, sql string, args ...any) ([]T, error) {
	return collect(ctx, url, pgx.RowToStructByPos[T], sql, args)
}

// Column is Query for one column.
func Column[T any](ctx context.Context, url, sql string, args ...any) ([]T, error) {
	return collect(ctx, url, pgx.RowTo[T], sql, args)
}

// Value is Query for a statement that yields one value.
func Value[T any](ctx context.Context, url, sql string, args ...any) (value T, err error) {
	values, err := Column[T](ctx, url, sql, args...)
	if err != nil {
		return value, err
	}
	if len(values) == 0 {
		return value, pgx.ErrNoRows
	}
	return values[0], nil
}

// Exec runs a statement, or with no args several.
func Exec(ctx context.Context, url, sql string, args ...any) error {
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, sql, args...)
	return err
}

func collect[T any](ctx context.Context, url string, scan pgx.RowToFunc[T], sql string, args []any) ([]T, error) {
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	rows, err := conn.Query(ctx, sql, args...)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, scan)
}
