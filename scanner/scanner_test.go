package scanner_test

import (
	"strings"
	"testing"

	"github.com/driftscan/driftscan/report"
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
		r, err := scanner.Scan(t.Context(), scanner.Options{Clusters: []scanner.Cluster{{Name: "prod", Config: server.Config}}, Baseline: last})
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
