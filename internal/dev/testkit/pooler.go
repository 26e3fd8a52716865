package testkit

import (
	"net/url"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/app"
)

// PoolerVariable may hold the host and port of a PgBouncer in front of the test
// server. Every shop then goes through it, as docs/scaling.md describes.
const PoolerVariable = "TEST_PGBOUNCER"

func databaseSettings(t *testing.T, direct string) app.Environment {
	t.Helper()
	pooler := os.Getenv(PoolerVariable)
	if pooler == "" {
		return app.Environment{"DATABASE_URL": direct}
	}
	pooled, err := url.Parse(direct)
	require.NoError(t, err)
	pooled.Host, pooled.RawQuery = pooler, "sslmode=disable&default_query_exec_mode=cache_describe"
	return app.Environment{"DATABASE_URL": pooled.String(), "DATABASE_DIRECT_URL": direct}
}
