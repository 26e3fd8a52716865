package testdb

import (
	"context"
	"crypto/rand"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

func TestMain(m *testing.M) { Main(m) }

func hasTable(t *testing.T, url, table string) (found bool) {
	t.Helper()
	require.NoError(t, connect(t, url).QueryRow(t.Context(), `SELECT to_regclass($1) IS NOT NULL`, table).Scan(&found))
	return found
}

func connect(t *testing.T, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func TestEachDatabaseIsMigratedAndSeparate(t *testing.T) {
	t.Parallel()
	first, second := URL(t), URL(t)

	_, err := connect(t, first).Exec(t.Context(), `CREATE TABLE scribble ()`)
	require.NoError(t, err)

	assert.True(t, hasTable(t, second, "schema_migrations"))
	assert.False(t, hasTable(t, second, "scribble"))
	assert.False(t, hasTable(t, EmptyURL(t), "schema_migrations"))
}

func TestDatabaseIsDroppedThoughAConnectionIsOpen(t *testing.T) {
	t.Parallel()
	var url string
	outer := t
	t.Run("a test that forgets to close", func(t *testing.T) {
		url = URL(t)
		connect(outer, url)
	})

	_, err := pgx.Connect(t.Context(), url)
	assert.ErrorContains(t, err, "does not exist")
}

func TestRacingBuildersMakeOneTemplateOverAKilledDraft(t *testing.T) {
	t.Parallel()
	requireServer(t)
	name := "oncecart_template_" + strings.ToLower(rand.Text())
	require.NoError(t, execute("CREATE DATABASE "+name+"_draft"))
	t.Cleanup(func() { assert.NoError(t, execute("DROP DATABASE "+name)) })

	var builders errgroup.Group
	for range 4 {
		builders.Go(func() error { return ensureTemplate(name) })
	}

	require.NoError(t, builders.Wait())
	assert.True(t, hasTable(t, clone(t, name), "schema_migrations"))
}

func TestAnEditedMigrationGetsANewTemplate(t *testing.T) {
	t.Parallel()
	before, err := templateName(fstest.MapFS{"1_a.up.sql": {Data: []byte("CREATE TABLE a ()")}})
	require.NoError(t, err)
	after, err := templateName(fstest.MapFS{"1_a.up.sql": {Data: []byte("CREATE TABLE b ()")}})
	require.NoError(t, err)

	assert.NotEqual(t, before, after)
}
