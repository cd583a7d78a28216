package faulttest

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/client-go/rest"

	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner"
)

const (
	// How often driftscan sends a request that fails, and one that is throttled.
	maxAttempts          = 5
	maxThrottledAttempts = 10
	// replyText stands for whatever a failing server says, which may hold anything and so belongs in no report.
	replyText = "text-of-the-reply"
)

// status returns a fault that answers with an HTTP status.
func status(code int) func(call) {
	return func(c call) { c.reply(code, []byte(replyText)) }
}

// throttle answers 429, and asks for a pause of a second.
func throttle(c call) {
	c.ResponseWriter.Header().Set("Retry-After", "1")
	status(http.StatusTooManyRequests)(c)
}

// reset aborts the request's stream or connection.
func reset(call) {
	panic(http.ErrAbortHandler)
}

// endEarly sends half of the reply, and ends it as if that were all.
func endEarly(c call) {
	whole := c.fetch()
	c.reply(whole.Code, whole.Body.Bytes()[:whole.Body.Len()/2])
}

// breakOff sends half of the reply, and then aborts.
func breakOff(c call) {
	endEarly(c)
	_ = http.NewResponseController(c.ResponseWriter).Flush()
	reset(c)
}

// testPassingFaults checks that a fault that ends leaves no trace in the report, and costs one more attempt.
func (w *world) testPassingFaults(t *testing.T) {
	healthy := w.proxy(t, call.pass)
	scan(t, exitDrift, healthy.kubeconfig)
	needed := healthy.seen()

	run, wait := sideBySide(t)
	defer wait()
	for name, fault := range map[string]func(call){
		"429":              throttle,
		"500":              status(http.StatusInternalServerError),
		"502":              status(http.StatusBadGateway),
		"503":              status(http.StatusServiceUnavailable),
		"504":              status(http.StatusGatewayTimeout),
		"stream reset":     reset,
		"reply broken off": breakOff,
		"reply ends early": endEarly,
		"empty reply":      func(c call) { c.reply(http.StatusOK, nil) },
		"page of a portal": func(c call) { c.reply(http.StatusOK, []byte("<html>Please log in</html>")) },
		"JSON of a portal": func(c call) { c.reply(http.StatusOK, []byte(`{"message": "please log in"}`)) },
	} {
		run(name+" on the first try of every request", func(t *testing.T) {
			p := w.proxy(t, func(c call) {
				if c.attempt == 1 {
					fault(c)
				} else {
					c.pass()
				}
			})
			wantSameReport(t, scan(t, exitDrift, p.kubeconfig, "--concurrency", "16"), w.undisturbed)
			for uri, attempts := range p.seen() {
				if attempts > max(1, needed[uri])+1 {
					t.Errorf("%s was asked for %d times", uri, attempts)
				}
			}
		})
	}

	run("dropped connections", func(t *testing.T) {
		var drops atomic.Int32
		p := w.proxy(t, func(c call) {
			isChosen := c.uriHas(readingRecords) || c.uriHas("/deployments?") || c.uriHas("/networkpolicies/ledger")
			if isChosen && c.attempt == 1 {
				drops.Add(1)
				c.proxy.server.CloseClientConnections()
			}
			c.pass()
		})
		wantSameReport(t, scan(t, exitDrift, p.kubeconfig), w.undisturbed)
		if drops.Load() == 0 {
			t.Error("no connection was dropped")
		}
	})

	run("Retry-After is obeyed", func(t *testing.T) {
		var refusedAt sync.Map
		p := w.proxy(t, func(c call) {
			if !c.uriHas("/version") {
				c.pass()
				return
			}

			at, isRetry := refusedAt.LoadOrStore(c.RequestURI, time.Now())
			if !isRetry {
				throttle(c)
				return
			}
			if waited := time.Since(at.(time.Time)); waited < time.Second {
				t.Errorf("asked again after %v", waited)
			}
			c.pass()
		})
		scan(t, exitDrift, p.kubeconfig)
	})
}

// failing starts a proxy that applies a fault to each request whose URL contains part. The test fails if there is no such
// request, as when the scan's requests have changed.
func (w *world) failing(t *testing.T, part string, fault func(call)) *proxy {
	var wasHit atomic.Bool
	t.Cleanup(func() {
		if !wasHit.Load() {
			t.Errorf("no request held %s", part)
		}
	})
	return w.proxy(t, func(c call) {
		if c.uriHas(part) {
			wasHit.Store(true)
			fault(c)
		} else {
			c.pass()
		}
	})
}

// testLastingFaults checks that what a fault keeps from being read is an error, and never in sync or missing.
func (w *world) testLastingFaults(t *testing.T) {
	run, wait := sideBySide(t)
	defer wait()
	for name, c := range map[string]struct {
		fault  func(call)
		code   string
		resent int
	}{
		"503":              {status(http.StatusServiceUnavailable), "unavailable", 0},
		"stream reset":     {reset, "unreachable", maxAttempts * parallel.ForCPU(scanner.DefaultConcurrency)},
		"reply ends early": {endEarly, "unavailable", 0},
	} {
		run(name+" for one kind", func(t *testing.T) {
			p := w.failing(t, "/deployments", c.fault)
			r := scan(t, exitIncomplete, p.kubeconfig)
			// The search among Deployments fails too, so no release is in sync.
			expect.SameItems(t, "errors", errorLines(r), c.code, c.code+" shop/web Deployment/web",
				c.code+" shop/api Deployment/api")
			expect.SameItems(t, "findings", findings(r), without(allDrift, webImage)...)
			expect.SameItems(t, "incomplete", releasesIn(report.Incomplete, r), "shop/web", "shop/api", "shop/cache")
			// net/http itself sends a request again when a connection that it had kept open closes without a reply.
			if got := p.count(uriWith("/deployments")); got < maxAttempts || got > maxAttempts+c.resent {
				t.Errorf("%d attempts, want %d", got, maxAttempts)
			}
			if strings.Contains(errorText(r), replyText) {
				t.Errorf("the reply is quoted: %s", errorText(r))
			}
		})
	}

	run("an object that cannot be confirmed is not missing", func(t *testing.T) {
		r := scan(t, exitIncomplete, w.failing(t, "/networkpolicies/ledger", status(http.StatusBadGateway)).kubeconfig)
		expect.SameItems(t, "errors", errorLines(r), "unavailable payments/ledger NetworkPolicy/ledger")
		expect.SameItems(t, "findings", findings(r), without(allDrift, ledgerPolicy)...)
	})

	run("the search for unlisted objects fails", func(t *testing.T) {
		r := scan(t, exitIncomplete, w.failing(t, "/cronjobs", status(http.StatusInternalServerError)).kubeconfig)
		expect.SameItems(t, "errors", errorLines(r), "unavailable")
		expect.SameItems(t, "findings", findings(r), allDrift...)
	})

	run("records are fetched by name when their list fails", func(t *testing.T) {
		wantSameReport(t, scan(t, exitDrift, w.failing(t, readingRecords, reset).kubeconfig), w.undisturbed)
	})

	run("the records cannot be listed", func(t *testing.T) {
		p := w.failing(t, "owner%3Dhelm", status(http.StatusInternalServerError))
		wantFailure(t, testcluster.Scan(t, p.kubeconfig), "list secrets", "500")
	})

	run("the credentials expire", func(t *testing.T) {
		p := w.failing(t, "/deployments", status(http.StatusUnauthorized))
		r := scan(t, exitIncomplete, p.kubeconfig)
		expect.SameItems(t, "errors", errorLines(r), "unauthorized", "unauthorized shop/web Deployment/web",
			"unauthorized shop/api Deployment/api")
	})

	run("a server that stays down is not pressed", func(t *testing.T) {
		var down atomic.Bool
		p := w.proxy(t, func(c call) {
			time.Sleep(15 * time.Millisecond) // a distant server gets the most requests at once
			if c.listsObjects() {
				down.Store(true)
			}
			if down.Load() {
				status(http.StatusBadGateway)(c)
			} else {
				c.pass()
			}
		})
		r := scan(t, exitIncomplete, p.kubeconfig, "-n", "shop,payments,ops")
		expect.SameItems(t, "in sync", releasesIn(report.InSync, r))
		expect.SameItems(t, "findings", findings(r))
		if requests, urls := p.count(uriWith("")), len(p.seen()); requests > 2*urls {
			t.Errorf("%d requests for %d URLs", requests, urls)
		}
	})
}

// roundTripper answers requests in the test's own process.
type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) {
	return f(r)
}

// TestThrottlingWithoutEnd checks that a scan gives up on a server that only ever answers 429. The pauses add up to
// over a minute, so it calls the library under a fake clock.
func TestThrottlingWithoutEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var attempts atomic.Int32
		server := func(r *http.Request) (*http.Response, error) {
			attempts.Add(1)
			reply := httptest.NewRecorder()
			throttle(call{ResponseWriter: reply, Request: r})
			return reply.Result(), nil
		}
		config := &rest.Config{Host: "http://cluster.test", Transport: roundTripper(server)}
		cluster := scanner.Cluster{Name: "throttled", Config: func() (*rest.Config, error) { return config, nil }}

		found, err := scanner.Scan(t.Context(), scanner.Options{Clusters: []scanner.Cluster{cluster}})
		if found != nil || err == nil {
			t.Fatalf("want an error and no report, got %v and %+v", err, found)
		}
		expect.Contains(t, err.Error(), "429")
		if got := attempts.Load(); got != maxThrottledAttempts {
			t.Errorf("%d attempts, want %d", got, maxThrottledAttempts)
		}
	})
}
