package faulttest

import (
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/driftscan/driftscan/internal/suites/expect"
)

// passInPagesOfOne lets the API server answer, with one item to a page.
func (c call) passInPagesOfOne() {
	if query := c.URL.Query(); query.Has("limit") {
		query.Set("limit", "1")
		c.URL.RawQuery = query.Encode()
	}

	c.pass()
}

// expire answers as an API server does to a continue token that is too old.
func expire(c call) {
	c.reply(http.StatusGone,
		[]byte(`{"kind": "Status", "apiVersion": "v1", "status": "Failure", "reason": "Expired", "code": 410}`))
}

func (w *world) testPaging(t *testing.T) {
	t.Run("every page is read", func(t *testing.T) {
		p := w.proxy(t, call.passInPagesOfOne)
		wantSameReport(t, scan(t, exitDrift, p.kubeconfig), w.undisturbed)
		if p.count(uriWith("continue=")) == 0 {
			t.Error("no list had a second page")
		}
	})

	t.Run("a list whose token expires starts over", func(t *testing.T) {
		var expired sync.Map
		p := w.proxy(t, func(c call) {
			if c.uriHas("continue=") {
				if _, before := expired.LoadOrStore(c.URL.Path+c.URL.Query().Get("labelSelector"), true); !before {
					expire(c)
					return
				}
			}
			c.passInPagesOfOne()
		})
		wantSameReport(t, scan(t, exitDrift, p.kubeconfig), w.undisturbed)
		if p.count(uriWith("/deployments?limit")) != 2 {
			t.Errorf("the list of Deployments did not start twice: %v", p.seen())
		}
	})

	t.Run("a list whose token always expires is given up", func(t *testing.T) {
		p := w.proxy(t, func(c call) {
			if c.uriHas("/deployments?continue=") {
				expire(c)
			} else {
				c.passInPagesOfOne()
			}
		})
		// api is on the first page. The search among Deployments fails as well.
		expect.SameItems(t, "errors", errorLines(scan(t, exitIncomplete, p.kubeconfig)), "unavailable",
			"unavailable shop/web Deployment/web")
		if starts := p.count(uriWith("/deployments?limit")); starts != 4 {
			t.Errorf("the list started %d times, want 4", starts)
		}
	})
}

// testPace checks that a scan keeps to --concurrency and --qps.
func (w *world) testPace(t *testing.T) {
	t.Run("concurrency", func(t *testing.T) {
		var open atomic.Int32
		p := w.proxy(t, func(c call) {
			if now := open.Add(1); now > 2 {
				t.Errorf("%d requests are open at once", now)
			}
			time.Sleep(10 * time.Millisecond) // lets requests overlap
			reply := c.fetch()
			open.Add(-1)
			c.reply(reply.Code, reply.Body.Bytes())
		})
		wantSameReport(t, scan(t, exitDrift, p.kubeconfig, "--concurrency", "2"), w.undisturbed)
	})

	t.Run("qps", func(t *testing.T) {
		const qps = 10
		p := w.proxy(t, call.pass)
		r := scan(t, exitDrift, p.kubeconfig, "--qps", "10")
		// The first second's worth may go at once. A slow machine only makes this more true.
		if requests := p.count(uriWith("")); float64(requests-1) > qps*(1+r.DurationSeconds) {
			t.Errorf("%d requests in %v s", requests, r.DurationSeconds)
		}
	})
}
