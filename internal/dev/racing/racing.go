// Package racing lets a test overlap calls, or force the one order that matters.
package racing

import (
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/platform/database"
)

// patience is how long a condition may take on a busy machine.
const patience = time.Minute

// All starts n calls together, and returns their results in order.
func All[T any](n int, call func(i int) T) []T {
	results := make([]T, n)
	start := make(chan struct{})
	var running sync.WaitGroup
	for i := range n {
		running.Go(func() {
			<-start
			results[i] = call(i)
		})
	}
	close(start)
	running.Wait()
	return results
}

// Go starts a call, and returns where its result will arrive.
func Go[T any](call func() T) <-chan T {
	result := make(chan T, 1)
	go func() { result <- call() }()
	return result
}

// Gate stops one call half-way, until the test lets it go on.
type Gate struct {
	// Reached is closed once the call is at the gate.
	Reached chan struct{}
	// Open lets it go on.
	Open   func()
	opened chan struct{}
}

// NewGate returns a closed gate, which opens at the latest when the test ends.
func NewGate(t testing.TB) *Gate {
	g := &Gate{Reached: make(chan struct{}), opened: make(chan struct{})}
	g.Open = sync.OnceFunc(func() { close(g.opened) })
	t.Cleanup(g.Open)
	return g
}

// Wait is the place where the call stops.
func (g *Gate) Wait() {
	close(g.Reached)
	<-g.opened
}

// Until waits for a condition.
func Until(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(5 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "gave up waiting until %s", what)
	}
}

// UntilBlocked waits until n statements on db's database wait for a lock.
func UntilBlocked(t testing.TB, db *database.DB, n int) {
	t.Helper()
	Until(t, "a statement is blocked", func() bool {
		blocked, err := database.One[int](db.Read(t.Context()), `
			SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`)
		require.NoError(t, err)
		return blocked >= n
	})
}
