package crash

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASeedSchedulesEveryFaultWithinTheRun(t *testing.T) {
	t.Parallel()
	plan := func(seed uint64, checkouts int) map[string][]int {
		at, due := map[string][]int{}, schedule(seed, checkouts)
		for n := range checkouts {
			for _, f := range due[n] {
				at[f.name] = append(at[f.name], n)
			}
		}
		return at
	}
	for _, checkouts := range []int{1, 41, 2000} {
		assert.Len(t, plan(7, checkouts), len(scheduled))
	}
	first, again, other := plan(7, 2000), plan(7, 2000), plan(8, 2000)
	assert.Equal(t, first, again)
	assert.NotEqual(t, first, other)
}

func TestACutCountsOnlyWhenItMeetsACommit(t *testing.T) {
	t.Parallel()
	c := cutter{fired: &tally{}}
	c.before.Add(1)
	c.after.Add(1)

	first := c.tap()
	assert.True(t, first.ToServer([]byte("BEGIN ISOLATION LEVEL READ COMMITTED\x00")))
	assert.Empty(t, c.fired.counts)
	assert.False(t, first.ToServer(commit), "the server must not hear it")

	second := c.tap()
	assert.True(t, second.ToServer(commit))
	assert.Zero(t, c.fired.counts[cutAfterCommit], "the server has not committed yet")
	assert.False(t, second.ToClient(commit), "the instance must not hear it")

	third := c.tap()
	assert.True(t, third.ToServer(commit) && third.ToClient(commit))
	assert.Equal(t, map[string]int{cutBeforeCommit: 1, cutAfterCommit: 1}, c.fired.counts)
}
