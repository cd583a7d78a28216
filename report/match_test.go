package report_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/scenario"
)

// nights plays scans in a row, each against the saved report of the one before.
type nights struct {
	*testing.T
	last *report.Report
	day  int
}

// scan plays the next night's scan, with findings given as FIELD=VALUE. It fails the test if two share an id.
func (n *nights) scan(findings ...string) *report.Report {
	r := scenario.Scan("prod", "app")
	r.StartedAt = r.StartedAt.AddDate(0, 0, n.day)
	for _, finding := range findings {
		at := strings.LastIndex(finding, "=")
		f := scenario.Edit(r.Releases[0], report.High, finding[:at])
		f.Actual = fmt.Appendf(nil, "%q", finding[at+1:])
		r.Findings = append(r.Findings, f)
	}
	r.ApplyBaseline(n.last)

	ids := map[string]bool{}
	for _, f := range slices.Concat(r.Findings, r.Resolved) {
		if ids[f.ID] {
			n.Errorf("day %d: the id of %s is not its own", n.day, f.Field)
		}
		ids[f.ID] = true
	}

	n.last = read(n.T, render(n.T, asJSON, r))
	n.day++
	return r
}

// want fails the test unless a report has these counts against its baseline.
func (n *nights) want(r *report.Report, counts report.BaselineCounts) {
	n.Helper()
	if got := *r.Summary.Baseline; got != counts {
		n.Errorf("day %d: got %+v, want %+v", n.day-1, got, counts)
	}
}

func TestAFindingThatMovesInAListKeepsItsIDAndAge(t *testing.T) {
	for _, list := range [][3]string{
		{"rules[1]", "rules[2]", "rules[3]"},
		{"env[name=A]", "env[name=A,#2]", "env[name=A,#3]"},
	} {
		n := &nights{T: t}
		first := n.scan(list[0] + "=old").Findings[0]

		second := n.scan(list[0]+"=newcomer", list[1]+"=old")
		n.want(second, report.BaselineCounts{New: 1, Unchanged: 1})
		at := func(r *report.Report, field string) report.Finding {
			return r.Findings[slices.IndexFunc(r.Findings, func(f report.Finding) bool { return f.Field == field })]
		}
		if moved := at(second, list[1]); moved.ID != first.ID || !moved.FirstSeen.Equal(first.FirstSeen) {
			t.Errorf("got %+v", moved)
		}

		newcomer := at(second, list[0])
		third := n.scan(list[0]+"=edited", list[1]+"=old")
		n.want(third, report.BaselineCounts{Changed: 1, Unchanged: 1})
		fourth := n.scan(list[0]+"=third", list[1]+"=edited", list[2]+"=old")
		n.want(fourth, report.BaselineCounts{New: 1, Unchanged: 2})
		if at(third, list[0]).ID != newcomer.ID || at(fourth, list[1]).ID != newcomer.ID {
			t.Error("the newcomer's id is not stable")
		}

		last := n.scan(list[0] + "=old")
		n.want(last, report.BaselineCounts{Unchanged: 1, Resolved: 2})
		if last.Findings[0].ID != first.ID {
			t.Errorf("got %+v", last.Findings[0])
		}
	}
}

func TestTheSameValueUnderAnotherKeyIsAnotherFinding(t *testing.T) {
	for before, after := range map[string]string{"data.a": "data.b", `data["[1]"]`: `data["[2]"]`} {
		n := &nights{T: t}
		n.scan(before + "=same")
		n.want(n.scan(after+"=same"), report.BaselineCounts{New: 1, Resolved: 1})
	}
}

func TestFoldingResolvesNothing(t *testing.T) {
	n := &nights{T: t}
	keys := []string{"data.a=1", `data["b.conf"]=1`}
	n.scan(append(keys, "database=1")...)

	n.want(n.scan("data=all"), report.BaselineCounts{New: 1, Stale: 2, Resolved: 1})
	n.want(n.scan("data=all"), report.BaselineCounts{Unchanged: 1, Stale: 2})
	merged, err := report.Merge(n.last)
	if err != nil || merged.Summary.Baseline.Stale != 2 {
		t.Errorf("a merge gives %+v, %v", merged.Summary.Baseline, err)
	}

	unfolded := n.scan(keys...)
	n.want(unfolded, report.BaselineCounts{Unchanged: 2})
	if !unfolded.Findings[0].FirstSeen.Equal(scenario.Night) {
		t.Errorf("first seen %s", unfolded.Findings[0].FirstSeen)
	}
}

func TestAListsOrderAndItsItemAreResolvedApart(t *testing.T) {
	for _, left := range []string{"initContainers=reordered", "initContainers[name=a].image=edited"} {
		n := &nights{T: t}
		n.scan("initContainers=reordered", "initContainers[name=a].image=edited")
		n.want(n.scan(left), report.BaselineCounts{Unchanged: 1, Resolved: 1})
	}
}

func TestTheSameEditToAnotherItemIsNewUnlessTheListShifted(t *testing.T) {
	n := &nights{T: t}
	n.scan("ingress[0].ports[0].port=22")
	n.want(n.scan("ingress[1].ports[0].port=22"), report.BaselineCounts{New: 1, Resolved: 1})
	n.want(n.scan("ingress[0]=newcomer", "ingress[2].ports[0].port=22"), report.BaselineCounts{New: 1, Unchanged: 1})
}

func TestAFindingThatMovedAndIsNowAcceptedIsNotResolved(t *testing.T) {
	baseline := (&nights{T: t}).scan("rules[2]=wide", "subjects[0]=visitor")

	r := scenario.Scan("prod", "app")
	r.Rules.Accepted = []string{scenario.Edit(r.Releases[0], report.High, "rules[3]").ID}
	r.ApplyBaseline(baseline)
	if len(r.Resolved) != 1 || r.Resolved[0].Field != "subjects[0]" {
		t.Errorf("resolved: %+v", r.Resolved)
	}
}
