package scanner_test

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/rules"
	"github.com/driftscan/driftscan/scanner"
	"github.com/driftscan/driftscan/scanner/internal/fixture"
)

func TestAScanOfNoClusterIsAnError(t *testing.T) {
	if r, err := scanner.Scan(t.Context(), scanner.Options{}); err == nil || !strings.Contains(err.Error(), "no cluster") {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestTheKindOfABaselinesUnlistedObjectIsSearchedAgain(t *testing.T) {
	const thing = "{apiVersion: example.test/v1, kind: Thing, metadata: {name: t}}"
	server := fixture.NewServer(t)
	server.Install(t, fixture.Record{Namespace: "a", Objects: []string{thing}})
	server.Put(fixture.Live(t, "b", thing))

	var last *report.Report
	night := func(want report.BaselineCounts) {
		t.Helper()
		r, err := scanner.Scan(t.Context(), scanner.Options{
			Clusters: []scanner.Cluster{{Name: "prod", Config: server.Config}},
			Baseline: last,
		})
		if err != nil {
			t.Fatal(err)
		}

		r.ApplyBaseline(last)
		if *r.Summary.Baseline != want {
			t.Errorf("got %+v, want %+v", *r.Summary.Baseline, want)
		}
		last = r
	}
	night(report.BaselineCounts{New: 1})

	server.Delete(fixture.Record{Namespace: "a"}.Stored(t), fixture.Live(t, "a", thing))
	night(report.BaselineCounts{Unchanged: 1})

	server.Delete(fixture.Live(t, "b", thing))
	night(report.BaselineCounts{Resolved: 1})
}

func TestANarrowerDumpResolvesNothingOutsideIt(t *testing.T) {
	const settings = "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {key: %s}}"
	scan := func(baseline *report.Report, namespaces ...string) *report.Report {
		var dump bytes.Buffer
		for _, namespace := range namespaces {
			record := fixture.Record{Namespace: namespace, Objects: []string{fmt.Sprintf(settings, "declared")}}
			dump.Write(fixture.Encode(t, record.Stored(t).Object))
			dump.Write(fixture.Encode(t, fixture.Live(t, namespace, fmt.Sprintf(settings, "edited")).Object))
		}

		r, err := scanner.Scan(t.Context(), scanner.Options{Clusters: []scanner.Cluster{{Stream: &dump}}, Baseline: baseline})
		if err != nil {
			t.Fatal(err)
		}
		r.ApplyBaseline(baseline)
		return r
	}
	if got := *scan(scan(nil, "a", "b"), "a").Summary.Baseline; got != (report.BaselineCounts{Unchanged: 1, Stale: 1}) {
		t.Errorf("got %+v", got)
	}
}

func TestARuleThatAcceptsAFoldedFindingDoesNotResolveIt(t *testing.T) {
	const settings = "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {%s}}"
	var keys []string
	for i := range 101 {
		keys = append(keys, fmt.Sprintf("key%d: added", i))
	}

	server := fixture.NewServer(t)
	server.Install(t, fixture.Record{Namespace: "a", Objects: []string{fmt.Sprintf(settings, "")}})
	server.Put(fixture.Live(t, "a", fmt.Sprintf(settings, strings.Join(keys, ", "))))

	var last *report.Report
	for _, text := range []string{"", "ignore: {kind: ConfigMap, reason: meant}"} {
		set, err := rules.Parse("site.yaml", []byte(text))
		if err != nil {
			t.Fatal(err)
		}

		r, err := scanner.Scan(t.Context(), scanner.Options{
			Clusters: []scanner.Cluster{{Name: "prod", Config: server.Config}},
			Rules:    set,
		})
		if err != nil {
			t.Fatal(err)
		}

		r.ApplyBaseline(last)
		if len(r.Resolved) > 0 || (last == nil) != (len(r.Findings) == 1) {
			t.Errorf("under the rules %q: %+v", text, r.Summary)
		}
		last = r
	}
}

func TestAnOperationIsTimedByTheServersClock(t *testing.T) {
	const behind = 2 * time.Hour
	server := fixture.NewServer(t)
	server.Before = func(w http.ResponseWriter, _ *http.Request) bool {
		w.Header().Set("Date", time.Now().Add(-behind).UTC().Format(http.TimeFormat))
		return false
	}
	server.Install(t, fixture.Record{Namespace: "recent", Status: "pending-install", Age: behind + time.Minute})
	server.Install(t, fixture.Record{Namespace: "stuck", Status: "pending-install", Age: behind + time.Hour})

	r, err := scanner.Scan(t.Context(), scanner.Options{Clusters: []scanner.Cluster{{Name: "prod", Config: server.Config}}})
	if err != nil {
		t.Fatal(err)
	}
	if len(r.Findings) != 2 || r.Findings[0].Check != "release-in-progress" || r.Findings[1].Check != "release-unsettled" {
		t.Errorf("got %+v", r.Findings)
	}
}

func TestAnAutoscalersReplicasMustStand(t *testing.T) {
	const deployment = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: %d}}"
	const autoscaler = `{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web},
  spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, minReplicas: 2, maxReplicas: 30}}`
	const settings = "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: %s}}"

	record := fixture.Record{Namespace: "a", Objects: []string{"---\n" + fmt.Sprintf(deployment, 2), autoscaler, fmt.Sprintf(settings, "b")}}
	for replicas, want := range map[int]string{2: "", 20: "Deployment web"} {
		dump := bytes.NewBuffer(fixture.Encode(t, record.Stored(t).Object))
		for _, document := range []string{fmt.Sprintf(deployment, replicas), autoscaler, fmt.Sprintf(settings, "edited")} {
			dump.Write(fixture.Encode(t, fixture.Live(t, "a", document).Object))
		}
		r, err := scanner.Scan(t.Context(), scanner.Options{Clusters: []scanner.Cluster{{Stream: dump}}})
		if err != nil || len(r.Findings) != 1 || r.Releases[0].MustStand != want {
			t.Errorf("with %d replicas: %v, %+v", replicas, err, r)
		}
	}
}
