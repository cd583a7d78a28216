package report_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/scenario"
)

func merge(t *testing.T, reports ...*report.Report) *report.Report {
	t.Helper()
	merged, err := report.Merge(reports...)
	if err != nil {
		t.Fatal(err)
	}
	return merged
}

// shard returns the report of one shard, with one cluster and one finding.
func shard(index, count int, cluster string) *report.Report {
	r := scenario.Scan(cluster, "app")
	r.Shards = []report.Shard{{Index: index, Count: count}}
	r.Findings = []report.Finding{scenario.Edit(r.Releases[0], report.High, "spec.replicas")}
	r.Settle()
	return r
}

func TestMergingOneReportChangesNothing(t *testing.T) {
	for _, r := range []*report.Report{scenario.Clean(), scenario.Nightly(), scenario.Acknowledged()} {
		same(t, "merged", render(t, asJSON, merge(t, r)), render(t, asJSON, r))
	}
}

func TestMergeAddsUpInAnyOrder(t *testing.T) {
	a := shard(0, 2, "eu")
	b := shard(1, 2, "us")
	a.Rules.Unused = []string{"both", "used in b"}
	b.Rules.Unused = []string{"both"}
	a.Summary.Ignored = 1
	b.Summary.Ignored = 2
	b.StartedAt = b.StartedAt.Add(time.Minute)
	b.Rules.Digest = "other"
	r := merge(t, a, b)
	same(t, "reversed", render(t, asJSON, merge(t, b, a)), render(t, asJSON, r))

	want := report.Summary{
		Releases:   2,
		Drifted:    2,
		Resources:  12,
		Findings:   2,
		Ignored:    3,
		BySeverity: report.SeverityCounts{High: 2},
	}
	if r.Summary != want || !r.Complete || r.DurationSeconds != 61.5 || !r.StartedAt.Equal(a.StartedAt) {
		t.Errorf("got %+v, complete %t, %g s from %s", r.Summary, r.Complete, r.DurationSeconds, r.StartedAt)
	}
	if !slices.Equal(r.Rules.Unused, []string{"both"}) || r.Rules.Digest == a.Rules.Digest || r.Rules.Digest == b.Rules.Digest {
		t.Errorf("got %+v", r.Rules)
	}
}

func TestALostShardIsAnErrorUntilItIsMergedIn(t *testing.T) {
	r := merge(t, shard(0, 3, "eu"), scenario.EmptyShard())
	if r.Complete || len(r.Errors) != 1 || r.Errors[0].Code != report.CodeShardMissing ||
		!strings.Contains(r.Errors[0].Message, "1/3") {
		t.Errorf("complete %t, with %+v", r.Complete, r.Errors)
	}

	r = merge(t, r, shard(1, 3, "us"))
	if !r.Complete {
		t.Errorf("still %+v", r.Errors)
	}
}

func TestMergeRefusesWhatWouldCountTwice(t *testing.T) {
	narrowed := scenario.Clean()
	narrowed.Clusters[0].Scope.Namespaces = []string{"shop"}
	for want, reports := range map[string][]*report.Report{
		"no report":                  nil,
		"given twice":                {shard(0, 2, "eu"), shard(0, 2, "us")},
		"shards of 2 and of 3":       {shard(0, 2, "eu"), shard(1, 3, "us")},
		"over the same scope":        {scenario.Clean(), scenario.Clean()},
		"shop/app of cluster \"prod": {scenario.Clean(), narrowed},
	} {
		if _, err := report.Merge(reports...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestShardsMayEachBeHeldAgainstTheWholeBaseline(t *testing.T) {
	baseline := merge(t, shard(0, 3, "same"), shard(1, 3, "fixed"), shard(2, 3, "lost"))
	tonight := func() []*report.Report {
		fixed := shard(1, 3, "fixed")
		fixed.Findings = nil
		return []*report.Report{shard(0, 3, "same"), fixed}
	}

	whole := merge(t, tonight()...)
	whole.ApplyBaseline(baseline)
	if got, want := *whole.Summary.Baseline, (report.BaselineCounts{Unchanged: 1, Resolved: 1, Stale: 1}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}

	shards := tonight()
	for _, r := range shards {
		r.ApplyBaseline(baseline)
	}
	same(t, "baseline first", render(t, asJSON, merge(t, shards...)), render(t, asJSON, whole))
}
