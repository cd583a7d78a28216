package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls do for every index below count, on at most limit goroutines, and waits for them all.
//
// If a call panics, so does Each, once the others have ended. A Guard around it then gets the place. Left on its own goroutine, the
// panic would end the process with Go's exit code of 2, which here means drift.
func Each(limit, count int, do func(i int)) {
	var next atomic.Int64
	var failure atomic.Pointer[error]
	var workers sync.WaitGroup
	for range min(limit, count) {
		workers.Go(func() {
			err := Guard(func() error {
				for i := next.Add(1) - 1; int(i) < count; i = next.Add(1) - 1 {
					do(int(i))
				}
				return nil
			})
			if err != nil {
				failure.Store(&err)
			}
		})
	}
	workers.Wait()
	if err := failure.Load(); err != nil {
		panic(*err)
	}
}

// Do is Each for a few different jobs. With a limit of 1 they run in order.
func Do(limit int, jobs ...func()) {
	Each(limit, len(jobs), func(i int) { jobs[i]() })
}

// ForCPU lowers a limit that is meant for requests to one for work that computes. More goroutines than that would only hold more
// memory. Even one core gets four, since such work waits for a look-up now and then.
func ForCPU(limit int) int {
	const fewest, most = 4, 8
	return min(limit, max(fewest, runtime.GOMAXPROCS(0)), most)
}
