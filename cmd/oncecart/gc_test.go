package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASmallHeapGetsFixedRoomAndALargeOneAQuarterOfItsSize(t *testing.T) {
	for inUseMiB, percent := range map[uint64]int{0: 400, 4: 400, 8: 200, 64: 25, 4096: 25} {
		assert.Equal(t, percent, roomPercent(inUseMiB<<20), "with %d MiB in use", inUseMiB)
	}
}
