package database_test

import (
	"errors"
	"testing"

	"github.com/golang-migrate/migrate/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/racing"
	"github.com/oncecart/oncecart/internal/dev/testdb"
	"github.com/oncecart/oncecart/internal/platform/database"
)

// schema lists every table, index, sequence, column, function and type that the migrations made.
func schema(t *testing.T, url string) []string {
	t.Helper()
	names, err := database.All[string](open(t, url, 1).Read(t.Context()), `
		SELECT name FROM (
			SELECT relname::text FROM pg_class WHERE relnamespace = 'public'::regnamespace
			UNION SELECT table_name || '.' || column_name FROM information_schema.columns WHERE table_schema = 'public'
			UNION SELECT proname::text FROM pg_proc WHERE pronamespace = 'public'::regnamespace
			UNION SELECT typname::text FROM pg_type WHERE typnamespace = 'public'::regnamespace
		) objects (name) WHERE name NOT LIKE '%schema_migrations%' ORDER BY name`)
	require.NoError(t, err)
	return names
}

func TestMigrationsGoUpDownAndUpAgain(t *testing.T) {
	t.Parallel()
	url := testdb.URL(t)
	migrated := schema(t, url)
	require.Contains(t, migrated, "idempotency_keys")

	require.NoError(t, database.Migrate(url, (*migrate.Migrate).Down))
	assert.Empty(t, schema(t, url))

	require.NoError(t, database.MigrateUp(url))
	assert.Equal(t, migrated, schema(t, url))
}

func TestInstancesThatStartTogetherMigrateOnce(t *testing.T) {
	t.Parallel()
	url := testdb.EmptyURL(t)

	require.NoError(t, errors.Join(racing.All(4, func(int) error { return database.MigrateUp(url) })...))

	assert.Equal(t, schema(t, testdb.URL(t)), schema(t, url))
}

func TestAnInterruptedMigrationSaysWhatToDo(t *testing.T) {
	t.Parallel()
	url := testdb.URL(t)
	require.NoError(t, open(t, url, 1).Read(t.Context()).Exec(`UPDATE schema_migrations SET dirty = true`).Error)

	assert.ErrorContains(t, database.MigrateUp(url), "oncecart migrate force")
}
