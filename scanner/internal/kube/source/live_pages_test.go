package source

import (
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/scanner/internal/fixture"
)

// newClient returns a client with small pages, whose token is "canary".
func newClient(t *testing.T, server *fixture.Server, log slog.Handler) *Live {
	t.Helper()
	config, _ := server.Config()
	config.BearerToken = "canary"
	client, err := NewLive(config, LiveOptions{Concurrency: 1, QPS: 1000, PageBytes: 1 << 20, Log: slog.New(log)})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func TestAPageIsBoundedInBytesWhateverItsItemsHold(t *testing.T) {
	const objects = 50
	server := fixture.NewServer(t)
	for i := range objects {
		large := fixture.Live(t, "a", fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: c%d}}", i))
		large.Object["data"] = map[string]any{"key": strings.Repeat("x", 250<<10)}
		server.Put(large)
	}

	seen := 0
	err := newClient(t, server, slog.DiscardHandler).List(t.Context(), ConfigMaps, Query{}, func(items [][]byte) {
		seen += len(items)
		if bytes := len(items) * len(items[0]); bytes > minReplyBytes {
			t.Errorf("a page has %d bytes", bytes)
		}
	})
	if err != nil || seen != objects {
		t.Errorf("got %d objects, %v", seen, err)
	}
}

func TestTheLogShowsRequestsAndRetriesButNoContent(t *testing.T) {
	server := fixture.NewServer(t)
	server.Put(fixture.Live(t, "a", "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {key: canary}}"))
	failures := make(chan int, 1)
	failures <- http.StatusServiceUnavailable
	close(failures)
	server.Before = func(w http.ResponseWriter, _ *http.Request) bool {
		status, fails := <-failures
		if fails {
			http.Error(w, "canary", status)
		}
		return fails
	}

	var log strings.Builder
	client := newClient(t, server, slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	if _, err := client.Get(t.Context(), ConfigMaps, "a", "c"); err != nil {
		t.Fatal(err)
	}

	for _, part := range []string{"/api/v1/namespaces/a/configmaps/c", "status=503", "msg=retry", "status=200"} {
		if !strings.Contains(log.String(), part) {
			t.Errorf("the log lacks %s", part)
		}
	}
	if strings.Contains(log.String(), "canary") {
		t.Errorf("the log holds content:\n%s", log.String())
	}
}
