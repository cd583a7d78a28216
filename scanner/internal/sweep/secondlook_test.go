package sweep

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/driftscan/driftscan/scanner/internal/fixture"
)

// inEachScope runs a test for a scan of all namespaces, which reads from the cache, and for one of namespaces a and b.
func inEachScope(t *testing.T, test func(t *testing.T, server *fixture.Server, namespaces ...string)) {
	t.Run("all", func(t *testing.T) { test(t, fixture.NewServer(t)) })
	t.Run("some", func(t *testing.T) { test(t, fixture.NewServer(t), "a", "b") })
}

func TestAnUpgradeDuringTheScanIsNoDrift(t *testing.T) {
	inEachScope(t, func(t *testing.T, server *fixture.Server, namespaces ...string) {
		install(t, server, "a", configMap("c", "1"), configMap("goes", "1"))
		before(t, server, fetchesConfigMaps, func(_ http.ResponseWriter, count int) bool {
			if count == 1 {
				upgrade(t, server, 2, configMap("c", "2"), configMap("comes", "1"))
				server.Delete(fixture.Live(t, "a", configMap("goes", "1")))
				install(t, server, "b", configMap("c", "1"))
			}
			return false
		})
		want(t, scan(t, server, namespaces...), "a in-sync", "b in-sync")
	})
}

func TestAnUpgradeLosesNoUnlistedObject(t *testing.T) {
	server := fixture.NewServer(t)
	install(t, server, "a", configMap("c", "1"), configMap("left-behind", "1"))
	install(t, server, "b", thing("t"))
	// Only release b has this kind, and the second pass does not read b.
	server.Put(fixture.Live(t, "a", thing("unlisted")), fixture.Live(t, "a", configMap("removed", "1")))
	before(t, server, isSecondLook, func(_ http.ResponseWriter, count int) bool {
		if count == 1 {
			upgrade(t, server, 2, configMap("c", "1"))
			server.Delete(fixture.Live(t, "a", configMap("removed", "1")))
		}
		return false
	})
	want(t, scan(t, server), "a unlisted unlisted", "a unlisted left-behind", "b in-sync")
}

func TestAReleaseThatKeepsChangingIsAnErrorUnlessItWasClean(t *testing.T) {
	for name, c := range map[string]struct {
		live string
		want []string
	}{
		"an unlisted object": {configMap("unlisted", "1"), []string{"a incomplete", "a error release-changing"}},
		"a changed field":    {configMap("c", "edited"), []string{"a incomplete", "a error release-changing"}},
		"clean":              {configMap("c", "1"), []string{"a in-sync"}},
	} {
		t.Run(name, func(t *testing.T) {
			server := fixture.NewServer(t)
			install(t, server, "a", configMap("c", "1"))
			server.Put(fixture.Live(t, "a", c.live))
			before(t, server, listsSecretsFromStorage, func(_ http.ResponseWriter, count int) bool {
				upgrade(t, server, count+1, configMap("c", "1"))
				server.Put(fixture.Live(t, "a", c.live))
				return false
			})
			want(t, scan(t, server), c.want...)
		})
	}
}

func TestOthersChangesDoNotCountAgainstARelease(t *testing.T) {
	server := fixture.NewServer(t)
	var drift []string
	for i := range 2 * maxReadings {
		namespace := fmt.Sprint("n", i)
		install(t, server, namespace, configMap("c", "1"))
		server.Put(fixture.Live(t, namespace, configMap("c", "edited")))
		drift = append(drift, namespace+" changed c")
	}

	before(t, server, isSecondLook, func(_ http.ResponseWriter, count int) bool {
		// Each is upgraded once or twice, the first just late enough to be read a third time.
		for _, namespace := range []string{fmt.Sprint("n", count-1), fmt.Sprint("n", count)} {
			server.Put(fixture.Record{Namespace: namespace, Revision: count + 1, Objects: []string{configMap("c", "1")}}.Stored(t))
		}
		return false
	})
	want(t, scan(t, server), drift...)
}

func TestAKindThatGoesWithItsReleaseDuringTheScanIsNoError(t *testing.T) {
	server := fixture.NewServer(t)
	install(t, server, "a", thing("t"))
	server.Put(fixture.Live(t, "a", thing("unlisted")))
	var isUninstalled atomic.Bool
	server.Before = func(w http.ResponseWriter, r *http.Request) bool {
		switch {
		case isSecondLook(r) && !isUninstalled.Load():
			server.Delete(fixture.Record{Namespace: "a"}.Stored(t), fixture.Live(t, "a", thing("t")), fixture.Live(t, "a", thing("unlisted")))
			isUninstalled.Store(true)
		case isUninstalled.Load() && r.URL.Path == "/apis":
			_, _ = w.Write([]byte(`{"kind": "APIGroupList", "groups": []}`))
			return true
		case isUninstalled.Load() && strings.HasPrefix(r.URL.Path, "/apis/example.test"):
			http.NotFound(w, r)
			return true
		}
		return false
	}
	want(t, scan(t, server))
}

func TestAReleaseThatComesAndGoesDuringTheScanIsNoDrift(t *testing.T) {
	server := fixture.NewServer(t)
	install(t, server, "a", configMap("c", "1"))

	// The search sees the object of a release whose record no list shows.
	shortLived := fixture.Live(t, "b", configMap("c", "1"))
	server.Put(shortLived)
	before(t, server, isSecondLook, func(http.ResponseWriter, int) bool {
		server.Delete(shortLived)
		return false
	})
	want(t, scan(t, server), "a in-sync")
}
