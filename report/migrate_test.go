package report_test

import (
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/driftscan/driftscan/report"
)

// The stored scans of the demo cluster, by the first release and by the second.
const (
	firstRelease  = "../testdata/released/e259dc1/report.json"
	secondRelease = "../testdata/released/bdd5316/report.json"
)

// stored reads a stored report as it would be had its release written it after some changes.
func stored(t *testing.T, path string, changes ...func(*report.Report)) *report.Report {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var r report.Report
	if err := json.Unmarshal(content, &r); err != nil {
		t.Fatal(err)
	}
	for _, change := range changes {
		change(&r)
	}
	return read(t, render(t, asJSON, &r))
}

func TestAMigratedReportIsWrittenBackAsItWas(t *testing.T) {
	var before, after struct{ Clusters, Releases []any }
	content, err := os.ReadFile(firstRelease)
	if err != nil {
		t.Fatal(err)
	}
	written := render(t, asJSON, read(t, string(content)))
	if json.Unmarshal(content, &before) != nil || json.Unmarshal([]byte(written), &after) != nil {
		t.Fatal("a report is no JSON")
	}
	if len(before.Releases) == 0 || !reflect.DeepEqual(after, before) {
		t.Errorf("got %v\nwant %v", after, before)
	}
}

func TestTheFirstReleaseSearchedEverywhereOnlyWithoutAFilter(t *testing.T) {
	withUnlisted := func(r *report.Report) {
		f := r.Findings[0]
		f.Type, f.Field, f.Path = report.TypeUnlisted, "", ""
		f.Resource = &report.Resource{APIVersion: "example.test/v1", Kind: "Widget", Namespace: f.Release.Namespace, Name: "left"}
		f.ID = f.Identity()
		r.Findings = append(r.Findings, f)
	}
	filtered := func(r *report.Report) { r.Clusters[0].Scope.Namespaces = []string{r.Findings[0].Release.Namespace} }

	for name, c := range map[string]struct {
		now          *report.Report
		wantResolved int
	}{
		"no filter":           {stored(t, firstRelease), 1},
		"a filter":            {stored(t, firstRelease, filtered), 0},
		"a recorded search":   {stored(t, secondRelease), 0},
		"a search of nothing": {stored(t, firstRelease, func(r *report.Report) { r.Clusters[0].Scope.Searched = []report.Search{} }), 0},
	} {
		c.now.ApplyBaseline(stored(t, firstRelease, withUnlisted))
		if got := len(c.now.Resolved); got != c.wantResolved {
			t.Errorf("%s: %d findings are resolved, want %d", name, got, c.wantResolved)
		}
	}
}

func TestTheFirstReleasesRevisionsGiveEventsAndNoRewrite(t *testing.T) {
	upgraded := func(r *report.Report) {
		r.Releases[0].Revision++
		r.Releases[0].ComparedRevision++
		r.Releases[0].DeployedAt = r.Releases[0].DeployedAt.Add(time.Hour)
	}
	installedAgain := func(r *report.Report) {
		r.Releases[0].Revision, r.Releases[0].ComparedRevision = 1, 1
		r.Releases[0].DeployedAt = r.Releases[0].DeployedAt.Add(time.Hour)
	}
	atFirstRevision := func(r *report.Report) { r.Releases[0].Revision, r.Releases[0].ComparedRevision = 1, 1 }
	carriedForward := func(r *report.Report) { r.Unscanned, r.Releases = r.Releases, nil }

	for name, c := range map[string]struct {
		before, now *report.Report
		want        []report.EventType
	}{
		"both of the first":     {stored(t, firstRelease), stored(t, firstRelease), nil},
		"as the baseline":       {stored(t, firstRelease), stored(t, secondRelease), nil},
		"carried in a baseline": {stored(t, firstRelease, carriedForward), stored(t, secondRelease), nil},
		"against a later one":   {stored(t, secondRelease), stored(t, firstRelease), nil},
		"upgraded":              {stored(t, firstRelease), stored(t, firstRelease, upgraded), []report.EventType{report.Upgraded}},
		"installed again": {
			stored(t, firstRelease, atFirstRevision), stored(t, firstRelease, installedAgain),
			[]report.EventType{report.Uninstalled, report.Installed},
		},
	} {
		c.now.ApplyBaseline(c.before)

		var got []report.EventType
		for _, e := range c.now.Events {
			got = append(got, e.Type)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got the events %v, want %v", name, got, c.want)
		}
		if slices.ContainsFunc(c.now.Findings, func(f report.Finding) bool { return f.IsRecordRewritten() }) {
			t.Errorf("%s: a record is called rewritten", name)
		}
	}
}

func TestTheFirstReleaseDoesNotResolveARewrite(t *testing.T) {
	baseline := stored(t, secondRelease, func(r *report.Report) { r.Releases[0].Record.ManifestDigest = "other" })
	baseline.ApplyBaseline(stored(t, secondRelease))

	now := stored(t, firstRelease)
	now.ApplyBaseline(baseline)
	if !slices.ContainsFunc(now.Findings, func(f report.Finding) bool { return f.IsRecordRewritten() && f.Baseline == report.Stale }) {
		t.Errorf("the rewrite is not carried forward: %+v", now.Summary.Baseline)
	}
}
