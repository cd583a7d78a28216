package html

import (
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/fix"
	"github.com/driftscan/driftscan/report/internal/view"
)

// advice is the row of a fix.Advice.
type advice struct {
	Text string `json:"text,omitempty"`
	// Command is not escaped again: it must run as it is, and its quoting leaves no invisible character.
	Command string `json:"command,omitempty"`
	Covers  string `json:"covers,omitempty"`
	// ByHand names each field that the patch leaves alone, and why.
	ByHand   []string `json:"byHand,omitempty"`
	Rollback *advice  `json:"rollback,omitempty"`
}

// fixKey identifies a fix. One subject can have several, such as a release that has failed and is not in git either.
type fixKey struct {
	release                      int
	group, object, text, command string
}

// fixTable holds each fix of each object once.
type fixTable struct {
	advisor *fix.Advisor
	rows    []advice
	index   map[fixKey]*int
}

func newFixTable(r *report.Report) *fixTable {
	return &fixTable{advisor: fix.NewAdvisor(r), index: map[fixKey]*int{}}
}

// indexOf returns the index of a finding's fix, and adds the fix if it is new. It returns nil if there is no advice.
func (t *fixTable) indexOf(f *report.Finding, row finding) *int {
	a := t.advisor.For(f)
	if a.Text == "" && len(a.Unrestored) == 0 && a.Rollback == nil {
		return nil
	}

	key := fixKey{release: row.Of, group: row.Group, object: row.Object, text: a.Text, command: a.Command}
	if t.index[key] == nil {
		t.index[key] = new(len(t.rows))
		t.rows = append(t.rows, newAdvice(a))
	}
	return t.index[key]
}

func newAdvice(a fix.Advice) advice {
	row := advice{Text: escape(a.Text), Command: a.Command, Covers: escape(view.Covers(a.Covers))}
	for _, u := range a.Unrestored {
		row.ByHand = append(row.ByHand, escape(u.Field+": "+u.Reason))
	}
	if a.Rollback != nil {
		row.Rollback = new(newAdvice(*a.Rollback))
	}
	return row
}
