package sweep

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/fixture"
)

const account = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: %s}}"

func TestAnUnlistedObjectIsFoundUnderAnyLabels(t *testing.T) {
	inEachScope(t, func(t *testing.T, server *fixture.Server, namespaces ...string) {
		install(t, server, "a", configMap("c", "1"), fmt.Sprintf(account, "declared"))
		for _, document := range []string{configMap("map", "1"), secret("YQ=="), fmt.Sprintf(account, "account")} {
			unlisted := fixture.Live(t, "a", document)
			unlisted.SetLabels(map[string]string{"owner": "helm", "status": "superseded"})
			server.Put(unlisted)
		}
		want(t, scan(t, server, namespaces...), "a unlisted map", "a unlisted s", "a unlisted account")
	})
}

func TestASearchThatFailsIsAnErrorAndOneThatIsForbiddenANote(t *testing.T) {
	for _, plural := range []string{"configmaps", "things", "cronjobs"} {
		for status, lines := range map[int][]string{
			http.StatusBadRequest: {"a incomplete", "error unavailable"},
			http.StatusForbidden:  {"a in-sync"},
		} {
			t.Run(fmt.Sprint(plural, status), func(t *testing.T) {
				server := fixture.NewServer(t)
				install(t, server, "a", configMap("c", "1"), thing("t"))
				refuse(t, server, status, func(r *http.Request) bool {
					return asksFor(plural)(r) && !r.URL.Query().Has("labelSelector")
				})

				r := scan(t, server)
				want(t, r, lines...)
				scope := r.Clusters[0].Scope
				if len(scope.Notes) != 1 || slices.ContainsFunc(scope.Searched[0].Kinds, func(kind string) bool {
					return strings.HasPrefix(kind, scope.Notes[0].Kinds[0])
				}) {
					t.Errorf("the report does not say where it did not look: %+v", scope)
				}
			})
		}
	}
}

func TestAFailedSearchForAnOrphansRecordIsAnError(t *testing.T) {
	server := fixture.NewServer(t)
	server.Put(fixture.Live(t, "a", configMap("orphan", "1")))
	want(t, scan(t, server, "a"), "a unlisted orphan")

	refuse(t, server, http.StatusBadRequest, func(r *http.Request) bool { return r.URL.Path == "/api/v1/secrets" })
	want(t, scan(t, server, "a"), "error unavailable")
}

func TestABaselineResolvesAnUnlistedObjectOnlyWhereItWasSought(t *testing.T) {
	server := fixture.NewServer(t)
	install(t, server, "a", configMap("c", "1"))
	install(t, server, "b", thing("t"))
	elsewhere := fixture.Live(t, "a", configMap("elsewhere", "1"))
	elsewhere.SetNamespace("other")
	here := fixture.Live(t, "a", configMap("here", "1"))
	ofOtherKind := fixture.Live(t, "a", thing("of-other-kind"))
	server.Put(elsewhere, here, ofOtherKind)
	baseline := scan(t, server)
	server.Delete(here)

	narrow := scan(t, server, "a")
	narrow.ApplyBaseline(baseline)
	got := *narrow.Summary.Baseline
	if got != (report.BaselineCounts{Stale: 2, Resolved: 1}) || narrow.Resolved[0].Resource.Name != "here" {
		t.Errorf("got %+v", got)
	}

	// With release b goes the last object of its kind, and the kind itself.
	server.Delete(ofOtherKind, fixture.Live(t, "b", thing("t")), fixture.Record{Namespace: "b"}.Stored(t))
	whole := scanWith(t, server, func(config *Config) {
		config.AlsoSearch = []report.Resource{{APIVersion: "example.test/v1", Kind: "Thing", Namespace: "a"}}
	})
	whole.ApplyBaseline(baseline)
	if got := *whole.Summary.Baseline; got != (report.BaselineCounts{Unchanged: 1, Resolved: 2}) {
		t.Errorf("got %+v", got)
	}
}

func TestRequestsGrowWithWhatTheNamespacesHold(t *testing.T) {
	server := fixture.NewServer(t)
	var namespaces []string
	for i := range 10 {
		namespaces = append(namespaces, fmt.Sprint("n", i))
		install(t, server, namespaces[i], fmt.Sprintf("{apiVersion: g%d.test/v1, kind: Thing, metadata: {name: t}}", i))
	}

	scan(t, server, namespaces...)
	for _, uri := range server.Requests() {
		var group, namespace int
		if count, _ := fmt.Sscanf(uri, "/apis/g%d.test/v1/namespaces/n%d", &group, &namespace); count == 2 && group != namespace {
			t.Errorf("asked for %s", uri)
		}
	}
}

func TestOneReleasesErrorDoesNotStandForAnothersSearch(t *testing.T) {
	server := fixture.NewServer(t)
	install(t, server, "a", fmt.Sprintf(account, "declared"))
	install(t, server, "b", configMap("c", "1"))
	refuse(t, server, http.StatusBadRequest, func(r *http.Request) bool {
		return strings.Contains(r.URL.Path, "/serviceaccounts")
	})
	want(t, scan(t, server), "a incomplete", "a error unavailable", "b incomplete", "error unavailable")
}

func TestAFailedSearchCountsForAReleaseThatReachesIntoTheNamespace(t *testing.T) {
	const guest = "{apiVersion: v1, kind: ConfigMap, metadata: {name: c, namespace: b}}"
	server := fixture.NewServer(t)
	live := fixture.Live(t, "a", guest)
	live.SetNamespace("b")
	server.Put(fixture.Record{Namespace: "a", Objects: []string{guest}}.Stored(t), live)
	refuse(t, server, http.StatusBadRequest, func(r *http.Request) bool {
		return asksFor("/b/configmaps")(r) && isMetadataList(r)
	})
	want(t, scan(t, server, "a"), "a incomplete", "a error unavailable", "error unavailable")
}
