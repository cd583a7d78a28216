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
