package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Go collects when the heap has doubled. That is too often for the small heap of
// an ordinary day, and too late in a crowd, whose connections' stacks count too.
const (
	leastRoomBytes   = 16 << 20
	leastRoomPercent = 25
)

// paceCollector lets the heap grow by the larger of those two, from now on.
func paceCollector() {
	inUse := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}}
	metrics.Read(inUse)
	debug.SetGCPercent(roomPercent(inUse[0].Value.Uint64() + inUse[1].Value.Uint64()))
	// Nothing keeps this object alive, so the next collection calls us again.
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}

func roomPercent(inUseBytes uint64) int {
	const smallestHeap = 4 << 20 // the runtime's own, which it scales by the percentage
	return max(leastRoomPercent, int(100*leastRoomBytes/float64(max(inUseBytes, smallestHeap))))
}
