package html

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	"github.com/driftscan/driftscan/internal/terminal"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/fix"
	"github.com/driftscan/driftscan/report/internal/view"
)

// data is what page.js shows. All that comes from a cluster has been through terminal.Escape.
type data struct {
	Findings []finding      `json:"findings"`
	Checks   []report.Check `json:"checks"`
	// Fixes stand apart because the findings of one object share theirs.
	Fixes []advice `json:"fixes"`
}

type finding struct {
	ID        string          `json:"id"`
	Severity  report.Severity `json:"severity"`
	Check     string          `json:"check"`
	Message   string          `json:"message"`
	Cluster   string          `json:"cluster"`
	Namespace string          `json:"namespace"`
	Release   string          `json:"release"`
	Object    string          `json:"object"`
	Template  string          `json:"template,omitempty"`
	Source    string          `json:"source,omitempty"`
	Effects   string          `json:"effects,omitempty"`
	Field     string          `json:"field,omitempty"`
	Expected  string          `json:"expected,omitempty"`
	Actual    string          `json:"actual,omitempty"`
	Diff      []string        `json:"diff,omitempty"`
	Keys      string          `json:"keys,omitempty"`
	Cause     string          `json:"cause,omitempty"`
	Author    string          `json:"author,omitempty"`
	Baseline  string          `json:"baseline,omitempty"`
	History   string          `json:"history,omitempty"`
	// ByHand says why the object's patch leaves this field alone.
	ByHand string `json:"byHand,omitempty"`
	Fix    *int   `json:"fix,omitempty"`
}

type advice struct {
	Text    string `json:"text"`
	Command string `json:"command"`
}

func newData(r *report.Report) data {
	d := data{Findings: []finding{}, Checks: r.Checks}
	advisor, fixAt := fix.NewAdvisor(r), map[advice]*int{}
	for _, f := range view.WorstFirst(r.Findings) {
		row := newFinding(f)
		a, byHand := advisor.For(f).Narrow(f)
		row.ByHand = terminal.Escape(byHand)
		if a.Text != "" {
			shown := advice{terminal.Escape(a.Text), a.Command}
			if fixAt[shown] == nil {
				fixAt[shown] = new(len(d.Fixes))
				d.Fixes = append(d.Fixes, shown)
			}
			row.Fix = fixAt[shown]
		}
		d.Findings = append(d.Findings, row)
	}
	return d
}

func newFinding(f *report.Finding) finding {
	show := terminal.Escape
	row := finding{
		ID: show(f.ID), Severity: f.Severity, Check: show(f.Check), Message: show(f.Message),
		Cluster: show(f.Cluster), Namespace: show(f.Release.Namespace), Release: show(f.Release.String()),
		Object: show(view.Subject(f)), Template: show(cmp.Or(f.Resource, &report.Resource{}).Template), Field: show(view.Field(f)),
		Source: show(view.Source(f)), Effects: show(strings.Join(view.Effects(f), "; ")),
		Diff: terminal.Painter{}.Diff(f.Diff), Keys: show(strings.Join(f.ChangedKeys, ", ")),
		Cause: show(string(f.Cause)), Author: show(view.Author(f)), Baseline: show(string(f.Baseline)), History: show(view.Novelty(f)),
	}
	if expected, actual, ok := view.Sides(f); ok {
		row.Expected, row.Actual = spread(expected), spread(actual)
	}
	return row
}

// spread lays a long map or list out over several lines.
func spread(value string) string {
	var indented bytes.Buffer
	if len(value) <= 50 || json.Indent(&indented, []byte(value), "", "  ") != nil {
		return terminal.Escape(value)
	}
	lines := strings.Split(indented.String(), "\n")
	for i, line := range lines {
		lines[i] = terminal.Escape(line)
	}
	return strings.Join(lines, "\n")
}
