package html

import (
	"bytes"
	"encoding/json"
	"strings"
	"time"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/fix"
	"github.com/driftscan/driftscan/report/internal/view"
)

// finding is the row of a finding that is open, ignored or ended, with each part worded for people.
type finding struct {
	Of int `json:"of"`
	// Others holds the further releases of an attached object that acts on several.
	Others []int  `json:"others,omitempty"`
	ID     string `json:"id"`
	// ShortID is set for an open finding, since only those can be given to --finding.
	ShortID  string `json:"shortId,omitempty"`
	Severity string `json:"severity"`
	Check    string `json:"check"`
	Message  string `json:"message"`
	Object   string `json:"object"`
	// Group tells apart the objects of one kind and name in two API groups.
	Group    string `json:"group,omitempty"`
	Template string `json:"template,omitempty"`
	Source   string `json:"source,omitempty"`
	Effects  string `json:"effects,omitempty"`
	Field    string `json:"field,omitempty"`
	Expected string `json:"expected,omitempty"`
	Actual   string `json:"actual,omitempty"`
	// IsDesired says that Expected is from the desired state, and Actual from the release.
	IsDesired  bool     `json:"isDesired,omitempty"`
	Diff       []string `json:"diff,omitempty"`
	Keys       string   `json:"keys,omitempty"`
	Cause      string   `json:"cause,omitempty"`
	Author     string   `json:"author,omitempty"`
	AdmittedBy string   `json:"admittedBy,omitempty"`
	Excuse     string   `json:"excuse,omitempty"`
	// Waiver is the rule that ignores the finding, or that did until it ended.
	Waiver     string `json:"waiver,omitempty"`
	Baseline   string `json:"baseline,omitempty"`
	Novelty    string `json:"novelty,omitempty"`
	Age        string `json:"age,omitempty"`
	FirstSeen  int64  `json:"firstSeen,omitempty"`
	ResolvedAt int64  `json:"resolvedAt,omitempty"`
	Resolution string `json:"resolution,omitempty"`
	// Fixes holds indexes into data.Fixes: the finding's fix, and then any alternative.
	Fixes []int `json:"fixes,omitempty"`
	// Only reverts this finding alone, where its object has several.
	Only *step `json:"only,omitempty"`
	// Unpatched says why the patch of its object leaves the finding out.
	Unpatched *step `json:"unpatched,omitempty"`
}

// resolved is the baseline state that the page gives to a finding which this scan saw end.
const resolved = "resolved"

// findingRows turns the lists of findings of one report into rows.
type findingRows struct {
	report   *report.Report
	releases *releaseTable
	names    view.Names
}

// open returns the open findings, worst first, and their fixes.
func (b findingRows) open() ([]finding, []step) {
	rows := make([]finding, len(b.report.Findings))
	rowOf := make(map[*report.Finding]*finding, len(rows))
	byRelease := map[int][]*report.Finding{}
	for i, f := range view.WorstFirst(b.report.Findings) {
		rows[i] = b.currentRow(f)
		rows[i].ShortID = escape(b.names.ID(f))
		rowOf[f] = &rows[i]
		byRelease[rows[i].Of] = append(byRelease[rows[i].Of], f)
	}

	table := fixTable{advisor: fix.NewAdvisor(b.report)}
	for i := range b.releases.rows {
		table.addPlan(byRelease[i], rowOf)
	}
	return rows, table.rows
}

// ignored returns the drift that the user accepts, and the routine changes that the scan was asked to list.
func (b findingRows) ignored() (accepted, routine []finding) {
	isAccepted := map[string]bool{}
	for _, f := range b.report.Accepted() {
		isAccepted[f.ID] = true
	}

	for _, f := range view.WorstFirst(b.report.Ignored) {
		if isAccepted[f.ID] {
			accepted = append(accepted, b.currentRow(f))
		} else {
			routine = append(routine, b.currentRow(f))
		}
	}
	return accepted, routine
}

// ended returns the findings that this scan resolved, and then the rest of the history. The resolved ones are not always
// in the history too, which may be switched off or full.
func (b findingRows) ended() []finding {
	type ending struct {
		id string
		at int64
	}

	var rows []finding
	isListed := map[ending]bool{}
	for _, f := range view.WorstFirst(b.report.Resolved) {
		row := b.endedRow(f)
		row.Baseline = resolved
		rows = append(rows, row)
		isListed[ending{f.ID, row.ResolvedAt}] = true
	}

	for i := range b.report.History {
		f := &b.report.History[i]
		if !isListed[ending{f.ID, unixSeconds(f.ResolvedAt)}] {
			rows = append(rows, b.endedRow(f))
		}
	}
	return rows
}

// currentRow returns the row of a finding that has not ended. Its age is that at the time of the scan, so that the page
// reads the same later.
func (b findingRows) currentRow(f *report.Finding) finding {
	row := b.commonRow(f)
	row.Baseline = escape(f.Baseline)
	row.Novelty = escape(view.Novelty(f))
	if f.FirstSeen.IsZero() {
		return row
	}

	row.Age = "first seen in this scan"
	if age := b.report.StartedAt.Sub(f.FirstSeen); age > 0 {
		row.Age = roughDuration(age) + " old"
	}
	return row
}

// endedRow returns the row of a finding that has ended.
func (b findingRows) endedRow(f *report.Finding) finding {
	row := b.commonRow(f)
	row.ResolvedAt = unixSeconds(f.ResolvedAt)
	row.Resolution = escape(view.Ending(f))
	if !f.FirstSeen.IsZero() && !f.ResolvedAt.IsZero() {
		row.Age = "stood " + roughDuration(f.ResolvedAt.Sub(f.FirstSeen))
	}
	return row
}

// commonRow returns the parts of a row that do not depend on whether the finding has ended.
func (b findingRows) commonRow(f *report.Finding) finding {
	row := finding{
		Of:         b.releases.indexOf(f.ReleaseKey(), f.Labels),
		ID:         escape(f.ID),
		Severity:   escape(f.Severity),
		Check:      escape(f.Check),
		Message:    escape(f.Message),
		Object:     escape(view.Subject(f)),
		Field:      escape(view.Field(f)),
		Source:     escape(view.Source(f)),
		Effects:    escapeLines(strings.Join(view.Effects(f), "\n")),
		Diff:       display.Painter{}.Diff(f.Diff),
		Keys:       escape(view.Keys(f)),
		Cause:      escape(f.Cause),
		Author:     escape(view.Author(f)),
		AdmittedBy: escape(strings.Join(f.AdmittedBy, ", ")),
		Excuse:     escape(view.Waiver(f.ExcusedBy)),
		Waiver:     escape(view.Waiver(f.IgnoredBy)),
		FirstSeen:  unixSeconds(f.FirstSeen),
	}
	for _, a := range f.Releases {
		if a.Ref() != f.Release {
			row.Others = append(row.Others, b.releases.indexOf(report.ReleaseKey{Cluster: f.Cluster, Release: a.Ref()}, a.Labels))
		}
	}
	if f.Resource != nil {
		row.Group = escape(f.Resource.Group())
		row.Template = escape(f.Resource.Template)
	}
	if expected, actual, ok := view.Values(f); ok {
		row.Expected = formatValue(expected)
		row.Actual = formatValue(actual)
		row.IsDesired = f.IsAgainstDesired()
	}
	return row
}

// roughDuration returns a duration in its largest whole unit, such as "3 days".
func roughDuration(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d >= day:
		return view.Count(int(d/day), "day")
	case d >= time.Hour:
		return view.Count(int(d/time.Hour), "hour")
	case d >= time.Minute:
		return view.Count(int(d/time.Minute), "minute")
	default:
		return "under a minute"
	}
}

// maxOneLine is the length past which a map or list is laid out over several lines.
const maxOneLine = 50

// formatValue returns a JSON value escaped, and indented if it is long.
func formatValue(value string) string {
	var indented bytes.Buffer
	if len(value) <= maxOneLine || json.Indent(&indented, []byte(value), "", "  ") != nil {
		return escape(value)
	}
	return escapeLines(indented.String())
}
