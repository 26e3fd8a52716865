package worker_test

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/oncecart/oncecart/internal/once/worker"
)

func TestALoopRestsWhenIdleAndSurvivesFailures(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		steps := []func() (bool, error){
			func() (bool, error) { return true, nil },
			func() (bool, error) { return false, nil },
			func() (bool, error) { return true, errors.New("a bad row") },
			func() (bool, error) { panic("a worse row") },
			func() (bool, error) { stop(); return false, ctx.Err() },
		}
		var log strings.Builder
		var minutes []float64
		start := time.Now()

		worker.Loop(ctx, slog.New(slog.NewTextHandler(&log, nil)), "mail", time.Minute, func(context.Context) (bool, error) {
			minutes = append(minutes, time.Since(start).Minutes())
			return steps[len(minutes)-1]()
		})

		assert.Equal(t, []float64{0, 0, 1, 2, 3}, minutes)
		assert.Contains(t, log.String(), "a bad row")
		assert.Contains(t, log.String(), "a worse row")
		assert.NotContains(t, log.String(), "canceled", "stopping is no failure")
	})
}

func TestDrainStopsWhenEmptyOrAtAnError(t *testing.T) {
	t.Parallel()
	waiting, broken := 3, errors.New("broken")

	require.NoError(t, worker.Drain(t.Context(), func(context.Context) (bool, error) {
		waiting--
		return waiting > 0, nil
	}))

	assert.Zero(t, waiting)
	assert.ErrorIs(t, worker.Drain(t.Context(), func(context.Context) (bool, error) { return true, broken }), broken)
}

func TestBackoffDoublesUpToItsLimitWithJitter(t *testing.T) {
	t.Parallel()
	for tries, most := range map[int]time.Duration{0: time.Second, 3: 8 * time.Second, 6: time.Minute, math.MaxInt: time.Minute} {
		waits := map[time.Duration]bool{}
		for range 100 {
			wait := worker.Backoff(tries, time.Second, time.Minute)
			require.LessOrEqual(t, wait, most)
			require.GreaterOrEqual(t, wait, most/2)
			waits[wait] = true
		}
		assert.Greater(t, len(waits), 1)
	}
}
