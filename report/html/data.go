package html

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/view"
)

// data is the report as the scripts read it, in script/data.js. All text from a cluster has been through escape. Each
// row's "of" is an index into Releases, and numeric times are in seconds since 1970.
type data struct {
	Severities []report.Severity `json:"severities"`
	Clusters   []string          `json:"clusters,omitempty"`
	Releases   []release         `json:"releases,omitempty"`
	Findings   []finding         `json:"findings,omitempty"`
	Accepted   []finding         `json:"accepted,omitempty"`
	Routine    []finding         `json:"routine,omitempty"`
	History    []finding         `json:"history,omitempty"`
	Events     []event           `json:"events,omitempty"`
	Gaps       []gap             `json:"gaps,omitempty"`
	Checks     []report.Check    `json:"checks,omitempty"`
	// Fixes is a list of its own, because findings share their fixes.
	Fixes []step `json:"fixes,omitempty"`
	// ScannedReleases is the number of releases that the verdict counts.
	ScannedReleases int `json:"scannedReleases"`
	// UnlistedRoutine is the number of routine changes that the scan only counted.
	UnlistedRoutine int   `json:"unlistedRoutine"`
	HasBaseline     bool  `json:"hasBaseline"`
	StartedAt       int64 `json:"startedAt"`
	HistorySince    int64 `json:"historySince,omitempty"`
}

// event is the row of a report.Event.
type event struct {
	Of       int    `json:"of"`
	Type     string `json:"type"`
	Revision int    `json:"revision,omitempty"`
	Time     string `json:"time,omitempty"`
	User     string `json:"user,omitempty"`
	// IsNew says that the baseline did not have the event.
	IsNew bool `json:"isNew,omitempty"`
}

// escape makes every character of a text visible, so that none can hide or reorder its neighbours. It does not escape
// HTML: the template does that, and the scripts put text only into text nodes.
func escape[T ~string](text T) string {
	return display.Escape(string(text))
}

func newData(r *report.Report) data {
	d := data{
		Severities:      report.Severities(),
		ScannedReleases: len(r.Releases),
		UnlistedRoutine: max(0, r.Summary.Ignored-len(r.Ignored)),
		HasBaseline:     r.Summary.Baseline != nil,
		StartedAt:       unixSeconds(r.StartedAt),
		HistorySince:    unixSeconds(r.HistorySince),
	}
	for _, name := range view.Clusters(r) {
		d.Clusters = append(d.Clusters, escape(name))
	}
	for _, c := range r.Checks {
		d.Checks = append(d.Checks, report.Check{
			ID:          escape(c.ID),
			Title:       escape(c.Title),
			Description: escapeLines(c.Description),
			Help:        escapeLines(c.Help),
		})
	}

	releases := newReleaseTable(r)
	rows := findingRows{report: r, releases: releases, names: view.NewNames(r)}
	d.Findings, d.Fixes = rows.open()
	d.Accepted, d.Routine = rows.ignored()
	d.History = rows.ended()
	d.Events = events(r, releases)
	d.Gaps = gaps(r, releases)

	// The releases come last, since each list above can add to them.
	d.Releases = releases.rows
	return d
}

// events returns the deploys, newest first. One without a time is placed by the scan that noticed it.
func events(r *report.Report, releases *releaseTable) []event {
	sorted := slices.Clone(r.Events)
	slices.SortStableFunc(sorted, func(a, b report.Event) int {
		return cmp.Or(cmp.Or(b.Time, b.FirstSeen).Compare(cmp.Or(a.Time, a.FirstSeen)), cmp.Compare(b.Revision, a.Revision))
	})

	names := view.NewNames(r)
	var rows []event
	for _, e := range sorted {
		what, revision := names.Deploy(e)
		row := event{
			Of:       releases.indexOf(e.ReleaseKey(), e.Labels),
			Type:     escape(what + names.Unlisted(e)),
			Revision: revision,
			Time:     timeOrEmpty(e.Time),
			User:     escape(view.User(e.User, e.Impersonator)),
			IsNew:    !e.Known,
		}
		if e.Time.IsZero() && !e.FirstSeen.IsZero() {
			row.Time = "before " + view.Time(e.FirstSeen)
		}
		rows = append(rows, row)
	}
	return rows
}

// escapeLines is escape for a text that keeps its line breaks.
func escapeLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = escape(line)
	}
	return strings.Join(lines, "\n")
}

// unixSeconds returns a time as the scripts take it, or 0 if it is not known.
func unixSeconds(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.Unix()
}

// timeOrEmpty returns a time as it is shown, or "" if it is not known.
func timeOrEmpty(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return view.Time(t)
}
