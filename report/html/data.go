package html

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/driftscan/driftscan/internal/terminal"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/view"
)

// data is what the scripts show. All that comes from a cluster has been through show. A row's "of" is an index into
// Releases, and times are in seconds since 1970.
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
	// Fixes stand apart because the findings of one object share theirs.
	Fixes        []advice `json:"fixes,omitempty"`
	HasBaseline  bool     `json:"hasBaseline"`
	StartedAt    int64    `json:"startedAt"`
	HistorySince int64    `json:"historySince,omitempty"`
}

type event struct {
	Of       int    `json:"of"`
	Type     string `json:"type"`
	Revision int    `json:"revision"`
	Time     string `json:"time,omitempty"`
}

// show makes every character of a text visible, and keeps it from acting on its neighbours.
func show[T ~string](text T) string { return terminal.Escape(string(text)) }

func newData(r *report.Report) data {
	releases := newReleaseTable(r)
	d := data{
		Severities:   report.Severities(),
		HasBaseline:  r.Summary.Baseline != nil,
		StartedAt:    seconds(r.StartedAt),
		HistorySince: seconds(r.HistorySince),
	}
	for _, name := range view.Clusters(r) {
		d.Clusters = append(d.Clusters, show(name))
	}
	for _, c := range r.Checks {
		d.Checks = append(d.Checks, report.Check{ID: show(c.ID), Title: show(c.Title), Description: showLines(c.Description), Help: showLines(c.Help)})
	}

	rows := findingRows{report: r, releases: releases}
	d.Findings, d.Fixes = rows.open()
	d.Accepted, d.Routine = rows.ignored()
	d.History = rows.ended()
	d.Events = events(r, releases)
	d.Gaps = gaps(r, releases)
	d.Releases = releases.rows
	return d
}

// events returns what Helm did, newest first. An event without a time, such as an uninstall, comes last.
func events(r *report.Report, releases *releaseTable) (rows []event) {
	sorted := slices.Clone(r.Events)
	slices.SortStableFunc(sorted, func(a, b report.Event) int {
		return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(b.Revision, a.Revision))
	})
	for _, e := range sorted {
		rows = append(rows, event{
			Of:       releases.indexOf(e.Cluster, e.Release, e.Labels),
			Type:     show(strings.ReplaceAll(string(e.Type), "-", " ")),
			Revision: e.Revision,
			Time:     timeOrNothing(e.Time),
		})
	}
	return rows
}

// showLines is show for a text that keeps its line breaks.
func showLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = show(line)
	}
	return strings.Join(lines, "\n")
}

// seconds returns a time as the scripts take it, and 0 for one that is not known.
func seconds(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.Unix()
}

func timeOrNothing(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return view.Time(t)
}
