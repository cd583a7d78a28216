package html

import (
	"bytes"
	"encoding/json"
	"strings"
	"time"

	"github.com/driftscan/driftscan/internal/terminal"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/view"
)

// finding is one that is open, ignored or ended.
type finding struct {
	Of       int    `json:"of"`
	ID       string `json:"id"`
	Severity string `json:"severity"`
	Check    string `json:"check"`
	Message  string `json:"message"`
	Object   string `json:"object"`
	// Group tells apart the objects of one kind and name in two API groups.
	Group      string   `json:"group,omitempty"`
	Template   string   `json:"template,omitempty"`
	Source     string   `json:"source,omitempty"`
	Effects    string   `json:"effects,omitempty"`
	Field      string   `json:"field,omitempty"`
	Expected   string   `json:"expected,omitempty"`
	Actual     string   `json:"actual,omitempty"`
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
	// Fix is an index into data.Fixes.
	Fix *int `json:"fix,omitempty"`
}

// resolved is the baseline state that the page gives to a finding which this scan saw end.
const resolved = "resolved"

// findingRows turns the lists of findings of one report into rows.
type findingRows struct {
	report   *report.Report
	releases *releaseTable
}

// open returns the open findings, worst first, and their fixes.
func (b findingRows) open() (rows []finding, fixes []advice) {
	table := newFixTable(b.report)
	for _, f := range view.WorstFirst(b.report.Findings) {
		row := b.standing(f)
		row.Fix = table.indexOf(f, row)
		rows = append(rows, row)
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
			accepted = append(accepted, b.standing(f))
		} else {
			routine = append(routine, b.standing(f))
		}
	}
	return accepted, routine
}

// ended returns what this scan resolved, and then the rest of the history. The first is not always part of the second,
// which may be switched off or full.
func (b findingRows) ended() (rows []finding) {
	type ending struct {
		id string
		at int64
	}
	isListed := map[ending]bool{}
	for _, f := range view.WorstFirst(b.report.Resolved) {
		row := b.past(f)
		row.Baseline = resolved
		rows = append(rows, row)
		isListed[ending{f.ID, row.ResolvedAt}] = true
	}

	for i := range b.report.History {
		if f := &b.report.History[i]; !isListed[ending{f.ID, seconds(f.ResolvedAt)}] {
			rows = append(rows, b.past(f))
		}
	}
	return rows
}

// standing returns the row of a finding that has not ended. Its age is that at the scan, so a page reads the same later.
func (b findingRows) standing(f *report.Finding) finding {
	row := b.row(f)
	row.Baseline = show(f.Baseline)
	row.Novelty = show(view.Novelty(f))

	switch age := b.report.StartedAt.Sub(f.FirstSeen); {
	case f.FirstSeen.IsZero():
	case age <= 0:
		row.Age = "first seen in this scan"
	default:
		row.Age = span(age) + " old"
	}
	return row
}

// past returns the row of a finding that has ended.
func (b findingRows) past(f *report.Finding) finding {
	row := b.row(f)
	row.ResolvedAt = seconds(f.ResolvedAt)
	row.Resolution = show(f.Resolution)
	if !f.FirstSeen.IsZero() && !f.ResolvedAt.IsZero() {
		row.Age = "stood " + span(f.ResolvedAt.Sub(f.FirstSeen))
	}
	return row
}

func (b findingRows) row(f *report.Finding) finding {
	row := finding{
		Of:         b.releases.indexOf(f.Cluster, f.Release, f.Labels),
		ID:         show(f.ID),
		Severity:   show(f.Severity),
		Check:      show(f.Check),
		Message:    show(f.Message),
		Object:     show(view.Subject(f)),
		Field:      show(view.Field(f)),
		Source:     show(view.Source(f)),
		Effects:    showLines(strings.Join(view.Effects(f), "\n")),
		Diff:       terminal.Painter{}.Diff(f.Diff),
		Keys:       show(strings.Join(f.ChangedKeys, ", ")),
		Cause:      show(f.Cause),
		Author:     show(view.Author(f)),
		AdmittedBy: show(strings.Join(f.AdmittedBy, ", ")),
		Excuse:     show(view.Waiver(f.ExcusedBy)),
		Waiver:     show(view.Waiver(f.IgnoredBy)),
		FirstSeen:  seconds(f.FirstSeen),
	}
	if f.Resource != nil {
		row.Group = show(f.Resource.Group())
		row.Template = show(f.Resource.Template)
	}
	if expected, actual, ok := view.Sides(f); ok {
		row.Expected = spread(expected)
		row.Actual = spread(actual)
	}
	return row
}

// span words a duration in its largest whole unit.
func span(d time.Duration) string {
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

// spread returns a value as it is shown.
func spread(value string) string {
	var indented bytes.Buffer
	if len(value) <= maxOneLine || json.Indent(&indented, []byte(value), "", "  ") != nil {
		return show(value)
	}
	return showLines(indented.String())
}
