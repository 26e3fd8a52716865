package optimistic

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/racing"
	"github.com/oncecart/oncecart/internal/dev/testdb"
	"github.com/oncecart/oncecart/internal/platform/database"
)

func TestMain(m *testing.M) { testdb.Main(m) }

func TestTheLoserReadsAgainAndNoUpdateIsLost(t *testing.T) {
	t.Parallel()
	db := testdb.New(t)
	require.NoError(t, db.Read(t.Context()).Exec(`CREATE TABLE counter AS SELECT 0 AS total, 1 AS version`).Error)
	type counter struct{ Total, Version int }
	read := func() (counter, error) { return database.One[counter](db.Read(t.Context()), `SELECT * FROM counter`) }
	add := func(n int, afterRead func()) error {
		return Retry(t.Context(), func() error {
			seen, err := read()
			if err != nil {
				return err
			}
			if seen.Version == 1 {
				afterRead()
			}
			_, err = database.OneOr[int](db.Read(t.Context()), ErrStale,
				`UPDATE counter SET total = $1, version = version + 1 WHERE version = $2 RETURNING total`, seen.Total+n, seen.Version)
			return err
		})
	}
	gate := racing.NewGate(t)
	loser := racing.Go(func() error { return add(1, gate.Wait) })
	<-gate.Reached

	require.NoError(t, add(10, func() {}))
	gate.Open()

	require.NoError(t, <-loser)
	final, err := read()
	require.NoError(t, err)
	assert.Equal(t, counter{Total: 11, Version: 3}, final)
}

func TestOnlyAStaleWriteIsRetriedAndNotForEver(t *testing.T) {
	t.Parallel()
	refused, stale := errors.New("refused"), fmt.Errorf("save the cart: %w", ErrStale)

	for outcome, want := range map[error]int{nil: 1, refused: 1, stale: maxTries} {
		tries := 0
		err := Retry(t.Context(), func() error {
			tries++
			return outcome
		})
		assert.Equal(t, outcome, err)
		assert.Equal(t, want, tries)
	}
}

func TestNobodyRetriesForACallerThatHasLeft(t *testing.T) {
	t.Parallel()
	gone, hangUp := context.WithCancel(t.Context())
	hangUp()

	assert.ErrorIs(t, Retry(gone, func() error { return ErrStale }), context.Canceled)
}
