package source

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"
)

// The bounds that hold while requests fail. Gateways that limit their clients mostly let that much through.
const (
	busyConcurrency = 4
	busyQPS         = 50
)

// largeReplyBytes is the size beyond which only a few replies are read and parsed at once. The size of a list cannot be foreseen, and
// a page for each open request would take a gigabyte.
const largeReplyBytes = 256 << 10

// limit bounds how many requests are open, and how fast they begin.
type limit struct {
	slots *semaphore.Weighted
	pace  *rate.Limiter
}

func newLimit(concurrency int, qps float64, burst int) limit {
	return limit{slots: semaphore.NewWeighted(int64(concurrency)), pace: rate.NewLimiter(rate.Limit(qps), burst)}
}

// do calls send once the limit allows a request that takes some slots. It fails only if ctx ends first.
func (l limit) do(ctx context.Context, slots int64, send func() (reply, error)) (reply, error) {
	if err := l.slots.Acquire(ctx, slots); err != nil {
		return reply{}, err
	}
	defer l.slots.Release(slots)

	// Limiter.Wait would fail early for a deadline that it foresees, and the scan would not know that its time is up.
	select {
	case <-time.After(l.pace.Reserve().Delay()):
		return send()
	case <-ctx.Done():
		return reply{}, ctx.Err()
	}
}

// limits holds all that bounds the requests to a server.
type limits struct {
	usual, busy limit
	// nearSlots is what a request to a near server takes of usual, since more of those at once are no faster.
	nearSlots int64
	// failing counts the requests that have failed and will be sent again. While there is one, all requests keep to busy too.
	// Otherwise they would keep a gateway full until that one had used up its attempts.
	failing atomic.Int32
	// retries has a slot for each of those that may go through its attempts. A few so find out whether the server is down.
	retries *semaphore.Weighted
	// large has a slot for each reply that may be read beyond largeReplyBytes.
	large *semaphore.Weighted
}

// do calls send once all limits allow a request.
func (l *limits) do(ctx context.Context, isNear bool, send func() (reply, error)) (reply, error) {
	slots := int64(1)
	if isNear {
		slots = l.nearSlots
	}
	return l.usual.do(ctx, slots, func() (reply, error) {
		if l.failing.Load() > 0 {
			return l.busy.do(ctx, 1, send)
		}
		return send()
	})
}

// holdLarge waits for the slot of a large reply, and holds it until ctx ends.
func (l *limits) holdLarge(ctx context.Context) error {
	if err := l.large.Acquire(ctx, 1); err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { l.large.Release(1) })
	return nil
}
