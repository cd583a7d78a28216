package readonce_test

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/driftscan/driftscan/scanner/internal/fixture"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
	"github.com/driftscan/driftscan/scanner/preview/internal/readonce"
)

var namespaces = []string{"a", "b", "c", "d", "e", "f"}

func connect(t *testing.T, server *fixture.Server) *source.Live {
	config, _ := server.Config()
	live, err := source.NewLive(config, source.LiveOptions{Concurrency: 4, QPS: 1e6, PageBytes: 8 << 10, Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	return live
}

func put(t *testing.T, server *fixture.Server, namespace, kind, name string, size int) {
	const format = "{apiVersion: v1, kind: %s, metadata: {name: %s, labels: {name: %[2]s}}, data: {key: '%s'}}"
	server.Put(fixture.Live(t, namespace, fmt.Sprintf(format, kind, name, strings.Repeat("x", size))))
}

// read returns all that a source answers to a query.
func read(t *testing.T, from source.Source, resource source.Resource, query source.Query) (answers []string) {
	errList := from.List(t.Context(), resource, query, func(items [][]byte) {
		for _, item := range items {
			answers = append(answers, string(item))
		}
	})
	errMetadata := from.ListMetadata(t.Context(), resource, query, func(items []metav1.ObjectMeta) {
		for _, item := range items {
			answers = append(answers, item.String())
		}
	})
	found, errGet := from.Get(t.Context(), resource, query.Namespace, "n1")
	return append(answers, string(found), fmt.Sprint(errList, errMetadata, errGet))
}

func TestAReaderAnswersAsTheServerDoes(t *testing.T) {
	for seed := range 12 {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
		anywhere := append([]string{"other"}, namespaces...)

		server := fixture.NewServer(t)
		for range 40 {
			put(t, server, pick(anywhere...), pick("ConfigMap", "Secret"), pick("n1", "n2", "n3", "n4"), random.IntN(2000))
		}
		forbidden := pick("nothing", "/api/v1/configmaps", "/api/v1/namespaces/b/")
		server.Before = func(w http.ResponseWriter, r *http.Request) bool {
			// Who may not read a namespace may not read across the cluster either.
			isForbidden := strings.HasPrefix(r.URL.Path, forbidden) || (strings.Contains(forbidden, "/b/") && !strings.Contains(r.URL.Path, "/namespaces/"))
			if isForbidden {
				w.WriteHeader(http.StatusForbidden)
			}
			return isForbidden
		}

		live := connect(t, server)
		cache := readonce.New(t.Context(), live, namespaces[:1+seed%2*5], []int{0, 10 << 10, 1 << 20}[seed%3])
		for range 25 {
			resource := []source.Resource{source.ConfigMaps, source.Secrets}[random.IntN(2)]
			query := source.Query{Namespace: pick(append(anywhere, "")...), Name: pick("", "", "n2"), Selector: pick("", "name!=n3")}
			if got, want := read(t, cache.Reader(), resource, query), read(t, live, resource, query); !slices.Equal(got, want) {
				t.Fatalf("seed %d, %s %+v: got\n%q\nwant\n%q", seed, resource, query, got, want)
			}
		}
	}
}

func TestAReaderThatForgetsSeesChanges(t *testing.T) {
	server := fixture.NewServer(t)
	live := connect(t, server)
	cache := readonce.New(t.Context(), live, namespaces, 1<<20)
	query := source.Query{Namespace: "a"}
	before := read(t, cache.Reader(), source.ConfigMaps, query)
	put(t, server, "a", "ConfigMap", "n1", 1)

	reader := cache.Reader()
	reader.Forget()
	if got := read(t, reader, source.ConfigMaps, query); !slices.Equal(got, read(t, live, source.ConfigMaps, query)) {
		t.Errorf("got %q, which is not what the server has", got)
	}
	if got := read(t, cache.Reader(), source.ConfigMaps, query); !slices.Equal(got, before) {
		t.Errorf("another reader asked again, and got %q", got)
	}
}

func TestAListAcrossALargeClusterIsGivenUp(t *testing.T) {
	server := fixture.NewServer(t)
	const others = 60
	for i := range others {
		put(t, server, "other", "ConfigMap", fmt.Sprint("n", i), 200<<10)
	}
	put(t, server, "z", "ConfigMap", "n1", 1)

	found := 0
	reader := readonce.New(t.Context(), connect(t, server), append([]string{"z"}, namespaces...), 1<<20).Reader()
	err := reader.List(t.Context(), source.ConfigMaps, source.Query{Namespace: "z"}, func(items [][]byte) { found += len(items) })
	if requests := server.Requests(); err != nil || found != 1 || len(requests) > others/3 {
		t.Errorf("found %d objects in %d requests, with the error %v", found, len(requests), err)
	}
}
