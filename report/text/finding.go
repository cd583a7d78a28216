package text

import (
	"strings"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/fix"
	"github.com/driftscan/driftscan/report/internal/view"
)

var severityStyles = map[report.Severity]display.Style{
	report.Critical: display.BoldRed,
	report.High:     display.Red,
	report.Medium:   display.Yellow,
	report.Low:      display.Cyan,
	report.Info:     display.Faint,
}

// group prints a release's findings by object, each object followed by its fix.
func (p printer) group(g view.Group) {
	p.line(0, p.Paint(display.Bold, g.Name), p.Paint(display.Faint, g.About))
	for _, object := range g.Objects {
		p.line(itemIndent, p.Paint(display.Bold, object.Name))
		for _, f := range object.Findings {
			p.finding(f)
		}
		p.advice(object.Fix)
		p.blankLine()
	}
}

func (p printer) finding(f *report.Finding) {
	p.entry(severityStyles[f.Severity], string(f.Severity),
		p.Paint(display.Plain, view.Headline(f)), p.Paint(display.Faint, "("+f.Check+")"))

	if expected, actual, ok := view.Values(f); ok {
		p.detail("expected", display.Plain, expected)
		p.detail("actual", display.Bold, actual)
	}
	p.detail("keys", display.Plain, view.Keys(f))
	for _, line := range p.Diff(f.Diff) {
		p.line(detailIndent, line)
	}

	for _, effect := range view.Effects(f) {
		p.detail("effect", display.Plain, effect)
	}
	p.detail("note", display.Plain, view.WhyNoEffects(f))
	p.detail("source", display.Plain, view.Source(f))
	p.detail("by", display.Plain, view.Author(f))
	if f.Writer() == "" || len(f.AdmittedBy) > 2 { // otherwise the author names them all
		p.detail("via", display.Plain, strings.Join(f.AdmittedBy, ", "))
	}
	p.detail("because", display.Plain, view.Excuse(f))
	p.detail("baseline", display.Plain, view.Novelty(f))
}

// advice prints a fix, its parts, the fields that it leaves to be restored by hand, and a rollback as the alternative.
func (p printer) advice(a fix.Advice) {
	if a.Caution != "" {
		p.entry(display.Yellow, "first", p.Paint(display.Plain, a.Caution))
	}
	p.remedy("fix", a)
	if p.options.ShowCommands {
		for _, part := range a.Parts {
			p.remedy("only", fix.Advice{Text: strings.Join(part.Fields, ", "), Command: part.Command})
		}
	}
	for _, u := range a.Unrestored {
		p.entry(display.Green, strings.ToLower(fix.Label(u)), p.Paint(display.Plain, u.Field+": "+u.Reason))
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
		p.entry(display.Green, label, p.Paint(display.Plain, a.Text))
	}
	p.detail("covers", display.Faint, view.Covers(a.Covers))
	if a.Command != "" && p.options.ShowCommands {
		p.line(detailIndent, p.Paint(display.Faint, a.Command))
	}
}
