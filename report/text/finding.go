package text

import (
	"strings"

	"github.com/driftscan/driftscan/internal/terminal"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/fix"
	"github.com/driftscan/driftscan/report/internal/view"
)

var severityStyles = map[report.Severity]terminal.Style{
	report.Critical: terminal.BoldRed,
	report.High:     terminal.Red,
	report.Medium:   terminal.Yellow,
	report.Low:      terminal.Cyan,
	report.Info:     terminal.Faint,
}

// group prints a release's findings by object, each object followed by its fix.
func (p printer) group(g view.Group) {
	p.line(0, p.Paint(terminal.Bold, g.Name), p.Paint(terminal.Faint, g.About))
	for _, object := range g.Objects {
		p.line(itemIndent, p.Paint(terminal.Bold, object.Name))
		for _, f := range object.Findings {
			p.finding(f)
		}
		p.advice(object.Fix)
		p.blankLine()
	}
}

func (p printer) finding(f *report.Finding) {
	p.entry(severityStyles[f.Severity], string(f.Severity),
		p.Paint(terminal.Plain, view.Headline(f)), p.Paint(terminal.Faint, "("+f.Check+")"))

	if expected, actual, ok := view.Values(f); ok {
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
	p.detail("note", terminal.Plain, view.WhyNoEffects(f))
	p.detail("source", terminal.Plain, view.Source(f))
	p.detail("by", terminal.Plain, view.Author(f))
	p.detail("via", terminal.Plain, strings.Join(f.AdmittedBy, ", "))
	p.detail("because", terminal.Plain, view.Waiver(f.ExcusedBy))
	p.detail("baseline", terminal.Plain, view.Novelty(f))
}

// advice prints a fix, its parts, the fields that it leaves to be restored by hand, and a rollback as the alternative.
func (p printer) advice(a fix.Advice) {
	if a.Caution != "" {
		p.entry(terminal.Yellow, "first", p.Paint(terminal.Plain, a.Caution))
	}
	p.remedy("fix", a)
	if p.options.ShowCommands {
		for _, part := range a.Parts {
			p.remedy("only", fix.Advice{Text: strings.Join(part.Fields, ", "), Command: part.Command})
		}
	}
	for _, u := range a.Unrestored {
		p.entry(terminal.Green, "by hand", p.Paint(terminal.Plain, u.Field+": "+u.Reason))
	}

	switch {
	case a.Rollback != nil && a.Text == "":
		p.remedy("fix", *a.Rollback)
	case a.Rollback != nil:
		p.remedy("or", *a.Rollback)
	}
}

// remedy prints one way to fix an object: its text, what it covers, and on request its command.
func (p printer) remedy(label string, a fix.Advice) {
	if a.Text != "" {
		p.entry(terminal.Green, label, p.Paint(terminal.Plain, a.Text))
	}
	p.detail("covers", terminal.Faint, view.Covers(a.Covers))
	if a.Command != "" && p.options.ShowCommands {
		p.line(detailIndent, p.Paint(terminal.Faint, a.Command))
	}
}
