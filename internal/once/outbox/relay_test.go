package outbox_test

import (
	"context"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/once/lease"
	"github.com/oncecart/oncecart/internal/once/outbox"
	"github.com/oncecart/oncecart/internal/platform/database"
)

func TestARolledBackTransactionEmitsNothing(t *testing.T) {
	t.Parallel()
	w, order := newWorld(t), uuid.New()

	err := w.db.InTx(t.Context(), func(tx database.Tx) error {
		require.NoError(t, outbox.Add(tx, order, "happened", struct{}{}))
		return errKilled
	})
	require.ErrorIs(t, err, errKilled)
	w.drain()
	assert.Empty(t, w.effects(order))

	w.add(order)
	w.drain()
	assert.Equal(t, []int{1}, w.effects(order), "and it leaves no gap in the sequence")
}

func TestAnEventTooLargeForABrokerIsRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t)

	err := w.db.InTx(t.Context(), func(tx database.Tx) error {
		return outbox.Add(tx, uuid.New(), "happened", strings.Repeat("x", 1<<20))
	})

	assert.ErrorContains(t, err, "the limit is")
}

func TestAnEventThatCommitsLateIsStillDelivered(t *testing.T) {
	t.Parallel()
	w, slow, quick := newWorld(t), uuid.New(), uuid.New()
	commit := w.begin(func(tx database.Tx) error { return outbox.Add(tx, slow, "happened", struct{}{}) })
	w.add(quick)
	w.drain()
	assert.Equal(t, []int{1}, w.effects(quick))

	commit()
	w.drain()

	assert.Equal(t, []int{1}, w.effects(slow))
}

func TestASubjectsSecondEventCannotCommitBeforeItsFirst(t *testing.T) {
	t.Parallel()
	w, order := newWorld(t), uuid.New()
	commit := w.begin(func(tx database.Tx) error { return outbox.Add(tx, order, "happened", struct{}{}) })
	var second sync.WaitGroup
	second.Go(func() { w.add(order) })

	w.awaitLockWait()
	commit()
	second.Wait()

	w.drain()
	assert.Equal(t, []int{1, 2}, w.effects(order))
}

func TestARelayKilledAfterDeliveringCausesNoSecondEffect(t *testing.T) {
	t.Parallel()
	w, orders := newWorld(t), newSubjects(5)
	w.add(slices.Repeat(orders, 3)...)
	dying := w.relay()
	dying.Publish = func(ctx context.Context, events []outbox.Event) error {
		require.Len(t, events, 15)
		require.NoError(t, w.consumer.Consume(ctx, w.db, events))
		return errKilled
	}

	for range 2 {
		_, err := dying.Step(t.Context())
		require.ErrorIs(t, err, errKilled)
	}
	assert.EqualValues(t, 15, w.backlog().Unsent)
	assert.Positive(t, w.backlog().LagSeconds)
	w.drain()

	for _, order := range orders {
		assert.Equal(t, []int{1, 2, 3}, w.effects(order))
	}
	assert.Zero(t, w.backlog())
}

func TestADeposedLeaderCannotMarkAnythingAsSent(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.add(uuid.New())
	fenced := make(chan context.Context, 1)
	leader := w.relay()
	leader.Publish = func(ctx context.Context, _ []outbox.Event) error {
		fenced <- context.WithoutCancel(ctx) // as a paused process has it: it has noticed nothing
		<-ctx.Done()
		return errKilled
	}
	stop := w.run(leader)
	asleep := <-fenced
	stop()
	_, err := lease.Acquire(t.Context(), w.db, "outbox-relay", 0)
	require.NoError(t, err)

	leader.Publish = func(context.Context, []outbox.Event) error { return nil }
	_, err = leader.Step(asleep)
	require.ErrorIs(t, err, lease.ErrLost)
	_, err = w.relay().Step(asleep)
	require.ErrorIs(t, err, lease.ErrLost)

	assert.EqualValues(t, 1, w.backlog().Unsent)
	assert.Zero(t, w.count(`SELECT count(*) FROM consumed_messages`), "nor can it consume or hold one")
}

func TestAFollowerTakesOverWhenTheLeaderStops(t *testing.T) {
	t.Parallel()
	w, orders := newWorld(t), newSubjects(10)
	stopLeader := w.run(w.relay())
	w.add(orders...)
	w.await("the leader has delivered", func() bool { return w.backlog().Unsent == 0 })

	var buyers sync.WaitGroup
	for range 4 {
		buyers.Go(func() { w.add(orders...) })
	}
	stopLeader()
	assert.Zero(t, w.count(`SELECT count(*) FROM leases WHERE expires_at > clock_timestamp()`), "nobody waits out the term")
	w.run(w.relay())
	w.run(w.relay())
	buyers.Wait()

	w.await("a follower has delivered", func() bool { return w.backlog().Unsent == 0 })
	for _, order := range orders {
		assert.Equal(t, []int{1, 2, 3, 4, 5}, w.effects(order))
	}
}

func TestACommitNotifiesTheRelay(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	woken := make(chan struct{}, 2)
	var listening sync.WaitGroup
	t.Cleanup(listening.Wait)
	listening.Go(func() { _ = database.Listen(t.Context(), w.url, "outbox", func() { woken <- struct{}{} }) })
	<-woken

	w.add(uuid.New())

	w.await("the notification arrives", func() bool { return len(woken) == 1 })
}

func TestTheRelayPollsWhenItCannotListen(t *testing.T) {
	t.Parallel()
	w, order := newWorld(t), uuid.New()
	deaf := w.relay()
	deaf.ListenURL = "not a URL"
	w.run(deaf)

	w.add(order)

	w.await("the event is delivered", func() bool { return len(w.effects(order)) == 1 })
}

func TestPruneKeepsWhatCouldBeDeliveredAgain(t *testing.T) {
	t.Parallel()
	w, old, recent, unsent := newWorld(t), uuid.New(), uuid.New(), uuid.New()
	w.add(old, recent)
	w.drain()
	w.add(unsent)
	require.NoError(t, w.consumer.Consume(t.Context(), w.db, w.history(unsent)))
	w.exec(`UPDATE outbox SET time = time - interval '1 year'`)
	w.exec(`UPDATE outbox SET sent_at = time WHERE subject = $1`, old)

	deleted, err := database.Returning(t.Context(), w.db, func(tx database.Tx) (int64, error) { return outbox.Prune(tx, 100) })

	require.NoError(t, err)
	assert.EqualValues(t, 1, deleted)
	assert.Empty(t, w.history(old))
	assert.Equal(t, 2, w.count(`SELECT count(*) FROM consumed_messages`))
	w.add(old)
	w.drain()
	assert.Equal(t, []int{1}, w.effects(unsent))
	assert.Equal(t, []int{1, 2}, w.effects(old), "the sequence goes on")
}
