package text

import (
	"fmt"
	"strings"

	"github.com/driftscan/driftscan/internal/terminal"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/fix"
	"github.com/driftscan/driftscan/report/internal/view"
)

const (
	rankIndent   = 4
	labelWidth   = len("critical")
	detailIndent = rankIndent + labelWidth + 2
)

var severityStyles = map[report.Severity]terminal.Style{
	report.Critical: terminal.BoldRed, report.High: terminal.Red, report.Medium: terminal.Yellow,
	report.Low: terminal.Cyan, report.Info: terminal.Faint,
}

func (p printer) group(g view.Group) {
	p.line(0, p.Paint(terminal.Bold, g.Name), p.Paint(terminal.Faint, g.About))
	for _, object := range g.Objects {
		p.line(2, p.Paint(terminal.Bold, object.Name))
		for _, f := range object.Findings {
			p.finding(f)
		}
		p.advice(object.Fix)
		p.line(0)
	}
}

func (p printer) finding(f *report.Finding) {
	p.ranked(severityStyles[f.Severity], string(f.Severity),
		p.Paint(terminal.Plain, view.Headline(f)), p.Paint(terminal.Faint, "("+f.Check+")"))
	if expected, actual, ok := view.Sides(f); ok {
		p.detail("expected", terminal.Plain, expected)
		p.detail("actual", terminal.Bold, actual)
	}
	p.detail("keys", terminal.Plain, strings.Join(f.ChangedKeys, ", "))
	for _, line := range p.Diff(f.Diff) {
		p.line(detailIndent, line)
	}
	for _, effect := range view.Effects(f) {
		p.detail("effect", terminal.Plain, effect)
	}
	p.detail("note", terminal.Plain, view.Remark(f))
	p.detail("source", terminal.Plain, view.Source(f))
	p.detail("by", terminal.Plain, view.Author(f))
	p.detail("via", terminal.Plain, strings.Join(f.AdmittedBy, ", "))
	p.detail("because", terminal.Plain, view.Waiver(f.ExcusedBy))
	p.detail("baseline", terminal.Plain, view.Novelty(f))
}

func (p printer) advice(a fix.Advice) {
	p.step("fix", a)
	for _, u := range a.Unrestored {
		p.ranked(terminal.Green, "by hand", p.Paint(terminal.Plain, u.Field+": "+u.Reason))
	}
	switch {
	case a.Rollback != nil && a.Text == "":
		p.step("fix", *a.Rollback)
	case a.Rollback != nil:
		p.step("or", *a.Rollback)
	}
}

func (p printer) step(label string, a fix.Advice) {
	if a.Text != "" {
		p.ranked(terminal.Green, label, p.Paint(terminal.Plain, a.Text))
	}
	p.detail("covers", terminal.Faint, view.Covers(a.Covers))
	if a.Command != "" && p.showsCommands {
		p.line(detailIndent, p.Paint(terminal.Faint, a.Command))
	}
}

func (p printer) ranked(style terminal.Style, label string, painted ...string) {
	p.line(rankIndent, append([]string{p.label(style, label)}, painted...)...)
}

func (p printer) detail(label string, style terminal.Style, text string) {
	if text != "" {
		p.line(detailIndent, p.label(terminal.Faint, label), p.Paint(style, text))
	}
}

func (p printer) label(style terminal.Style, label string) string {
	return p.Paint(style, fmt.Sprintf("%-*s", labelWidth, label))
}
