package main

import "testing"

func TestTheHeapGrowsToItsLeastSizeOrByItsLeastShare(t *testing.T) {
	for _, live := range []uint64{4 << 20, 10 << 20, 25 << 20, 30 << 20, 1 << 30} {
		goal := live + live*uint64(growthPercent(live))/100
		want := max(leastHeapBytes, live+live*leastGrowthPercent/100)
		if goal > want || goal < want-live/100 {
			t.Errorf("a heap of %d MiB grows to %d bytes, want %d", live>>20, goal, want)
		}
	}
}
