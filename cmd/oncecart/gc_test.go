package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASmallHeapGetsFixedRoomAndALargeOneHalfItsSize(t *testing.T) {
	for inUseMiB, percent := range map[uint64]int{0: 600, 4: 600, 12: 200, 48: 50, 4096: 50} {
		assert.Equal(t, percent, roomPercent(inUseMiB<<20), "with %d MiB in use", inUseMiB)
	}
}
