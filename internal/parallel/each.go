package parallel

import (
	"sync"
	"sync/atomic"
)

// Each calls do for every index below count, on at most limit goroutines, and waits for them all.
//
// If a call panics, Each does not return. client-go's workqueue.ParallelizeUntil does, before the panic ends the process,
// so that a scan could report a part of its results as the whole, and exit with 0.
func Each(limit, count int, do func(i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(limit, count) {
		workers.Go(func() {
			for i := next.Add(1) - 1; int(i) < count; i = next.Add(1) - 1 {
				do(int(i))
			}
		})
	}
	workers.Wait()
}
