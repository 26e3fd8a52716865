package database_test

import (
	"errors"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/testdb"
	"github.com/oncecart/oncecart/internal/platform/database"
)

func newNumbers(t *testing.T) (db *database.DB, stored func() []int) {
	t.Helper()
	db = testdb.New(t)
	require.NoError(t, db.Read(t.Context()).Exec(`CREATE TABLE numbers (n integer CONSTRAINT once PRIMARY KEY)`).Error)
	return db, func() []int {
		numbers, err := database.All[int](db.Read(t.Context()), `SELECT n FROM numbers ORDER BY n`)
		require.NoError(t, err)
		return numbers
	}
}

const insertNumber = `INSERT INTO numbers VALUES ($1)`

func TestEveryKindOfReadSeesWhatIsQueued(t *testing.T) {
	t.Parallel()
	db, stored := newNumbers(t)

	require.NoError(t, db.InTx(t.Context(), func(tx database.Tx) error {
		require.NoError(t, tx.Queue(insertNumber, 0))
		bySQL, err := database.One[int](tx.DB, `SELECT count(*) FROM numbers`)
		assert.Equal(t, 1, bySQL)

		require.NoError(t, errors.Join(err, tx.Queue(insertNumber, 1)))
		var byGORM int64
		require.NoError(t, tx.Table("numbers").Count(&byGORM).Error)
		assert.EqualValues(t, 2, byGORM)

		for n := 2; n < 200; n++ {
			require.NoError(t, tx.Queue(insertNumber, n))
		}
		return nil
	}))

	assert.Len(t, stored(), 200)
}

func TestAQueuedWriteThatFailsFailsTheCommit(t *testing.T) {
	t.Parallel()
	db, stored := newNumbers(t)

	err := db.InTx(t.Context(), func(tx database.Tx) error {
		return errors.Join(tx.Queue(insertNumber, 1), tx.Queue(insertNumber, 1))
	})

	assert.True(t, database.Violates(err, "once"), "%v", err)
	assert.Empty(t, stored())
}

func TestQueuedWritesRollBackWithTheirTransactionOrSavepoint(t *testing.T) {
	t.Parallel()
	db, stored := newNumbers(t)
	errRefused := errors.New("refused")

	require.ErrorIs(t, db.InTx(t.Context(), func(tx database.Tx) error { return errors.Join(tx.Queue(insertNumber, 1), errRefused) }), errRefused)
	require.NoError(t, db.InTx(t.Context(), func(tx database.Tx) error {
		require.NoError(t, tx.Queue(insertNumber, 2))
		require.ErrorIs(t, tx.Savepoint(func() error { return errors.Join(tx.Queue(insertNumber, 3), errRefused) }), errRefused)
		return tx.Queue(insertNumber, 4)
	}))

	assert.Equal(t, []int{2, 4}, stored())
}

func TestAFailureAheadOfAQueuedSavepointIsReportedAsItself(t *testing.T) {
	t.Parallel()
	db, stored := newNumbers(t)

	err := db.InTx(t.Context(), func(tx database.Tx) error {
		require.NoError(t, errors.Join(tx.Queue(insertNumber, 1), tx.Queue(insertNumber, 1)))
		return tx.Savepoint(func() error { return tx.Exec(insertNumber, 2).Error })
	})

	assert.True(t, database.Violates(err, "once"), "%v", err)
	assert.Empty(t, stored())
}

func TestARowIsReadByGORMsColumnNames(t *testing.T) {
	t.Parallel()
	type Inner struct{ OrderID uuid.UUID }
	type row struct {
		Inner
		Tags    []string `gorm:"serializer:json"`
		Missing int64
		Absent  *uuid.UUID
		Raw     string
	}
	id := uuid.New()

	read, err := database.One[row](testdb.New(t).Read(t.Context()), `
		SELECT $1::uuid AS order_id, '["a"]'::json AS tags, NULL::bigint AS missing, NULL::uuid AS absent,
			'bytes'::bytea AS raw, 7 AS unwanted`, id)

	require.NoError(t, err)
	assert.Equal(t, row{Inner: Inner{id}, Tags: []string{"a"}, Raw: "bytes"}, read)
}
