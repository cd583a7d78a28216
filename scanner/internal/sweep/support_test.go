package sweep

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/client-go/rest"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/rules"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
	"github.com/driftscan/driftscan/scanner/internal/fixture"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
)

func configMap(name, value string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}, data: {key: %q}}", name, value)
}

func secret(encoded string) string {
	return "{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {key: " + encoded + "}}"
}

func thing(name string) string {
	return "{apiVersion: example.test/v1, kind: Thing, metadata: {name: " + name + "}}"
}

// install writes the first revision of a release in a namespace, and its objects.
func install(t *testing.T, server *fixture.Server, namespace string, objects ...string) {
	t.Helper()
	server.Install(t, fixture.Record{Namespace: namespace, Objects: objects})
}

// upgrade writes a revision of the release in namespace a and its objects, and supersedes the one before.
func upgrade(t *testing.T, server *fixture.Server, revision int, objects ...string) {
	const namespace = "a"
	server.Put(fixture.Record{Namespace: namespace, Revision: revision - 1, Status: "superseded"}.Stored(t))
	server.Install(t, fixture.Record{Namespace: namespace, Revision: revision, Objects: objects})
}

func newConfig(from source.Source) Config {
	return Config{
		Settings:      compare.Settings{Rules: rules.Builtin()},
		Source:        from,
		Cluster:       report.Cluster{ScannedAt: time.Now().Truncate(time.Second), ServerClock: true},
		ManifestBytes: 1 << 20,
		Concurrency:   2,
		Progress:      func(int, int) {},
		Log:           slog.New(slog.DiscardHandler),
	}
}

// scan scans the server, or some of its namespaces.
func scan(t *testing.T, server *fixture.Server, namespaces ...string) *report.Report {
	t.Helper()
	return scanWith(t, server, func(config *Config) { config.Cluster.Scope.Namespaces = namespaces })
}

// scanWith scans the server with a changed configuration.
func scanWith(t *testing.T, server *fixture.Server, adjust func(*Config)) *report.Report {
	t.Helper()
	address, _ := server.Config()
	config := newConfig(newClient(t, address))
	adjust(&config)
	return run(t, config)
}

// scanOnFakeClock scans the server without waiting out the pauses between retries. It uses no socket, since the clock of
// synctest stands still while a goroutine waits for one.
func scanOnFakeClock(t *testing.T, server *fixture.Server) (r *report.Report) {
	t.Helper()
	address, _ := server.Config()
	address.Transport = inMemory{server}
	synctest.Test(t, func(t *testing.T) {
		r = run(t, newConfig(newClient(t, address)))
	})
	return r
}

// inMemory is a transport that hands each request straight to a handler.
type inMemory struct {
	handler http.Handler
}

func (m inMemory) RoundTrip(r *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	m.handler.ServeHTTP(recorder, r)
	return recorder.Result(), nil
}

func newClient(t *testing.T, address *rest.Config) *source.Live {
	t.Helper()
	client, err := source.NewLive(address, source.LiveOptions{Concurrency: 2, QPS: 10_000, Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

// run runs a scan, and returns its settled report.
func run(t *testing.T, config Config) *report.Report {
	t.Helper()
	options := helmstore.Options{Scope: config.Cluster.Scope, Essential: report.StorageSecret, Concurrency: config.Concurrency}
	store, err := helmstore.Open(t.Context(), config.Source, options)
	if err != nil {
		t.Fatal(err)
	}
	config.Store = store

	r := Run(t.Context(), config)
	r.Settle()
	return r
}

// want compares the report's findings, errors and the releases that are not drifted, each in a few words.
func want(t *testing.T, r *report.Report, lines ...string) {
	t.Helper()
	var got []string
	for _, release := range r.Releases {
		if release.State != report.Drifted {
			got = append(got, release.Namespace+" "+string(release.State))
		}
	}

	for _, f := range r.Findings {
		line := f.Release.Namespace + " " + string(f.Type)
		if f.Resource != nil {
			line += " " + f.Resource.Name
		}
		if f.Severity == report.Info {
			line += " (info)"
		}
		got = append(got, line)
	}

	for _, e := range r.Errors {
		line := "error " + string(e.Code)
		if e.Release != nil {
			line = e.Release.Namespace + " " + line
		}
		got = append(got, line)
	}

	slices.Sort(got)
	slices.Sort(lines)
	if !slices.Equal(got, lines) {
		t.Errorf("got  %q\nwant %q\nerrors: %+v", got, lines, r.Errors)
	}
}

// before calls do ahead of each request that fits, with how many have so far. The test fails if none ever does.
func before(
	t *testing.T, server *fixture.Server,
	fits func(*http.Request) bool, do func(w http.ResponseWriter, count int) (answered bool),
) {
	counts := make(chan int, 1)
	counts <- 0
	server.Before = func(w http.ResponseWriter, r *http.Request) bool {
		if !fits(r) {
			return false
		}

		count := <-counts + 1
		defer func() { counts <- count }()
		return do(w, count)
	}
	t.Cleanup(func() {
		if <-counts == 0 {
			t.Error("the scan never sent the request that this test waits for")
		}
	})
}

// refuse answers each request that fits with a status that is not tried again.
func refuse(t *testing.T, server *fixture.Server, status int, fits func(*http.Request) bool) {
	before(t, server, fits, func(w http.ResponseWriter, _ int) bool {
		http.Error(w, "refused", status)
		return true
	})
}

// asksFor returns a test of whether the path of a request has a suffix.
func asksFor(suffix string) func(*http.Request) bool {
	return func(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, suffix) }
}

func isMetadataList(r *http.Request) bool {
	return strings.Contains(r.Header.Get("Accept"), "PartialObjectMetadataList")
}

// fetchesConfigMaps reports whether a request lists Helm's ConfigMaps. Each pass does so once for each namespace or for all.
func fetchesConfigMaps(r *http.Request) bool {
	return asksFor("/configmaps")(r) && strings.Contains(r.URL.RawQuery, "managed-by")
}

// listsRecords reports whether a request lists the metadata of the records in Secrets.
func listsRecords(r *http.Request) bool {
	return asksFor("/secrets")(r) && isMetadataList(r) && r.URL.Query().Has("labelSelector")
}

// beforeSecondLook calls do ahead of each list of the records but the first, in a scan of all namespaces. count is from 1.
func beforeSecondLook(t *testing.T, server *fixture.Server, do func(count int)) {
	before(t, server, listsRecords, func(_ http.ResponseWriter, count int) bool {
		if count > 1 {
			do(count - 1)
		}
		return false
	})
}

// beforeFetch calls do once the records have been read, and before any other ConfigMap is fetched or searched.
func beforeFetch(t *testing.T, server *fixture.Server, do func()) {
	readsConfigMaps := func(r *http.Request) bool {
		return asksFor("/configmaps")(r) && !strings.Contains(r.URL.RawQuery, "owner")
	}
	before(t, server, readsConfigMaps, func(_ http.ResponseWriter, count int) bool {
		if count == 1 {
			do()
		}
		return false
	})
}
