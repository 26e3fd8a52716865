package outbox_test

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/dev/testdb"
	"github.com/oncecart/oncecart/internal/once/outbox"
	"github.com/oncecart/oncecart/internal/once/worker"
	"github.com/oncecart/oncecart/internal/platform/database"
)

func TestMain(m *testing.M) { testdb.Main(m) }

var (
	errKilled = errors.New("killed")
	quiet     = slog.New(slog.DiscardHandler)
)

// world is a database and a consumer whose effect is a row. Nothing in that
// table stops a duplicate, so only the outbox can.
type world struct {
	*testing.T
	url      string
	db       *database.DB
	consumer outbox.Consumer
	// faults maps a subject to a func() error that runs after its effect is written.
	faults sync.Map
}

func newWorld(t *testing.T) *world {
	t.Helper()
	w := &world{T: t, url: testdb.URL(t)}
	var err error
	w.db, err = database.Open(t.Context(), w.url, 12)
	require.NoError(t, err)
	t.Cleanup(func() {
		assert.Zero(t, w.db.Deadlocks())
		assert.NoError(t, w.db.Close())
	})
	w.exec(`CREATE TABLE effects (n serial, subject uuid, sequence bigint)`)
	w.consumer = outbox.Consumer{Name: "recorder", Types: []string{"happened"}, Handle: outbox.Each(w.record)}
	return w
}

func (w *world) record(tx database.Tx, event outbox.Event) error {
	var data struct{ Note string }
	if err := event.Decode(&data); err != nil {
		return err
	}
	// The lock stands for a consumer that locks its order.
	err := tx.Exec(`INSERT INTO effects (subject, sequence)
		SELECT subject, $2 FROM outbox_streams WHERE subject = $1 FOR NO KEY UPDATE`, event.Subject, event.Sequence).Error
	if fail, faulty := w.faults.Load(event.Subject); faulty {
		return fail.(func() error)()
	}
	return err
}

func (w *world) relay() outbox.Relay {
	return outbox.Relay{DB: w.db, Log: quiet, ListenURL: w.url, Consumers: []outbox.Consumer{w.consumer}}
}

// run starts a relay, and returns a function that stops it.
func (w *world) run(relay outbox.Relay) (stop func()) {
	ctx, cancel := context.WithCancel(w.Context())
	var running sync.WaitGroup
	running.Go(func() { relay.Run(ctx) })
	stop = func() { cancel(); running.Wait() }
	w.Cleanup(stop)
	return stop
}

func (w *world) drain() { require.NoError(w, worker.Drain(w.Context(), w.relay().Step)) }

// retry runs one round of retries without waiting for the back-off.
func (w *world) retry() {
	w.exec(`UPDATE held_messages SET due_at = now() WHERE due_at IS NOT NULL`)
	_, err := w.consumer.RetryHeld(w.Context(), w.db, quiet)
	require.NoError(w, err)
}

func (w *world) inTx(work func(database.Tx) error) { assert.NoError(w, w.db.InTx(w.Context(), work)) }

func (w *world) exec(sql string, args ...any) {
	require.NoError(w, w.db.Read(w.Context()).Exec(sql, args...).Error)
}

func (w *world) count(sql string, args ...any) int {
	n, err := database.One[int](w.db.Read(w.Context()), sql, args...)
	require.NoError(w, err)
	return n
}

// add commits one event for each subject given.
func (w *world) add(subjects ...uuid.UUID) {
	for _, subject := range subjects {
		w.inTx(func(tx database.Tx) error { return outbox.Add(tx, subject, "happened", struct{}{}) })
	}
}

func (w *world) history(subjects ...uuid.UUID) (events []outbox.Event) {
	for _, subject := range subjects {
		history, err := outbox.History(w.db.Read(w.Context()), subject)
		require.NoError(w, err)
		events = append(events, history...)
	}
	return events
}

// effects returns the sequence numbers that took effect, in the order they did.
func (w *world) effects(subject uuid.UUID) []int {
	effects, err := database.All[int](w.db.Read(w.Context()), `SELECT sequence FROM effects WHERE subject = $1 ORDER BY n`, subject)
	require.NoError(w, err)
	return effects
}

func (w *world) parked() []outbox.Held {
	list, err := outbox.Parked(w.db.Read(w.Context()), database.Page{Limit: 100})
	require.NoError(w, err)
	return list.Data
}

func (w *world) backlog() outbox.Backlog {
	backlog, err := outbox.ReadBacklog(w.db.Read(w.Context()))
	require.NoError(w, err)
	return backlog
}

func (w *world) await(what string, done func() bool) {
	w.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		require.True(w, time.Now().Before(deadline), "gave up waiting until %s", what)
	}
}

func (w *world) awaitLockWait() {
	w.await("a transaction waits for a lock", func() bool {
		return w.count(`SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`) > 0
	})
}

// begin runs work in a transaction that stays open until commit is called.
func (w *world) begin(work func(database.Tx) error) (commit func()) {
	worked, proceed := make(chan struct{}), make(chan struct{})
	var open sync.WaitGroup
	open.Go(func() {
		w.inTx(func(tx database.Tx) error {
			err := errors.Join(work(tx), tx.Exec(`SELECT`).Error) // which sends what work has queued
			close(worked)
			<-proceed
			return err
		})
	})
	<-worked
	return func() { close(proceed); open.Wait() }
}

func newSubjects(n int) []uuid.UUID {
	subjects := make([]uuid.UUID, n)
	for i := range subjects {
		subjects[i] = uuid.New()
	}
	return subjects
}
