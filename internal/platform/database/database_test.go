package database_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/oncecart/oncecart/internal/dev/racing"
	"github.com/oncecart/oncecart/internal/dev/testdb"
	"github.com/oncecart/oncecart/internal/platform/database"
)

func TestMain(m *testing.M) { testdb.Main(m) }

func open(t *testing.T, url string, connections int) *database.DB {
	t.Helper()
	db, err := database.Open(t.Context(), url, connections)
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// withNumbers has one table. With one connection, whatever a transaction leaves behind meets the next.
func withNumbers(t *testing.T, connections int) *database.DB {
	t.Helper()
	db := open(t, testdb.EmptyURL(t), connections)
	require.NoError(t, db.Read(t.Context()).Exec(`CREATE TABLE numbers (n int CONSTRAINT uk_numbers UNIQUE)`).Error)
	return db
}

func insert(tx database.Tx, n int) error { return tx.Exec(`INSERT INTO numbers VALUES ($1)`, n).Error }

func numbers(t *testing.T, q *gorm.DB) []int {
	t.Helper()
	all, err := database.All[int](q, `SELECT n FROM numbers ORDER BY n`)
	require.NoError(t, err)
	return all
}

func TestAnErrorOrAPanicRollsBack(t *testing.T) {
	t.Parallel()
	db, refused := withNumbers(t, 1), errors.New("refused")

	require.ErrorIs(t, db.InTx(t.Context(), func(tx database.Tx) error { return errors.Join(insert(tx, 1), refused) }), refused)
	assert.Panics(t, func() { _ = db.InTx(t.Context(), func(tx database.Tx) error { panic(insert(tx, 2)) }) })
	require.NoError(t, db.InTx(t.Context(), func(tx database.Tx) error { return insert(tx, 3) }))

	assert.Equal(t, []int{3}, numbers(t, db.Read(t.Context())))
}

func TestASwallowedErrorIsNotReportedAsACommit(t *testing.T) {
	t.Parallel()
	db := withNumbers(t, 1)

	err := db.InTx(t.Context(), func(tx database.Tx) error {
		_, _ = insert(tx, 1), insert(tx, 1)
		return nil
	})

	require.Error(t, err)
	assert.Empty(t, numbers(t, db.Read(t.Context())))
}

func TestACallerThatHangsUpDoesNotInterruptTheCommit(t *testing.T) {
	t.Parallel()
	db := withNumbers(t, 1)
	caller, hangUp := context.WithCancel(t.Context())

	require.NoError(t, db.InTx(caller, func(tx database.Tx) error {
		hangUp()
		return insert(tx, 1)
	}))

	assert.Equal(t, []int{1}, numbers(t, db.Read(t.Context())))
}

func TestADeadlockIsRetriedAndCounted(t *testing.T) {
	t.Parallel()
	db := withNumbers(t, 2)
	var bothHoldOne sync.WaitGroup
	bothHoldOne.Add(2)

	results := racing.All(2, func(i int) error {
		meet := sync.OnceFunc(func() {
			bothHoldOne.Done()
			bothHoldOne.Wait()
		})
		return db.InTx(t.Context(), func(tx database.Tx) error {
			for _, lock := range []int{i, 1 - i} {
				if err := tx.Exec(`SELECT pg_advisory_xact_lock($1)`, lock).Error; err != nil {
					return err
				}
				meet()
			}
			return insert(tx, i)
		})
	})

	require.NoError(t, errors.Join(results...))
	assert.EqualValues(t, 1, db.Deadlocks())
	assert.Equal(t, []int{0, 1}, numbers(t, db.Read(t.Context())))
}

func TestASavepointUndoesOnlyItsOwnWrites(t *testing.T) {
	t.Parallel()
	db := withNumbers(t, 1)

	require.NoError(t, db.InTx(t.Context(), func(tx database.Tx) error {
		require.NoError(t, insert(tx, 1))
		err := tx.Savepoint(func() error { return errors.Join(insert(tx, 2), insert(tx, 1)) })
		assert.True(t, database.Violates(err, "uk_numbers"))
		assert.False(t, database.Violates(err, "uk_other"))
		assert.False(t, database.Unavailable(err))
		return insert(tx, 3)
	}))

	assert.Equal(t, []int{1, 3}, numbers(t, db.Read(t.Context())))
}

func TestACommitWithNoAnswerIsUnknown(t *testing.T) {
	t.Parallel()
	db := withNumbers(t, 2)

	err := db.InTx(t.Context(), func(tx database.Tx) error {
		ours, err := database.One[int](tx.DB, `SELECT pg_backend_pid()`)
		require.NoError(t, err)
		return db.Read(t.Context()).Exec(`SELECT pg_terminate_backend($1, 60000)`, ours).Error
	})

	require.ErrorIs(t, err, database.ErrCommitUnknown)
	assert.True(t, database.Unavailable(err))
	assert.NoError(t, db.InTx(t.Context(), func(tx database.Tx) error { return insert(tx, 1) }), "the pool recovers")
}

func TestASnapshotDoesNotSeeLaterCommits(t *testing.T) {
	t.Parallel()
	db := withNumbers(t, 2)

	require.NoError(t, db.InSnapshot(t.Context(), func(q *gorm.DB) error {
		require.Empty(t, numbers(t, q))
		require.NoError(t, db.InTx(t.Context(), func(tx database.Tx) error { return insert(tx, 1) }))
		assert.Empty(t, numbers(t, q))
		return nil
	}))
}

func TestPagesCoverEveryRowOnceNewestFirst(t *testing.T) {
	t.Parallel()
	db := open(t, testdb.EmptyURL(t), 1)
	ids := []uuid.UUID{database.NewID(), database.NewID(), database.NewID(), database.NewID()}
	require.NoError(t, db.Read(t.Context()).Exec(`CREATE TABLE things (id uuid)`).Error)
	require.NoError(t, db.Read(t.Context()).Exec(`INSERT INTO things SELECT unnest($1::uuid[])`, ids).Error)
	type thing struct{ ID uuid.UUID }
	page := func(cursor string) (database.List[thing], error) {
		return database.NewestFirst(db.Read(t.Context()).Table("things"), database.Page{Limit: 2, Cursor: cursor},
			func(row thing) uuid.UUID { return row.ID })
	}

	first, err := page("")
	require.NoError(t, err)
	second, err := page(*first.NextCursor)
	require.NoError(t, err)

	assert.Equal(t, []thing{{ids[3]}, {ids[2]}, {ids[1]}, {ids[0]}}, slices.Concat(first.Data, second.Data))
	assert.Nil(t, second.NextCursor)
	_, err = page("nonsense")
	assert.ErrorIs(t, err, database.ErrBadCursor)
}

func TestABadURLKeepsItsPasswordSecret(t *testing.T) {
	t.Parallel()
	_, err := database.ParseURL("postgres://shop:hunter2@127.0.0.1:port/shop")

	require.ErrorContains(t, err, "not a PostgreSQL URL")
	assert.NotContains(t, err.Error(), "hunter2")
}
