package parallel

import (
	"context"

	"golang.org/x/sync/semaphore"
)

// Gate bounds the total weight of the jobs that run at one time.
type Gate struct {
	room *semaphore.Weighted
	size int
}

// NewGate returns a gate with room for a total weight of size.
func NewGate(size int) Gate { return Gate{room: semaphore.NewWeighted(int64(size)), size: size} }

// Enter waits until there is room for a weight, which leave gives back. One that is heavier than the gate's size runs alone.
func (g Gate) Enter(weight int) (leave func()) {
	taken := int64(min(weight, g.size))
	_ = g.room.Acquire(context.Background(), taken) // only the end of the context could fail it
	return func() { g.room.Release(taken) }
}

// Do runs a job once there is room for it.
func (g Gate) Do(weight int, job func()) {
	defer g.Enter(weight)()
	job()
}
