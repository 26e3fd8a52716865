package testdb

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/localpg"
)

var (
	insideMain bool
	// stopServer is replaced by the first test that needs a throw-away server.
	stopServer = func() error { return nil }
)

// Main runs the package's tests, and then removes the server if it started one.
func Main(m *testing.M) {
	insideMain = true
	m.Run() // The testing package exits with this result once TestMain returns.
	if err := stopServer(); err != nil {
		fmt.Fprintln(os.Stderr, "testdb:", err)
		os.Exit(1)
	}
}

func requireServer(t testing.TB) {
	t.Helper()
	if !insideMain {
		t.Fatal("nothing would stop PostgreSQL after these tests; add to the package:\n\n" +
			"\tfunc TestMain(m *testing.M) { testdb.Main(m) }")
	}
	_, err := serverURL()
	require.NoError(t, err, "these tests need PostgreSQL: run `make test`, or set TEST_DATABASE_URL")
}

var serverURL = sync.OnceValues(func() (*url.URL, error) {
	address := os.Getenv("TEST_DATABASE_URL")
	if address == "" {
		server, remove, err := localpg.StartThrowaway(context.Background())
		if err != nil {
			return nil, err
		}
		address, stopServer = server.URL(), remove
	}
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "postgres" && u.Scheme != "postgresql" || u.Query().Has("dbname") {
		return nil, errors.New("TEST_DATABASE_URL must look like postgres://user:password@host:5432/postgres")
	}
	return u, nil
})
