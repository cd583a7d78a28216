package source

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/client-go/rest"

	"github.com/driftscan/driftscan/internal/parallel"
)

func TestAGatewayThatLimitsItsClientsFailsNoRequest(t *testing.T) {
	const requests, roundTrip = 500, 40 * time.Millisecond
	for name, c := range map[string]struct {
		status  int
		maxOpen int32
		qps     rate.Limit
		// within is the time on a fake clock. At the pace for a busy server, the requests take 10 s.
		within time.Duration
	}{
		"503 above 6 at once":       {http.StatusServiceUnavailable, 6, rate.Inf, 15 * time.Second},
		"429 above 6 at once":       {http.StatusTooManyRequests, 6, rate.Inf, 15 * time.Second},
		"503 above 60 in a second":  {http.StatusServiceUnavailable, requests, 60, 15 * time.Second},
		"only the first is refused": {http.StatusTooManyRequests, requests, rate.Inf, 5 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var open, seen atomic.Int32
				bucket := rate.NewLimiter(c.qps, 10)
				gateway := roundTripper(func(*http.Request) (*http.Response, error) {
					status := http.StatusOK
					if open.Add(1) > c.maxOpen || !bucket.Allow() || seen.Add(1) == 1 {
						status = c.status
						open.Add(-1)
					} else {
						defer open.Add(-1)
					}
					time.Sleep(roundTrip)
					return &http.Response{StatusCode: status, Body: io.NopCloser(strings.NewReader(`{"metadata": {"name": "c"}}`))}, nil
				})

				client, started := distantClient(t, gateway), time.Now()
				var failed atomic.Int32
				parallel.Each(64, requests, func(i int) {
					if _, err := client.Get(t.Context(), ConfigMaps, fmt.Sprint("n", i), "c"); err != nil {
						failed.Add(1)
					}
				})
				if took := time.Since(started); failed.Load() > 0 || took > c.within {
					t.Errorf("%d requests failed, and all took %v", failed.Load(), took)
				}
			})
		})
	}
}

func TestOnlyAFewLargeRepliesAreHeldAtOnce(t *testing.T) {
	const requests = 32
	synctest.Test(t, func(t *testing.T) {
		large := strings.Repeat("x", 2*largeReplyBytes)
		server := roundTripper(func(*http.Request) (*http.Response, error) {
			return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(large))}, nil
		})
		client, started := distantClient(t, server), time.Now()
		parallel.Each(requests, requests, func(int) {
			var got string
			err := client.get(t.Context(), request{}, func(body []byte) error {
				got = string(body)
				time.Sleep(time.Second)
				return nil
			})
			if err != nil || got != large {
				t.Errorf("got %d bytes, %v", len(got), err)
			}
		})
		if took, want := time.Since(started), requests*time.Second/time.Duration(parallel.ForCPU(requests)); took < want {
			t.Errorf("the replies were parsed in %v on a fake clock, want at least %v", took, want)
		}
	})
}

// distantClient returns a client with the default limits.
func distantClient(t *testing.T, server http.RoundTripper) *Live {
	t.Helper()
	config := &rest.Config{Host: "http://cluster.test", Transport: server}
	client, err := NewLive(config, LiveOptions{Concurrency: 64, QPS: 500, Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	return client
}
