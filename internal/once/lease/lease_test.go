package lease_test

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/racing"
	"github.com/oncecart/oncecart/internal/dev/testdb"
	"github.com/oncecart/oncecart/internal/once/lease"
	"github.com/oncecart/oncecart/internal/platform/database"
)

func TestMain(m *testing.M) { testdb.Main(m) }

func exec(t *testing.T, db *database.DB, sql string) {
	t.Helper()
	require.NoError(t, db.Read(t.Context()).Exec(sql).Error)
}

func acquire(t *testing.T, db *database.DB) lease.Lease {
	t.Helper()
	held, err := lease.Acquire(t.Context(), db, "relay", 0)
	require.NoError(t, err)
	return held
}

// depose does in one step what an expiry and a successor do, so that no renewal gets in between.
const depose = `UPDATE leases SET token = token + 1, expires_at = now() + interval '1h'`

func TestAJobRunsOnceAPeriodOverManyInstances(t *testing.T) {
	t.Parallel()
	db := testdb.New(t)
	var runs atomic.Int64
	job := lease.Job{Name: "prune", Every: time.Hour, AtMost: time.Hour, Work: func(context.Context) error {
		runs.Add(1)
		return nil
	}}
	everyInstanceAsks := func() {
		require.NoError(t, errors.Join(racing.All(8, func(int) error { return job.RunIfDue(t.Context(), db) })...))
	}

	everyInstanceAsks()
	everyInstanceAsks()
	assert.EqualValues(t, 1, runs.Load())

	exec(t, db, `UPDATE leases SET acquired_at = acquired_at - interval '1h'`)
	everyInstanceAsks()
	assert.EqualValues(t, 2, runs.Load())

	require.NoError(t, job.Run(t.Context(), db))
	assert.EqualValues(t, 3, runs.Load(), "a run on demand does not wait for the period")
}

func TestAJobRunsAloneAndReportsItsStatus(t *testing.T) {
	t.Parallel()
	db, gate := testdb.New(t), racing.NewGate(t)
	job := lease.Job{Name: "prune", AtMost: time.Hour, Work: func(context.Context) error {
		gate.Wait()
		return nil
	}}
	status := func() lease.JobStatus {
		status, err := job.Status(db.Read(t.Context()))
		require.NoError(t, err)
		return status
	}
	assert.Equal(t, lease.JobStatus{Name: "prune"}, status())

	done := racing.Go(func() error { return job.Run(t.Context(), db) })
	<-gate.Reached
	require.ErrorIs(t, job.Run(t.Context(), db), lease.ErrHeld)
	assert.True(t, status().Running)
	assert.Nil(t, status().SucceededAt)

	gate.Open()
	require.NoError(t, <-done)
	assert.False(t, status().Running)
	assert.NotNil(t, status().SucceededAt)
}

func TestAJobIsStoppedAtItsLimit(t *testing.T) {
	t.Parallel()
	db := testdb.New(t)
	job := lease.Job{Name: "prune", AtMost: time.Millisecond, Work: func(ctx context.Context) error {
		<-ctx.Done()
		return ctx.Err()
	}}

	require.ErrorIs(t, job.Run(t.Context(), db), context.Canceled)

	status, err := job.Status(db.Read(t.Context()))
	require.NoError(t, err)
	assert.False(t, status.Running)
	assert.Nil(t, status.SucceededAt)
}

func TestAHolderPausedPastItsLeaseCannotWrite(t *testing.T) {
	t.Parallel()
	db := testdb.New(t)
	paused := acquire(t, db)
	exec(t, db, `UPDATE leases SET expires_at = now()`)
	successor := acquire(t, db)
	require.Greater(t, successor.Token, paused.Token)

	err := paused.Hold(t.Context(), db, func(ctx context.Context) error {
		return db.InTx(context.WithoutCancel(ctx), func(database.Tx) error { return errors.New("the write ran") })
	})

	require.ErrorIs(t, err, lease.ErrLost)
	_, err = lease.Acquire(t.Context(), db, "relay", 0)
	require.ErrorIs(t, err, lease.ErrHeld, "nor has it released its successor's lease")
	assert.NoError(t, db.InTx(t.Context(), successor.Fence))
}

func TestTheFenceBlocksATakeoverUntilTheCommit(t *testing.T) {
	t.Parallel()
	db := testdb.New(t)
	old := acquire(t, db)
	exec(t, db, `UPDATE leases SET expires_at = now()`)

	var takeover <-chan error
	require.NoError(t, db.InTx(database.WithPrecondition(t.Context(), old.Fence), func(database.Tx) error {
		takeover = racing.Go(func() error {
			_, err := lease.Acquire(t.Context(), db, "relay", 0)
			return err
		})
		racing.UntilBlocked(t, db, 1)
		return nil
	}))

	require.NoError(t, <-takeover)
	assert.ErrorIs(t, db.InTx(t.Context(), old.Fence), lease.ErrLost)
}

func TestAHolderRenewsUntilItIsDeposed(t *testing.T) {
	t.Parallel()
	db := testdb.New(t)
	held := acquire(t, db)
	exec(t, db, `UPDATE leases SET expires_at = now()`)

	err := held.Hold(t.Context(), db, func(ctx context.Context) error {
		racing.Until(t, "the lease is renewed", func() bool {
			status, err := lease.Job{Name: "relay"}.Status(db.Read(ctx))
			return err == nil && status.Running
		})
		exec(t, db, depose)
		racing.Until(t, "the work is told to stop", func() bool { return ctx.Err() != nil })
		return ctx.Err()
	})

	assert.ErrorIs(t, err, context.Canceled)
}

func TestALeaderHandsOverWhenItStops(t *testing.T) {
	t.Parallel()
	db := testdb.New(t)
	elected := make(chan string, 2)
	campaign := func(name string) (stop func()) {
		ctx, cancel := context.WithCancel(t.Context())
		stopped := make(chan struct{})
		go func() {
			defer close(stopped)
			lease.Lead(ctx, db, slog.New(slog.DiscardHandler), "relay", func(ctx context.Context) error {
				elected <- name
				<-ctx.Done()
				return nil
			})
		}()
		return func() {
			cancel()
			<-stopped
		}
	}
	stopFirst := campaign("first")
	require.Equal(t, "first", <-elected)
	defer campaign("second")()

	stopFirst()

	stillHeld, err := database.One[bool](db.Read(t.Context()),
		`SELECT token = 1 AND expires_at > clock_timestamp() FROM leases`)
	require.NoError(t, err)
	assert.False(t, stillHeld, "the follower need not wait out the term")
	assert.Equal(t, "second", <-elected)
}
