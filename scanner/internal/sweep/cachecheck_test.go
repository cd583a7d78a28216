package sweep

import (
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftscan/driftscan/scanner/internal/fixture"
	"github.com/driftscan/driftscan/scanner/internal/live"
)

var (
	lastYear = time.Now().AddDate(-1, 0, 0)
	nextYear = time.Now().AddDate(1, 0, 0)
)

// writtenBy gives the key of a ConfigMap or a Secret to a field manager.
func writtenBy(manager string, at time.Time, o *unstructured.Unstructured) *unstructured.Unstructured {
	o.SetManagedFields([]metav1.ManagedFieldsEntry{{
		Manager:    manager,
		Operation:  metav1.ManagedFieldsOperationUpdate,
		APIVersion: "v1",
		Time:       &metav1.Time{Time: at},
		FieldsType: "FieldsV1",
		FieldsV1:   metav1.NewFieldsV1(`{"f:data": {"f:key": {}}}`),
	}})
	return o
}

// installBystanders installs releases that stay in sync, in the namespaces n0, n1 and so on.
func installBystanders(t *testing.T, server *fixture.Server, count int) (states []string) {
	for i := range count {
		install(t, server, fmt.Sprint("n", i), configMap("c", "1"))
		states = append(states, fmt.Sprint("n", i, " in-sync"))
	}
	return states
}

// afterCacheCheck calls do once storage has answered the cache check, and before any ConfigMap is fetched.
func afterCacheCheck(server *fixture.Server, do func()) {
	answered := make(chan struct{})
	var isAsked atomic.Bool
	var once sync.Once
	server.Before = func(w http.ResponseWriter, r *http.Request) bool {
		switch {
		case isCacheCheck(r) && !isAsked.Swap(true):
			server.ServeHTTP(w, r)
			close(answered)
			return true
		case fetchesConfigMaps(r):
			<-answered
			once.Do(do)
		}
		return false
	}
}

func TestAStaleCacheDecidesNothing(t *testing.T) {
	for name, c := range map[string]struct {
		unseen func(*fixture.Server)
		want   []string
	}{
		"an edited Secret": {
			func(s *fixture.Server) { s.Put(fixture.Live(t, "a", secret("Yg=="))) },
			[]string{"a changed s"},
		},
		"a deleted Secret": {
			func(s *fixture.Server) { s.Delete(fixture.Live(t, "a", secret("YQ=="))) },
			[]string{"a missing s"},
		},
		"an upgrade": {
			func(s *fixture.Server) { upgrade(t, s, 2, secret("Yg==")) },
			[]string{"a in-sync"},
		},
		"an unlisted Secret": {
			func(s *fixture.Server) { s.Put(fixture.Live(t, "b", secret("YQ=="))) },
			[]string{"a in-sync", "b unlisted s"},
		},
		"a release with an unlisted object of its own kind": {func(s *fixture.Server) {
			install(t, s, "b", thing("t"))
			s.Put(fixture.Live(t, "b", thing("unlisted")))
		}, []string{"a in-sync", "b unlisted unlisted"}},
	} {
		t.Run(name, func(t *testing.T) {
			server := fixture.NewServer(t)
			install(t, server, "a", secret("YQ=="))
			server.FreezeCache()
			c.unseen(server)
			want(t, scan(t, server), c.want...)
		})
	}
}

func TestWithoutTheCacheCheckNothingFromTheCacheIsInSync(t *testing.T) {
	server := fixture.NewServer(t)
	install(t, server, "a", secret("YQ=="))
	refuse(t, server, http.StatusBadRequest, isCacheCheck)
	want(t, scan(t, server), "a incomplete", "a error unavailable", "error unavailable")
}

func TestAScanOfTheClusterReadsSecretsFromStorageOnceAndPagesEveryList(t *testing.T) {
	server := fixture.NewServer(t)
	for i := range 10 {
		install(t, server, fmt.Sprint("n", i), secret("YQ=="))
	}
	server.Put(writtenBy("kubectl-edit", lastYear, fixture.Live(t, "n0", secret("Yg=="))))
	scan(t, server)

	fromStorage := 0
	for _, uri := range server.Requests() {
		isDiscovery := strings.HasPrefix(uri, "/apis") && strings.Count(uri, "/") <= 3
		if (!isDiscovery && !strings.Contains(uri, "limit=")) || strings.Contains(uri, "resourceVersion=0") {
			t.Errorf("%s is not paged", uri)
		}
		if strings.Contains(uri, "/secrets") && !strings.Contains(uri, "resourceVersion=") {
			fromStorage++
		}
	}
	if fromStorage != 1 {
		t.Errorf("%d lists of Secrets came from storage", fromStorage)
	}
}

func TestTheSecondLookGoesWhereHelmMayHaveWritten(t *testing.T) {
	const inOne, inAll = "/api/v1/namespaces/a/secrets", "/api/v1/secrets"
	edited := func() *unstructured.Unstructured { return fixture.Live(t, "a", configMap("c", "edited")) }

	for name, c := range map[string]struct {
		bystanders int
		live       *unstructured.Unstructured
		want       []string
	}{
		"an old edit":              {20, writtenBy("kubectl-edit", lastYear, edited()), nil},
		"a controller's old write": {20, writtenBy("operator", lastYear, edited()), nil},
		"an edit during the scan":  {20, writtenBy("kubectl-edit", nextYear, edited()), []string{inOne}},
		"an edit with no time":     {20, writtenBy("kubectl-edit", time.Time{}, edited()), []string{inOne}},
		"a write of Helm's":        {20, writtenBy("helm", lastYear, edited()), []string{inOne}},
		"an edit with no author":   {20, edited(), []string{inOne}},
		"an unlisted object":       {20, fixture.Live(t, "a", configMap("unlisted", "1")), []string{inOne}},
		"an object of no release":  {20, fixture.Live(t, "b", configMap("unlisted", "1")), []string{inAll}},
		"one of few releases":      {2, edited(), []string{inAll}},
	} {
		t.Run(name, func(t *testing.T) {
			server := fixture.NewServer(t)
			installBystanders(t, server, c.bystanders)
			install(t, server, "a", configMap("c", "1"))
			server.Put(c.live)

			var looks []string
			server.Before = func(_ http.ResponseWriter, r *http.Request) bool {
				if isSecondLook(r) {
					looks = append(looks, r.URL.Path)
				}
				return false
			}
			if found := scan(t, server).Findings; len(found) != 1 {
				t.Errorf("got %d findings, want 1", len(found))
			}
			if !slices.Equal(looks, c.want) {
				t.Errorf("looked at %q, want %q", looks, c.want)
			}
		})
	}
}

func TestHelmAtWorkAfterTheCacheCheckIsNoDrift(t *testing.T) {
	oldEdit := writtenBy("kubectl-edit", lastYear, fixture.Live(t, "a", configMap("edited", "edited")))

	for name, c := range map[string]struct {
		operation func(*fixture.Server)
		want      []string
	}{
		"an upgrade": {func(s *fixture.Server) {
			upgrade(t, s, 2, configMap("c", "2"), configMap("edited", "1"))
			s.Put(oldEdit)
		}, []string{"a changed edited"}},
		"an uninstall": {func(s *fixture.Server) {
			s.Delete(fixture.Record{Namespace: "a"}.Stored(t), fixture.Live(t, "a", configMap("c", "1")), oldEdit)
		}, nil},
		"an install": {func(s *fixture.Server) {
			install(t, s, "b", configMap("c", "1"))
		}, []string{"a changed edited", "b in-sync"}},
	} {
		t.Run(name, func(t *testing.T) {
			server := fixture.NewServer(t)
			bystanders := installBystanders(t, server, 20)
			install(t, server, "a", configMap("c", "1"), configMap("edited", "1"))
			server.Put(oldEdit)

			server.FreezeCache()
			afterCacheCheck(server, func() { c.operation(server) })
			want(t, scan(t, server), append(bystanders, c.want...)...)
		})
	}
}

func TestAnUpgradeThatUndoesDriftAndFailsAfterTheCacheCheckIsSeen(t *testing.T) {
	server := fixture.NewServer(t)
	bystanders := installBystanders(t, server, 20)
	install(t, server, "a", configMap("c", "1"))
	server.Put(writtenBy("kubectl-edit", lastYear, fixture.Live(t, "a", configMap("c", "edited"))))

	afterCacheCheck(server, func() {
		server.Install(t, fixture.Record{Namespace: "a", Revision: 2, Status: "failed", Objects: []string{configMap("c", "1")}})
	})
	want(t, scan(t, server), append(bystanders, "a release")...)
}

func TestAnUnknownApplierOnASlowClockIsNoDrift(t *testing.T) {
	server := fixture.NewServer(t)
	install(t, server, "a", configMap("c", "1"))

	afterCacheCheck(server, func() {
		upgrade(t, server, 2, configMap("c", "2"))
		server.Put(writtenBy("deployer", lastYear, fixture.Live(t, "a", configMap("c", "2"))))
	})
	want(t, scan(t, server), "a in-sync")
}

func TestARecordInAConfigMapGetsItsSecondLook(t *testing.T) {
	record := func(revision int, status, value string) fixture.Record {
		return fixture.Record{Namespace: "a", Kind: "ConfigMap", Revision: revision, Status: status, Objects: []string{configMap("c", value)}}
	}

	t.Run("an unknown applier on a slow clock", func(t *testing.T) {
		server := fixture.NewServer(t)
		server.Install(t, record(1, "deployed", "1"))
		afterCacheCheck(server, func() {
			server.Put(record(1, "superseded", "1").Stored(t), record(2, "deployed", "2").Stored(t))
			server.Put(writtenBy("deployer", lastYear, fixture.Live(t, "a", configMap("c", "2"))))
		})
		want(t, scan(t, server), "a in-sync")
	})

	t.Run("an upgrade that undoes drift and fails", func(t *testing.T) {
		server := fixture.NewServer(t)
		server.Install(t, record(1, "deployed", "1"))
		server.Put(writtenBy("kubectl-edit", lastYear, fixture.Live(t, "a", configMap("c", "edited"))))
		afterCacheCheck(server, func() { server.Install(t, record(2, "failed", "1")) })
		want(t, scan(t, server), "a release")
	})
}

func TestStorageDecidesWhenTheCacheCannotBeAskedAgain(t *testing.T) {
	server := fixture.NewServer(t)
	install(t, server, "b", configMap("c", "1"))
	server.FreezeCache()
	server.Put(fixture.Record{Namespace: "a", Objects: []string{configMap("c", "1")}}.Stored(t))

	listsCachedRecords := func(r *http.Request) bool {
		return asksFor("/secrets")(r) && isMetadataList(r) && !listsSecretsFromStorage(r)
	}
	before(t, server, listsCachedRecords, func(w http.ResponseWriter, count int) bool {
		if count > 1 {
			http.Error(w, "refused", http.StatusBadRequest)
		}
		return count > 1
	})
	want(t, scan(t, server), "a missing c", "b in-sync")
}

func TestAReleaseSaysIfTheSearchDidNotKnowAllOfIt(t *testing.T) {
	const account = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: app}}"
	pod := func(tier string) string {
		return "{apiVersion: v1, kind: Pod, metadata: {name: p, labels: {tier: " + tier + "}}, spec: {containers: [{name: c}]}}"
	}

	for name, c := range map[string]struct {
		objects []string
		skipped int
	}{
		"another value":  {[]string{configMap("c", "2"), pod("back")}, 0},
		"a new object":   {[]string{configMap("c", "1"), pod("back"), account}, 1},
		"new pod labels": {[]string{configMap("c", "1"), pod("front")}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			server := fixture.NewServer(t)
			install(t, server, "a", configMap("c", "1"), pod("back"))
			server.FreezeCache()
			server.Install(t, fixture.Record{Namespace: "a", Revision: 2, Objects: c.objects})

			r := scan(t, server)
			want(t, r, "a in-sync")
			if skipped := r.Releases[0].Coverage.Skipped; len(skipped) != c.skipped {
				t.Errorf("got %+v, want %d skipped", skipped, c.skipped)
			}
		})
	}
}

func TestTheCacheCheckReadsMorePagesThanMayWait(t *testing.T) {
	server := fixture.NewServer(t)
	install(t, server, "a", secret("YQ=="))
	for i := range 4 * pagesAhead {
		foreign := fixture.Live(t, fmt.Sprint("n", i), secret("YQ=="))
		foreign.SetAnnotations(nil)
		server.Put(foreign)
	}
	server.Put(fixture.Live(t, "z", secret("YQ==")))

	// Each page holds one Secret.
	address, _ := server.Config()
	client, err := live.New(address, live.Options{Concurrency: 1, QPS: 10_000, PageBytes: 1, Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	want(t, run(t, newConfig(client)), "a in-sync", "z unlisted s")
}
