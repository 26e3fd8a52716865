// Package testdb gives each test a PostgreSQL database of its own.
//
// The server is the one at TEST_DATABASE_URL, or else a throw-away one that
// lives as long as the test binary. A package that uses testdb declares
//
//	func TestMain(m *testing.M) { testdb.Main(m) }
package testdb

import (
	"context"
	"crypto/rand"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/platform/database"
)

const (
	// poolSize lets a race really overlap, while parallel tests still fit the server.
	poolSize = 20
	// patience bounds each step, so that a stuck server fails a test by name.
	patience = 3 * time.Minute
)

// New opens a fresh, migrated database. The test fails if a transaction on it
// deadlocked, even though the retry hid that from the caller.
func New(t testing.TB) *database.DB {
	t.Helper()
	db, err := database.Open(context.Background(), URL(t), poolSize)
	require.NoError(t, err)
	t.Cleanup(func() {
		assert.Zero(t, db.Deadlocks(), "transactions deadlocked: one of them breaks the lock order")
		db.Close()
	})
	return db
}

// URL names a fresh, migrated database, which is dropped when the test ends.
func URL(t testing.TB) string {
	t.Helper()
	requireServer(t)
	template, err := migratedTemplate()
	require.NoError(t, err, "migrate the template database")
	return clone(t, template)
}

// EmptyURL is like URL, but no migration has run.
func EmptyURL(t testing.TB) string {
	t.Helper()
	requireServer(t)
	return clone(t, "template0")
}

func clone(t testing.TB, template string) string {
	t.Helper()
	name := "oncecart_test_" + strings.ToLower(rand.Text())
	require.NoError(t, execute("CREATE DATABASE "+name+" TEMPLATE "+template))
	t.Cleanup(func() { assert.NoError(t, execute("DROP DATABASE IF EXISTS "+name+" WITH (FORCE)")) })
	return databaseURL(name)
}

func execute(sql string) error {
	return asAdmin(func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, sql)
		return err
	})
}

func asAdmin(do func(context.Context, *pgx.Conn) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	server, err := serverURL()
	if err != nil {
		return err
	}
	conn, err := pgx.Connect(ctx, server.String())
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	return do(ctx, conn)
}

func databaseURL(name string) string {
	server, _ := serverURL() // requireServer has seen the error.
	return server.ResolveReference(&url.URL{Path: "/" + name, RawQuery: server.RawQuery}).String()
}
