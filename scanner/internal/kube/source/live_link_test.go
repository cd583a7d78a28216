package source

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/client-go/rest"
)

type roundTripper func(*http.Request) (*http.Response, error)

func (r roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return r(request) }

func TestRepliesAreCompressedUntilTheServerHasAnsweredQuickly(t *testing.T) {
	const slow, quick = 80 * time.Millisecond, time.Millisecond
	for name, c := range map[string]struct {
		latency     time.Duration
		status      int
		isForbidden bool
		want        []string
	}{
		"distant":               {slow, http.StatusOK, false, []string{"gzip", "gzip"}},
		"near":                  {quick, http.StatusOK, false, []string{"gzip", ""}},
		"a proxy's quick error": {quick, http.StatusBadGateway, false, []string{"gzip", "gzip"}},
		"disable-compression":   {slow, http.StatusOK, true, []string{"", ""}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var asked []string
				transport := roundTripper(func(r *http.Request) (*http.Response, error) {
					asked = append(asked, r.Header.Get("Accept-Encoding"))
					time.Sleep(time.Second) // a handshake, which does not count
					if trace := httptrace.ContextClientTrace(r.Context()); trace != nil {
						trace.GotConn(httptrace.GotConnInfo{})
					}
					time.Sleep(c.latency)
					return &http.Response{StatusCode: c.status, Body: io.NopCloser(nil)}, nil
				})

				l, err := newLink(&rest.Config{Transport: transport, DisableCompression: c.isForbidden})
				for i := 0; err == nil && i < len(c.want); i++ {
					request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "http://cluster.test/version", nil)
					request.RequestURI = ""
					var response *http.Response
					if response, err = l.do(request); err == nil {
						err = response.Body.Close()
					}
				}
				if err != nil || !slices.Equal(asked, c.want) {
					t.Errorf("asked for %q, want %q; %v", asked, c.want, err)
				}
			})
		})
	}
}
