package sweep

import (
	"fmt"
	"net/http"
	"regexp"
	"testing"
	"time"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/fixture"
)

func TestAnUpgradeUnderWayExplainsOnlyItsOwnChanges(t *testing.T) {
	for age, lines := range map[time.Duration][]string{
		time.Minute: {
			"a release (info)",
			"a changed c (info)",
			"a missing goes (info)",
			"a unlisted comes (info)",
			"a changed edited",
		},
		time.Hour: {"a release", "a changed c", "a missing goes", "a unlisted comes", "a changed edited"},
	} {
		server := fixture.NewServer(t)
		server.Put(fixture.Record{Namespace: "a", Age: 24 * time.Hour, Objects: []string{
			configMap("c", "1"), configMap("goes", "1"), configMap("edited", "1"),
		}}.Stored(t))
		server.Install(t, fixture.Record{Namespace: "a", Revision: 2, Status: "pending-upgrade", Age: age, Objects: []string{
			configMap("c", "2"), configMap("comes", "1"), configMap("edited", "1"),
		}})
		server.Put(fixture.Live(t, "a", configMap("edited", "by hand")))

		r := scan(t, server)
		want(t, r, lines...)
		if age == time.Minute && (len(r.Patches) != 1 || r.Patches[0].Resource.Name != "edited") {
			t.Errorf("got the patches %+v", r.Patches)
		}
	}
}

func TestOfTwoStoragesTheOneUsedLastCounts(t *testing.T) {
	for current, abandoned := range map[string]string{"Secret": "ConfigMap", "ConfigMap": "Secret"} {
		server := fixture.NewServer(t)
		server.Install(t, fixture.Record{Namespace: "a", Kind: current, Age: time.Hour, Objects: []string{configMap("c", "2")}})
		old := fixture.Record{
			Namespace: "a",
			Kind:      abandoned,
			Revision:  7,
			Age:       48 * time.Hour,
			Objects:   []string{configMap("c", "1")},
		}.Stored(t)
		// A restore from a backup has created this record last.
		old.SetCreationTimestamp(fixture.Record{}.Stored(t).GetCreationTimestamp())
		server.Put(old)
		want(t, scan(t, server), "a in-sync")
	}
}

func TestAGeneratedNameIsSkippedAndTheRestCompared(t *testing.T) {
	server := fixture.NewServer(t)
	server.Put(fixture.Record{Namespace: "a", Objects: []string{
		configMap("c", "1"), "{apiVersion: v1, kind: ConfigMap, metadata: {generateName: run-}}",
	}}.Stored(t))
	generated := fixture.Live(t, "a", configMap("run-x7k2p", "1"))
	generated.SetGenerateName("run-")
	server.Put(generated, fixture.Live(t, "a", configMap("c", "edited")))

	r := scan(t, server)
	want(t, r, "a changed c")
	notes := r.Clusters[0].Scope.Notes
	if len(notes) != 1 || notes[0].Topic != report.TopicGeneratedNames || r.Summary.Resources != 2 {
		t.Errorf("got %d objects and the notes %+v", r.Summary.Resources, notes)
	}
}

func TestOnlyTheAPIServersOwn404MeansMissing(t *testing.T) {
	for _, unrouted := range []string{"^/apis/example.test", "^/apis(/example.test|$)", "/things/t$"} {
		t.Run(unrouted, func(t *testing.T) {
			server := fixture.NewServer(t)
			install(t, server, "a", thing("t"))
			// Without its label, the object is asked for by name.
			unlabelled := fixture.Live(t, "a", thing("t"))
			unlabelled.SetLabels(nil)
			server.Put(unlabelled)
			isUnrouted := regexp.MustCompile(unrouted).MatchString
			refuse(t, server, http.StatusNotFound, func(r *http.Request) bool { return isUnrouted(r.URL.Path) })

			lines := []string{"a incomplete", "a error unavailable"}
			// Without the list of groups, it is not known either whether the kinds of some attached objects exist.
			if isUnrouted("/apis") {
				lines = append(lines, "error unavailable")
			}
			want(t, scanOnFakeClock(t, server), lines...)
		})
	}

	server := fixture.NewServer(t)
	server.Put(fixture.Record{Namespace: "a", Objects: []string{thing("t")}}.Stored(t))
	want(t, scan(t, server), "a missing t")
}

func TestALookUpThatFailsIsAnErrorAndOneThatIsForbiddenANote(t *testing.T) {
	const role = "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: o, labels: {tier: t%s}}}"
	const deployment = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: o}, spec: {replicas: %s}}"
	for plural, c := range map[string]struct {
		document string
		topic    report.Topic
		// ofSearch is the error of the search for attached objects, where that needs the same list.
		ofSearch []string
	}{
		"clusterroles":             {role, report.TopicAggregation, nil},
		"horizontalpodautoscalers": {deployment, report.TopicAutoscalers, []string{"error unavailable"}},
	} {
		for _, status := range []int{http.StatusBadRequest, http.StatusForbidden} {
			t.Run(fmt.Sprint(plural, status), func(t *testing.T) {
				server := fixture.NewServer(t)
				install(t, server, "a", fmt.Sprintf(c.document, "1"))
				server.Put(fixture.Live(t, "a", fmt.Sprintf(c.document, "2")))
				refuse(t, server, status, func(r *http.Request) bool { return asksFor(plural)(r) && !isMetadataList(r) })

				r := scan(t, server, "a")
				if status == http.StatusBadRequest {
					want(t, r, append(c.ofSearch, "a changed o", "a incomplete", "a error unavailable")...)
					return
				}
				want(t, r, "a changed o")
				if notes := r.Clusters[0].Scope.Notes; len(notes) != 1+len(c.ofSearch) || notes[0].Topic != c.topic {
					t.Errorf("got the notes %+v", notes)
				}
			})
		}
	}
}
