package html

import (
	"cmp"
	"slices"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/fix"
	"github.com/driftscan/driftscan/report/internal/view"
)

// step is the row of a fix.Step, or of another line below an object.
type step struct {
	// Label is set where it does not follow from the step's place among a finding's fixes.
	Label    string   `json:"label,omitempty"`
	Cautions []string `json:"cautions,omitempty"`
	Text     string   `json:"text"`
	Caveats  []string `json:"caveats,omitempty"`
	// Command is not escaped again: it must run as it is, and its quoting leaves no invisible character.
	Command string `json:"command,omitempty"`
	Covers  string `json:"covers,omitempty"`
}

// fixTable holds each step of each release's plan once.
type fixTable struct {
	advisor *fix.Advisor
	rows    []step
}

// addPlan adds the plan for the findings of one release, and points their rows to its steps.
func (t *fixTable) addPlan(findings []*report.Finding, rowOf map[*report.Finding]*finding) {
	plan := t.advisor.Plan(findings)
	indexOf := map[string]int{}
	for _, planned := range plan.Steps {
		added := step{Text: escape(planned.Text), Command: planned.Command, Covers: escape(covers(planned))}
		for _, caveat := range planned.Caveats {
			added.Caveats = append(added.Caveats, escape(caveat))
		}
		for _, f := range planned.Findings {
			rowOf[f].Fixes = append(rowOf[f].Fixes, len(t.rows))
		}
		indexOf[cmp.Or(planned.Command, planned.Text)] = len(t.rows)
		t.rows = append(t.rows, added)
	}

	for _, f := range findings {
		row, advice := rowOf[f], t.advisor.For(f)
		if left, isLeftOut := plan.Unpatched[f]; isLeftOut {
			row.Unpatched = &step{Label: left.Label, Text: escape(f.Field + ": " + left.Reason)}
			if len(row.Fixes) == 0 && advice.Caution != "" {
				row.Unpatched.Cautions = []string{escape(advice.Caution)}
			}
		} else if rollback := advice.Rollback; rollback != nil {
			// It comes last, as the alternative to the finding's own fix.
			if i, isPlanned := indexOf[cmp.Or(rollback.Command, rollback.Text)]; isPlanned {
				row.Fixes = append(slices.DeleteFunc(row.Fixes, func(other int) bool { return other == i }), i)
			}
		}
		if part, found := advice.PartFor(f.Field); found {
			row.Only = &step{Label: "Fix", Text: "Revert only " + escape(view.Covers(part.Fields)) + ".", Command: part.Command}
		}

		// A step has the cautions of all its findings, since its command also acts on those that a filter hides.
		for _, i := range row.Fixes {
			if caution := escape(advice.Caution); caution != "" && !slices.Contains(t.rows[i].Cautions, caution) {
				t.rows[i].Cautions = append(t.rows[i].Cautions, caution)
			}
		}
	}
}

// covers names what a step fixes, or returns "" if that is a single finding.
func covers(planned fix.Step) string {
	names := planned.Covers
	if len(names) == 0 && len(planned.Findings) > 1 {
		for _, f := range planned.Findings {
			names = append(names, cmp.Or(view.Field(f), view.Subject(f)))
		}
	}
	return view.Covers(names)
}
