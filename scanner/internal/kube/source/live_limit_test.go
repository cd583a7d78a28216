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
				client, err := NewLive(&rest.Config{Host: "http://cluster.test", Transport: gateway},
					LiveOptions{Concurrency: 64, QPS: 500, Log: slog.New(slog.DiscardHandler)})
				if err != nil {
					t.Fatal(err)
				}

				started := time.Now()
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
