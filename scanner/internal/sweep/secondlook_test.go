package sweep

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/driftscan/driftscan/scanner/internal/fixture"
)

// inEachScope runs a test for a scan of all namespaces, and for one of namespaces a and b.
func inEachScope(t *testing.T, test func(t *testing.T, server *fixture.Server, namespaces ...string)) {
	t.Run("all", func(t *testing.T) { test(t, fixture.NewServer(t)) })
	t.Run("some", func(t *testing.T) { test(t, fixture.NewServer(t), "a", "b") })
}

func TestAnUpgradeDuringTheScanIsNoDrift(t *testing.T) {
	inEachScope(t, func(t *testing.T, server *fixture.Server, namespaces ...string) {
		install(t, server, "a", configMap("c", "1"), configMap("goes", "1"))
		beforeFetch(t, server, func() {
			upgrade(t, server, 2, configMap("c", "2"), configMap("comes", "1"))
			server.Delete(fixture.Live(t, "a", configMap("goes", "1")))
			install(t, server, "b", configMap("c", "1"))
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
	beforeSecondLook(t, server, func(count int) {
		if count == 1 {
			upgrade(t, server, 2, configMap("c", "1"))
			server.Delete(fixture.Live(t, "a", configMap("removed", "1")))
		}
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
			before(t, server, listsRecords, func(_ http.ResponseWriter, count int) bool {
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

	beforeSecondLook(t, server, func(count int) {
		// Each is upgraded once or twice, the first just late enough to be read a third time.
		for _, namespace := range []string{fmt.Sprint("n", count-1), fmt.Sprint("n", count)} {
			server.Put(fixture.Record{Namespace: namespace, Revision: count + 1, Objects: []string{configMap("c", "1")}}.Stored(t))
		}
	})
	want(t, scan(t, server), drift...)
}

func TestAKindThatGoesWithItsReleaseDuringTheScanIsNoError(t *testing.T) {
	server := fixture.NewServer(t)
	install(t, server, "a", thing("t"))
	server.Put(fixture.Live(t, "a", thing("unlisted")))
	var isUninstalled atomic.Bool
	var lists atomic.Int32
	server.Before = func(w http.ResponseWriter, r *http.Request) bool {
		switch {
		case listsRecords(r) && lists.Add(1) == 2:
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
	beforeSecondLook(t, server, func(int) { server.Delete(shortLived) })
	want(t, scan(t, server), "a in-sync")
}

var lastYear = time.Now().AddDate(-1, 0, 0)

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

func TestHelmAtWorkDuringTheScanIsNoDrift(t *testing.T) {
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
			install(t, server, "a", configMap("c", "1"), configMap("edited", "1"))
			server.Put(oldEdit)

			beforeFetch(t, server, func() { c.operation(server) })
			want(t, scan(t, server), c.want...)
		})
	}
}

func TestAnUpgradeThatUndoesDriftAndFailsDuringTheScanIsSeen(t *testing.T) {
	server := fixture.NewServer(t)
	install(t, server, "a", configMap("c", "1"))
	server.Put(writtenBy("kubectl-edit", lastYear, fixture.Live(t, "a", configMap("c", "edited"))))

	beforeFetch(t, server, func() {
		server.Install(t, fixture.Record{Namespace: "a", Revision: 2, Status: "failed", Objects: []string{configMap("c", "1")}})
	})
	want(t, scan(t, server), "a release")
}

func TestAnUnknownApplierOnASlowClockIsNoDrift(t *testing.T) {
	server := fixture.NewServer(t)
	install(t, server, "a", configMap("c", "1"))

	beforeFetch(t, server, func() {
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
		beforeFetch(t, server, func() {
			server.Put(record(1, "superseded", "1").Stored(t), record(2, "deployed", "2").Stored(t))
			server.Put(writtenBy("deployer", lastYear, fixture.Live(t, "a", configMap("c", "2"))))
		})
		want(t, scan(t, server), "a in-sync")
	})

	t.Run("an upgrade that undoes drift and fails", func(t *testing.T) {
		server := fixture.NewServer(t)
		server.Install(t, record(1, "deployed", "1"))
		server.Put(writtenBy("kubectl-edit", lastYear, fixture.Live(t, "a", configMap("c", "edited"))))
		beforeFetch(t, server, func() { server.Install(t, record(2, "failed", "1")) })
		want(t, scan(t, server), "a release")
	})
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
			beforeSecondLook(t, server, func(count int) {
				if count == 1 {
					upgrade(t, server, 2, c.objects...)
				}
			})

			r := scan(t, server)
			want(t, r, "a in-sync")
			if skipped := r.Releases[0].Coverage.Skipped; len(skipped) != c.skipped {
				t.Errorf("got %+v, want %d skipped", skipped, c.skipped)
			}
		})
	}
}

func TestWithoutTheSecondLookNothingIsInSync(t *testing.T) {
	server := fixture.NewServer(t)
	install(t, server, "a", secret("YQ=="))
	before(t, server, listsRecords, func(w http.ResponseWriter, count int) bool {
		if count > 1 {
			http.Error(w, "refused", http.StatusBadRequest)
		}
		return count > 1
	})
	want(t, scan(t, server), "a incomplete", "a error unavailable", "error unavailable")
}

func TestEveryListIsPagedAndCurrent(t *testing.T) {
	server := fixture.NewServer(t)
	for i := range 10 {
		install(t, server, fmt.Sprint("n", i), secret("YQ=="))
	}
	scan(t, server)

	for _, uri := range server.Requests() {
		isDiscovery := strings.HasPrefix(uri, "/apis") && strings.Count(uri, "/") <= 3
		if (!isDiscovery && !strings.Contains(uri, "limit=")) || strings.Contains(uri, "resourceVersion") {
			t.Errorf("asked for %s", uri)
		}
	}
}
