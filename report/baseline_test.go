package report_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/scenario"
)

// night returns a scan with one finding, some days after the first.
func night(day int) *report.Report {
	r := scenario.Scan("prod", "app")
	r.StartedAt = r.StartedAt.AddDate(0, 0, day)
	r.Findings = []report.Finding{scenario.Edit(r.Releases[0], report.Medium, "spec.replicas")}
	r.Checks = []report.Check{{ID: r.Findings[0].Check}}
	r.Settle()
	return r
}

func TestAFindingThatIsStillThere(t *testing.T) {
	type finding = *report.Finding
	later := func(f finding) { f.ChangedBy.Time = f.ChangedBy.Time.Add(time.Hour) }
	for name, c := range map[string]struct {
		change func(before, now finding)
		want   report.Novelty
	}{
		"same": {func(_, _ finding) {}, report.Unchanged},
		"respelled by jq": {func(a, b finding) {
			a.Actual = []byte(`{"b": "\u003c", "a": 1}`)
			b.Actual = []byte(`{"a":1,"b":"<"}`)
		}, report.Unchanged},
		"another live value":   {func(_, b finding) { b.Actual = []byte("6") }, report.Changed},
		"another declared one": {func(_, b finding) { b.Expected = []byte("3") }, report.Changed},
		"past 53 bits": {func(a, b finding) {
			a.Actual = []byte("9007199254740992")
			b.Actual = []byte("9007199254740993")
		}, report.Changed},
		"past the cut": {func(a, b finding) {
			a.Digest = "1"
			b.Digest = "2"
		}, report.Changed},
		"more severe":   {func(_, b finding) { b.Severity = report.High }, report.Changed},
		"less severe":   {func(_, b finding) { b.Severity = report.Low }, report.Unchanged},
		"written again": {func(_, b finding) { later(b) }, report.Unchanged},
		"masked": {func(a, b finding) {
			a.Redacted = true
			b.Redacted = true
		}, report.Unchanged},
		"masked, written again": {func(a, b finding) {
			a.Redacted = true
			b.Redacted = true
			later(b)
		}, report.Changed},
	} {
		before := night(0)
		now := night(1)
		c.change(&before.Findings[0], &now.Findings[0])
		now.ApplyBaseline(before)
		if got := now.Findings[0]; got.Baseline != c.want || !got.FirstSeen.Equal(before.StartedAt) {
			t.Errorf("%s: %s since %s, want %s since %s", name, got.Baseline, got.FirstSeen, c.want, before.StartedAt)
		}
	}
}

func TestAFindingThatIsGoneIsResolvedOnlyIfItWasChecked(t *testing.T) {
	type scan = *report.Report
	app := new(night(0).Releases[0].Ref())
	web := night(0).Findings[0].Resource
	failed := func(release *report.ReleaseRef, object *report.Resource) func(scan) {
		return func(r scan) { r.Errors = []report.Error{{Cluster: "prod", Release: release, Resource: object}} }
	}
	unseen := func(scope report.Scope) func(scan) {
		return func(r scan) {
			r.Releases = nil
			r.Clusters[0].Scope = scope
		}
	}

	resolved := report.BaselineCounts{Resolved: 1}
	stale := report.BaselineCounts{Stale: 1}
	for name, c := range map[string]struct {
		change func(scan)
		want   report.BaselineCounts
	}{
		"put right":              {func(scan) {}, resolved},
		"uninstalled":            {unseen(report.Scope{}), resolved},
		"another object failed":  {failed(app, &report.Resource{APIVersion: "v1", Kind: "Service", Name: "web"}), resolved},
		"another release failed": {failed(&report.ReleaseRef{Namespace: "shop", Name: "db"}, nil), resolved},
		"its object failed":      {failed(app, web), stale},
		"its release failed":     {failed(app, nil), stale},
		"acknowledged failure": {func(r scan) {
			failed(app, nil)(r)
			r.Errors[0].Acknowledged = &report.Waiver{}
		}, stale},
		"listing failed": {func(r scan) {
			failed(nil, nil)(r)
			r.Releases = nil
		}, stale},
		"aborted":            {func(r scan) { r.Clusters[0].Aborted = true }, stale},
		"another cluster":    {func(r scan) { *r = *scenario.Scan("test", "app") }, stale},
		"another namespace":  {unseen(report.Scope{Namespaces: []string{"bank"}}), stale},
		"release excluded":   {unseen(report.Scope{ExcludeReleases: []string{"app"}}), stale},
		"not selected":       {unseen(report.Scope{Selector: "team=a"}), stale},
		"records unread":     {unseen(report.Scope{Notes: []report.Note{{Topic: report.TopicRecords}}}), stale},
		"accepted by a rule": {func(r scan) { r.Rules.Accepted = []string{night(0).Findings[0].ID} }, report.BaselineCounts{}},
	} {
		now := scenario.Scan("prod", "app")
		c.change(now)
		now.ApplyBaseline(night(0))
		if got := *now.Summary.Baseline; got != c.want || len(now.Checks) != c.want.Stale+c.want.Resolved {
			t.Errorf("%s: got %+v and %d checks, want %+v", name, got, len(now.Checks), c.want)
		}
	}
}

func TestAnUnlistedObjectIsStaleWhileItsKindIsNotSearched(t *testing.T) {
	for kind, wantStale := range map[string]int{"Deployment": 1, "": 1, "Job": 0} {
		before := night(0)
		now := scenario.Scan("prod", "app")
		before.Findings[0].Type = report.TypeUnlisted
		now.Clusters[0].Scope.Searched = []report.Search{{Kinds: []string{"Deployment.apps"}}}
		now.Clusters[0].Scope.Notes = []report.Note{{Topic: report.TopicUnlisted, Kinds: strings.Fields(kind)}}
		now.ApplyBaseline(before)
		if now.Summary.Baseline.Stale != wantStale {
			t.Errorf("with a note on %q: %+v", kind, now.Summary.Baseline)
		}
	}
}

func TestFirstSeenOutlivesAnAbortedScan(t *testing.T) {
	nights := []*report.Report{night(0), night(1), night(2), night(3)}
	for _, aborted := range nights[1:3] {
		aborted.Findings = nil
		aborted.Clusters[0].Aborted = true
	}

	var last *report.Report
	var states []report.Novelty
	for _, r := range nights {
		r.ApplyBaseline(last)
		states = append(states, r.Findings[0].Baseline)
		last = read(t, render(t, asJSON, r))
	}
	if want := []report.Novelty{report.New, report.Stale, report.Stale, report.Unchanged}; !slices.Equal(states, want) {
		t.Errorf("got %v, want %v", states, want)
	}
	if got := last.Findings[0].FirstSeen; !got.Equal(scenario.Night) {
		t.Errorf("first seen %s", got)
	}
}

func TestAnotherBaselineReplacesTheFirst(t *testing.T) {
	r := scenario.Nightly()
	r.ApplyBaseline(scenario.Drifted())
	if got, want := *r.Summary.Baseline, (report.BaselineCounts{Unchanged: 8}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAMaskedReportTakesNoValuesFromAnUnmaskedBaseline(t *testing.T) {
	for _, cluster := range []string{"prod", "other"} {
		before := night(0)
		now := scenario.Scan(cluster, "app")
		before.Unmasked = true
		before.Findings[0].Actual = []byte(`"canary"`)
		before.Findings[0].Diff = "+canary"
		now.ApplyBaseline(before)
		var out strings.Builder
		err := now.WriteJSON(&out)
		if err != nil || strings.Contains(out.String(), "canary") || len(now.Resolved)+len(now.Findings) == 0 {
			t.Errorf("%v: %s", err, out.String())
		}
	}
}

func TestWhatWasNotReadAgainIsNotResolved(t *testing.T) {
	for name, narrow := range map[string]func(before, now *report.Report){
		"a database that was not asked": func(before, now *report.Report) {
			before.Releases[0].Storage = report.StorageSQL
			now.Releases = nil
		},
		"a removal from a hook whose revision is pruned": func(before, now *report.Report) {
			f := &before.Findings[0]
			f.Cause = report.CauseUnknown
			f.Resource.Origin = report.OriginHook
			now.Releases[0].Coverage = &report.Coverage{Skipped: []report.Skipped{
				{Origin: report.OriginHook, Resource: f.Resource, InPart: true},
			}}
		},
	} {
		before := night(0)
		now := night(1)
		now.Findings = nil
		narrow(before, now)

		// The second night has only the stale finding to go by.
		for range 2 {
			now.ApplyBaseline(before)
			if len(now.Resolved) > 0 || len(now.Findings) != 1 {
				t.Errorf("%s: got %+v", name, now.Summary.Baseline)
			}
			before = new(*now)
			now.Findings = nil
		}
	}
}
