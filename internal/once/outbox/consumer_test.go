package outbox_test

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/once/outbox"
	"github.com/oncecart/oncecart/internal/platform/database"
	"github.com/oncecart/oncecart/internal/platform/fault"
)

func TestRivalsWithOverlappingBatchesHaveOneEffectAndNoDeadlock(t *testing.T) {
	t.Parallel()
	w, orders := newWorld(t), newSubjects(20)
	w.add(slices.Repeat(orders, 2)...)
	locker := w.consumer
	locker.Name = "locker"
	locker.Handle = outbox.Each(func(tx database.Tx, event outbox.Event) error {
		return tx.Exec(`SELECT FROM outbox_streams WHERE subject = $1 FOR NO KEY UPDATE`, event.Subject).Error
	})

	var rivals sync.WaitGroup
	start := make(chan struct{})
	for seed := range uint64(6) {
		rand.New(rand.NewPCG(seed, 0)).Shuffle(len(orders), func(i, j int) { orders[i], orders[j] = orders[j], orders[i] })
		batch := slices.Repeat(w.history(orders...), 3)
		consumer := []outbox.Consumer{w.consumer, locker}[seed%2]
		rivals.Go(func() {
			<-start
			assert.NoError(t, consumer.Consume(t.Context(), w.db, batch))
		})
	}
	close(start)
	rivals.Wait()

	for _, order := range orders {
		assert.Equal(t, []int{1, 2}, w.effects(order))
	}
	assert.Equal(t, 2*40, w.count(`SELECT count(*) FROM consumed_messages`), "each consumer has its own turn")
}

func TestAConsumerKilledBeforeItsCommitLeavesNoTrace(t *testing.T) {
	t.Parallel()
	w, order := newWorld(t), uuid.New()
	w.add(order)
	dying := w.consumer
	dying.Handle = outbox.Each(func(tx database.Tx, event outbox.Event) error {
		require.NoError(t, w.record(tx, event))
		return tx.Exec(`SELECT pg_terminate_backend(pg_backend_pid())`).Error
	})

	require.NoError(t, dying.Consume(t.Context(), w.db, w.history(order)))
	assert.Empty(t, w.effects(order))

	w.drain()
	w.retry()
	assert.Equal(t, []int{1}, w.effects(order))
}

func TestAFailingMessageIsParkedAndHoldsUpOnlyItsOwnSubject(t *testing.T) {
	t.Parallel()
	w, broken, healthy := newWorld(t), uuid.New(), uuid.New()
	w.faults.Store(broken, func() error { return errors.New("out of \x00ink\xff") })
	w.add(broken, healthy, broken)
	w.drain()
	for range 7 {
		w.retry()
	}
	assert.Empty(t, w.parked(), "it has a try left")
	w.retry()

	// Mended, but parked: the later events must still not overtake it.
	w.faults.Clear()
	w.add(broken, healthy)
	w.drain()
	w.retry()
	assert.Empty(t, w.effects(broken))
	assert.Equal(t, []int{1, 2}, w.effects(healthy))
	assert.Equal(t, outbox.Backlog{Held: 3, Parked: 1}, w.backlog())
	parked := w.parked()
	require.Len(t, parked, 1)
	assert.Equal(t, "out of ink", parked[0].Error)
	assert.Equal(t, 2, parked[0].Waiting)

	w.inTx(func(tx database.Tx) error { return outbox.Retry(tx, parked[0].ID) })
	w.run(w.relay())
	w.await("nothing is held", func() bool { return w.backlog().Held == 0 })
	assert.Equal(t, []int{1, 2, 3}, w.effects(broken))
	err := w.db.InTx(t.Context(), func(tx database.Tx) error { return outbox.Retry(tx, parked[0].ID) })
	assert.True(t, fault.Is(err, fault.NotFound))
}

func TestAPanicIsRetriedAfterABackOff(t *testing.T) {
	t.Parallel()
	w, order := newWorld(t), uuid.New()
	w.faults.Store(order, func() error { panic("a bug") })
	w.add(order)

	w.drain()
	w.exec(`UPDATE held_messages SET tries = 6`)
	w.retry()

	assert.Equal(t, 1, w.count(`SELECT count(*) FROM held_messages WHERE error = 'panic: a bug' AND due_at > now()`))
	more, err := w.consumer.RetryHeld(t.Context(), w.db, quiet)
	require.NoError(t, err)
	assert.False(t, more)
}

func TestTwoRetriesOfOneHeldMessageHaveOneEffect(t *testing.T) {
	t.Parallel()
	w, order := newWorld(t), uuid.New()
	w.faults.Store(order, func() error { return errKilled })
	w.add(order)
	w.drain()
	var rival sync.WaitGroup
	w.faults.Store(order, func() error {
		w.faults.Clear()
		rival.Go(func() {
			_, err := w.consumer.RetryHeld(t.Context(), w.db, quiet)
			assert.NoError(t, err)
		})
		w.awaitLockWait()
		return nil
	})

	w.retry()
	rival.Wait()

	assert.Equal(t, []int{1}, w.effects(order))
}

func TestUnreadableDataIsParkedAtOnceAndCanBeDiscarded(t *testing.T) {
	t.Parallel()
	w, order := newWorld(t), uuid.New()
	w.inTx(func(tx database.Tx) error { return outbox.Add(tx, order, "happened", map[string]int{"Note": 7}) })
	w.add(order)
	w.drain()
	w.retry()
	parked := w.parked()
	require.Len(t, parked, 1)
	assert.Contains(t, parked[0].Error, "unreadable message")

	w.inTx(func(tx database.Tx) error { return outbox.Discard(tx, parked[0].ID) })
	w.retry()

	assert.Equal(t, []int{2}, w.effects(order))
}

func TestAnUnwantedEventCostsNoStatement(t *testing.T) {
	t.Parallel()
	consumer := outbox.Consumer{Name: "picky", Types: []string{"happened"}}
	var noDatabase *database.DB

	assert.NoError(t, consumer.Consume(t.Context(), noDatabase, []outbox.Event{{Type: "invented.later"}}))
	assert.NoError(t, consumer.Receive(t.Context(), noDatabase, [][]byte{[]byte(`{"type": "invented.later", "sequence": 1}`)}))
}

func TestWhatABrokerGarblesIsParkedOnceAndTheRestFlows(t *testing.T) {
	t.Parallel()
	w, order, ancient := newWorld(t), uuid.New(), uuid.New()
	w.add(order, ancient)
	w.exec(`UPDATE outbox SET time = time - $1::interval WHERE subject = $2`, outbox.Retention, ancient)
	messages := [][]byte{nil, []byte("\x00\xff"), []byte(`[]`), []byte(`{"type": "happened"}`)}
	for _, event := range w.history(order, ancient) {
		body, err := json.Marshal(event)
		require.NoError(t, err)
		messages = append(messages, body)
	}

	for range 3 {
		require.NoError(t, w.consumer.Receive(t.Context(), w.db, messages))
	}

	assert.Equal(t, []int{1}, w.effects(order))
	assert.Empty(t, w.effects(ancient), "its dedupe row might have been pruned")
	parked := w.parked()
	require.Len(t, parked, 5)
	assert.Contains(t, parked[0].Error, "too old")
	assert.Equal(t, "\x00\xff", parked[3].Body)

	for _, message := range parked {
		w.inTx(func(tx database.Tx) error { return outbox.Retry(tx, message.ID) })
	}
	w.retry()
	assert.Equal(t, []int{1}, w.effects(ancient), "a person has vouched for it")
	assert.Len(t, w.parked(), 4)
}
