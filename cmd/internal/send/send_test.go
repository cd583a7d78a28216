package send

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
)

func TestAttempts(t *testing.T) {
	for name, c := range map[string]struct {
		// statuses holds the receiver's answer to each request that it should get.
		statuses []int
		// failure is the end of the error, or empty for success.
		failure string
	}{
		"at once":           {statuses: []int{204}},
		"after failures":    {statuses: []int{503, 429, 200}},
		"never":             {statuses: []int{500, 500, 500, 500}, failure: "500 Internal Server Error, on each of 4 attempts"},
		"refused":           {statuses: []int{403}, failure: "403 Forbidden"},
		"sent to a sign-in": {statuses: []int{302}, failure: "302 Found"},
	} {
		var bodies []string
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			bodies = append(bodies, r.Method+" "+string(body))
			w.Header().Set("Location", "/login")
			http.Error(w, r.URL.String(), c.statuses[min(len(bodies), len(c.statuses))-1])
		}))
		got := sendTo(t, server.URL)
		server.Close()

		if !slices.Equal(bodies, slices.Repeat([]string{"PUT report"}, len(c.statuses))) {
			t.Errorf("%s: the receiver got %q", name, bodies)
		}
		if (got == "") != (c.failure == "") || !strings.HasSuffix(got, c.failure) {
			t.Errorf("%s: got the error %q, want %q", name, got, c.failure)
		}
	}
}

func TestConnectionFailures(t *testing.T) {
	untrusted := httptest.NewTLSServer(nil)
	defer untrusted.Close()
	closed := httptest.NewServer(nil)
	closed.Close()

	for address, want := range map[string]string{untrusted.URL: "certificate", closed.URL: "connection"} {
		if got := sendTo(t, address); !strings.Contains(got, want) {
			t.Errorf("want %q, got %q", want, got)
		}
	}
}

// sendTo sends a message without pauses, and returns the text of the error, or "". It fails the test if that text holds
// any part of the address.
func sendTo(t *testing.T, address string) string {
	t.Helper()
	target, err := Parse(address + "/canary?token=canary\n")
	if err != nil {
		t.Fatal(err)
	}
	target.FirstWait = 0

	err = target.Send(t.Context(), Message{Method: http.MethodPut, Body: []byte("report")})
	if err == nil {
		return ""
	}
	if strings.Contains(err.Error(), "canary") || strings.Contains(err.Error(), "127.0.0.1") {
		t.Errorf("the address is shown: %v", err)
	}
	return err.Error()
}

func TestAShardsPathFollowsAURLHoweverThatEnds(t *testing.T) {
	for _, end := range []string{"", "/", "\n", "/\r\n"} {
		target, err := Parse("http://gateway.test/metrics/job/a" + end + "/shard/1")
		if err != nil || target.address.Path != "/metrics/job/a/shard/1" {
			t.Errorf("%q: got %v, %v", end, target.address, err)
		}
	}
}
