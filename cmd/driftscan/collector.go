package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

const (
	// leastGrowthPercent replaces Go's default GOGC of 100. That takes about a fifth off the peak memory of a large scan.
	leastGrowthPercent = 40
	// leastHeapBytes is how far the heap may always grow. Below that, collecting would save a few megabytes for a fifth of the time.
	leastHeapBytes = 38 << 20
)

// tuneGarbageCollector sets the collector's pace, unless the user has set GOGC. In a container it also derives Go's
// memory limit from the container's, so that the collector works harder as that nears.
func tuneGarbageCollector() {
	_, _ = memlimit.Set() // if no limit can be read, there is none to keep to
	if os.Getenv("GOGC") == "" {
		paceNextCollection()
	}
}

// paceNextCollection sets when the collector runs next, and has itself called again after that. Go has no setting for a least heap.
func paceNextCollection() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(growthPercent(live[0].Value.Uint64()))

	// An object with a pointer has an allocation to itself, which the next collection frees.
	runtime.AddCleanup(new(*byte), func(struct{}) { paceNextCollection() }, struct{}{})
}

// growthPercent returns by how much a heap with so many live bytes may grow. Go itself takes a heap to hold at least 4 MiB.
func growthPercent(liveBytes uint64) int {
	return max(leastGrowthPercent, int(100*leastHeapBytes/max(liveBytes, 4<<20))-100)
}
