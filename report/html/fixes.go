package html

import (
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/fix"
	"github.com/driftscan/driftscan/report/internal/view"
)

// advice is the row of a fix.Advice.
type advice struct {
	Caution string `json:"caution,omitempty"`
	Text    string `json:"text,omitempty"`
	// Command is not escaped again: it must run as it is, and its quoting leaves no invisible character.
	Command string `json:"command,omitempty"`
	Covers  string `json:"covers,omitempty"`
	// ByHand names each field that the patch cannot restore, and why. NoPatch names those that none should.
	ByHand   []string `json:"byHand,omitempty"`
	NoPatch  []string `json:"noPatch,omitempty"`
	Rollback *advice  `json:"rollback,omitempty"`
}

// fixKey identifies a fix. One subject can have several, such as a release that has failed and is not in git either.
type fixKey struct {
	release       report.ReleaseKey
	subject       view.SubjectKey
	text, command string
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

// addTo gives a finding's row its fix, if there is any advice, and adds that fix to the table if it is new.
func (t *fixTable) addTo(row *finding, f *report.Finding) {
	a := t.advisor.For(f)
	if a.Text == "" && len(a.Unrestored) == 0 && a.Rollback == nil {
		return
	}
	if part, found := a.PartFor(f.Field); found {
		row.Only = &advice{Text: "Revert only " + escape(view.Covers(part.Fields)) + ".", Command: part.Command}
	}

	key := fixKey{release: f.ReleaseKey(), subject: view.SubjectKeyOf(f), text: a.Text, command: a.Command}
	if t.index[key] == nil {
		t.index[key] = new(len(t.rows))
		t.rows = append(t.rows, newAdvice(a))
	}
	row.Fix = t.index[key]
}

func newAdvice(a fix.Advice) advice {
	row := advice{Caution: escape(a.Caution), Text: escape(a.Sentences()), Command: a.Command, Covers: escape(view.Covers(a.Covers))}
	for _, u := range a.Unrestored {
		list := &row.ByHand
		if u.Obstacle.IsOthersWork() {
			list = &row.NoPatch
		}
		*list = append(*list, escape(u.Field+": "+u.Reason))
	}
	if a.Rollback != nil {
		row.Rollback = new(newAdvice(*a.Rollback))
	}
	return row
}
