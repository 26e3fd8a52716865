package guard_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/racing"
	"github.com/oncecart/oncecart/internal/dev/testdb"
	"github.com/oncecart/oncecart/internal/dev/testredis"
	"github.com/oncecart/oncecart/internal/once/guard"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
)

func TestMain(m *testing.M) { testdb.Main(m) }

var errRefused = errors.New("the work was refused")

type fixture struct {
	guard.Store
	t     *testing.T
	db    *database.DB
	redis *testredis.Server
}

func onPostgres(t *testing.T) fixture {
	db := testdb.New(t)
	return fixture{Store: guard.Postgres{DB: db}, t: t, db: db}
}

func onRedis(t *testing.T) fixture {
	f := onPostgres(t)
	f.redis = testredis.Start(t)
	f.Store = testredis.Open(t, f.redis.PatientURL(), f.db)
	return f
}

func onBoth(t *testing.T) fixture {
	f := onRedis(t)
	f.Store = guard.Layered{Front: f.Store, Authority: guard.Postgres{DB: f.db}}
	return f
}

func onEveryStore(t *testing.T, test func(*testing.T, fixture)) {
	for name, open := range map[string]func(*testing.T) fixture{"postgres": onPostgres, "redis": onRedis, "layered": onBoth} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, open(t))
		})
	}
}

func (f fixture) expireAll() {
	require.NoError(f.t, f.db.Read(f.t.Context()).Exec(`UPDATE guards SET expires_at = now()`).Error)
	if f.redis != nil {
		for _, key := range f.redis.Keys("*:guard:*") {
			f.redis.Do("PEXPIRE", key, 0)
		}
	}
}

func (f fixture) claims(key string, holder uuid.UUID) bool {
	won, err := f.Claim(f.t.Context(), key, holder, time.Hour)
	assert.NoError(f.t, err)
	return won
}

func (f fixture) releases(key string, holder uuid.UUID) bool {
	released, err := f.Release(f.t.Context(), key, holder)
	assert.NoError(f.t, err)
	return released
}

func tally[T comparable](results []T) map[T]int {
	counts := map[T]int{}
	for _, result := range results {
		counts[result]++
	}
	return counts
}

func TestOneOfManyClaimsWins(t *testing.T) {
	t.Parallel()
	onEveryStore(t, func(t *testing.T, store fixture) {
		claim := func(int) bool { return store.claims("key", uuid.New()) }

		assert.Equal(t, 1, tally(racing.All(20, claim))[true], "of a new key")
		store.expireAll()
		assert.Equal(t, 1, tally(racing.All(20, claim))[true], "of an expired key")
		assert.True(t, store.claims("another key", uuid.New()))
	})
}

func TestOnlyTheHolderReleases(t *testing.T) {
	t.Parallel()
	onEveryStore(t, func(t *testing.T, store fixture) {
		holder, other := uuid.New(), uuid.New()
		require.True(t, store.claims("key", holder))

		assert.False(t, store.releases("key", other))
		assert.False(t, store.claims("key", other))
		assert.True(t, store.releases("key", holder))
		assert.True(t, store.claims("key", other))
	})
}

func TestAClaimRunsOutThoughOthersKeepAsking(t *testing.T) {
	t.Parallel()
	onEveryStore(t, func(t *testing.T, store fixture) {
		won, err := store.Claim(t.Context(), "key", uuid.New(), 50*time.Millisecond)
		require.NoError(t, err)
		require.True(t, won)

		racing.Until(t, "the key is free", func() bool { return store.claims("key", uuid.New()) })
	})
}

func TestAnExpiredRunCannotReleaseItsSuccessor(t *testing.T) {
	t.Parallel()
	onEveryStore(t, func(t *testing.T, store fixture) {
		run := func(work func()) error {
			return guard.Exclusive(t.Context(), store, "import", time.Hour, func(context.Context) error {
				work()
				return nil
			})
		}
		slow, successor := racing.NewGate(t), racing.NewGate(t)
		slowDone := racing.Go(func() error { return run(slow.Wait) })
		<-slow.Reached
		assert.True(t, fault.Is(run(func() {}), fault.JobRunning))

		store.expireAll()
		successorDone := racing.Go(func() error { return run(successor.Wait) })
		<-successor.Reached
		slow.Open()
		require.NoError(t, <-slowDone)
		assert.True(t, fault.Is(run(func() {}), fault.JobRunning), "the successor still has the lock")

		successor.Open()
		require.NoError(t, <-successorDone)
		assert.NoError(t, run(func() {}))
	})
}

func TestARunEndsWithItsLockAndFreesItWhenCancelled(t *testing.T) {
	t.Parallel()
	store := onPostgres(t)
	untilStopped := func(ctx context.Context) error {
		<-ctx.Done()
		return ctx.Err()
	}
	caller, hangUp := context.WithCancel(t.Context())

	require.ErrorIs(t, guard.Exclusive(caller, store, "import", time.Hour, func(ctx context.Context) error {
		hangUp()
		return untilStopped(ctx)
	}), context.Canceled)
	assert.ErrorIs(t, guard.Exclusive(t.Context(), store, "import", time.Millisecond, untilStopped), context.DeadlineExceeded)
}

func TestAClaimOutlivesRedis(t *testing.T) {
	t.Parallel()
	store := onBoth(t)
	holder := uuid.New()
	require.True(t, store.claims("key", holder))

	store.redis.Flush()
	assert.False(t, store.claims("key", uuid.New()), "after a flush")
	assert.Empty(t, store.redis.Keys("*:guard:*"), "a loser leaves nothing behind")
	store.redis.Kill()
	assert.False(t, store.claims("key", uuid.New()), "with Redis down")
	assert.True(t, store.releases("key", holder))
	assert.True(t, store.claims("key", uuid.New()))
}

func TestRedisRefusesWithoutPostgreSQLButNotForLong(t *testing.T) {
	t.Parallel()
	store := onRedis(t)
	front := store.Store
	require.True(t, store.claims("taken", uuid.New()))

	store.Store = guard.Layered{Front: front} // asking the authority would panic
	assert.False(t, store.claims("taken", uuid.New()))

	store.Store = guard.Layered{Front: front, Authority: guard.Postgres{DB: store.db}}
	require.True(t, store.claims("for an hour", uuid.New()))
	for _, key := range store.redis.Keys("*for an hour") {
		assert.LessOrEqual(t, store.redis.Do("PTTL", key), guard.FrontLife.Milliseconds())
	}
}

func TestPruneDeletesOnlyWhatHasExpired(t *testing.T) {
	t.Parallel()
	store := onPostgres(t)
	prune := func(limit int) int64 {
		deleted, err := database.Returning(t.Context(), store.db, func(tx database.Tx) (int64, error) {
			return guard.Prune(tx, limit)
		})
		require.NoError(t, err)
		return deleted
	}
	for _, key := range []string{"a", "b", "c", "claimed again"} {
		store.claims(key, uuid.New())
	}
	store.expireAll()
	store.claims("claimed again", uuid.New())

	assert.Equal(t, []int64{2, 1, 0}, []int64{prune(2), prune(2), prune(2)})
	assert.False(t, store.claims("claimed again", uuid.New()))
}
