package sarif

import (
	"slices"
	"testing"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/scenario"
)

func TestAStaleFindingStaysInItsOwnScope(t *testing.T) {
	ledger := scenario.Release("prod", "bank", "ledger")
	ofRelease := []report.Error{{Code: report.CodeTimeout, Cluster: "prod", Release: new(ledger.Ref())}}
	ofCluster := []report.Error{{Code: report.CodeForbidden, Cluster: "prod"}}
	for name, c := range map[string]struct {
		scope  report.Scope
		errors []report.Error
		kept   bool
	}{
		"another namespace":          {report.Scope{Namespaces: []string{"shop"}}, nil, false},
		"another, with an error":     {report.Scope{Namespaces: []string{"shop"}}, ofCluster, false},
		"an excluded release":        {report.Scope{ExcludeReleases: []string{"ledger"}}, nil, false},
		"not selected":               {report.Scope{Selector: "team=shop"}, nil, false},
		"its namespace":              {report.Scope{Namespaces: []string{"shop", "bank"}}, ofRelease, true},
		"selected":                   {report.Scope{Selector: "team"}, ofRelease, true},
		"perhaps selected, not seen": {report.Scope{Selector: "team"}, ofCluster, true},
	} {
		r := scenario.Clean()
		baseline := scenario.Clean()
		r.Clusters[0].Scope = c.scope
		r.Errors = c.errors
		baseline.Findings = []report.Finding{scenario.Edit(ledger, report.High, "spec.replicas")}
		r.ApplyBaseline(baseline)
		if r.Summary.Baseline.Stale != 1 {
			t.Fatalf("%s: the finding is not stale", name)
		}

		var rules []string
		for _, result := range runs(t, r)[0].Results {
			rules = append(rules, *result.RuleID)
		}
		if slices.Contains(rules, "field-changed/high") != c.kept {
			t.Errorf("%s: the results are %q", name, rules)
		}
	}
}

func TestScansThatDifferOnlyInTheirSelectorsKeepTheirOwnResults(t *testing.T) {
	var parts []*report.Report
	for i, team := range []string{"a", "ab", "c"} {
		r := scenario.Scan("prod", team)
		r.Clusters[0].Scope.Selector = "team=" + team
		for _, field := range []string{"spec.a", "spec.b", "spec.c"}[:i+1] {
			r.Findings = append(r.Findings, scenario.Edit(r.Releases[0], report.High, field))
		}
		parts = append(parts, r)
	}
	merged, err := report.Merge(parts...)
	if err != nil {
		t.Fatal(err)
	}

	got := map[string]int{}
	for _, run := range runs(t, merged) {
		got[*run.AutomationDetails.ID] = len(run.Results)
	}
	for _, part := range parts {
		if id := category(part.Clusters[0]); got[id] != len(part.Findings) {
			t.Errorf("%s has %d results, want %d", id, got[id], len(part.Findings))
		}
	}
}
