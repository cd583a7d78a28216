// Package text writes a report for a terminal. The layout is for people, and may change: scripts read JSON.
package text

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/terminal"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/view"
)

// Options says how to write.
type Options struct {
	// Color adds ANSI colours. The caller knows whether the writer is a terminal.
	Color bool
	// ShowInfo lists each info finding. Without it they are folded into a line for each author.
	ShowInfo bool
	// ShowCommands prints the command of each fix, which can be long.
	ShowCommands bool
	// ShowIgnored lists each ignored finding that the report holds. Without it, only the first of them are.
	ShowIgnored bool
}

const maxIgnored = 20

// Write names the scan, lists the findings by release, worst first, then what was not checked, and closes with one summary line.
func Write(w io.Writer, r *report.Report, opts Options) error {
	p := printer{out: bufio.NewWriter(w), Painter: terminal.Painter{Color: opts.Color}, showsCommands: opts.ShowCommands}
	for _, scan := range view.Scans(r) {
		p.line(0, p.Paint(terminal.Faint, scan))
	}
	p.line(0)

	groups := view.Groups(r)
	var folded []view.Folded
	if !opts.ShowInfo {
		groups = view.WithoutInfo(groups)
		folded = view.FoldInfo(r)
	}
	for _, group := range groups {
		p.group(group)
	}
	if !opts.ShowCommands && slices.ContainsFunc(groups, hasCommand) {
		p.line(0, p.Paint(terminal.Faint, "--show-commands prints the command of each fix."))
		p.line(0)
	}
	section(p, terminal.Bold, "For information, and no drift (--show-info lists each)", folded, func(f view.Folded) {
		p.line(2, p.Paint(terminal.Plain, f.Author+":"), p.Paint(terminal.Faint, f.Summary))
	})

	names := view.NewNames(r)
	section(p, terminal.Green, "Resolved since the baseline", r.Resolved, func(f report.Finding) {
		p.ranked(terminal.Faint, string(f.Severity), p.Paint(terminal.Plain, names.Ended(&f)))
	})
	section(p, terminal.Bold, "Helm since the baseline", r.Events, func(e report.Event) { p.line(2, p.Paint(terminal.Plain, names.Event(e))) })

	title, ignored := "Ignored", r.Ignored
	if len(ignored) > maxIgnored && !opts.ShowIgnored {
		title = fmt.Sprintf("Ignored (%d of %d; the JSON report lists each)", maxIgnored, len(ignored))
		ignored = ignored[:maxIgnored]
	}
	section(p, terminal.Bold, title, ignored, func(f report.Finding) {
		p.ranked(terminal.Faint, string(f.Severity), p.Paint(terminal.Plain, names.Finding(&f)))
		p.detail("because", terminal.Plain, view.Acceptance(&f))
	})
	section(p, terminal.Bold, "Notes", view.Notes(r), func(note string) { p.line(2, p.Paint(terminal.Plain, note)) })
	showError := func(e view.Failure) {
		p.line(2, p.Paint(terminal.Bold, e.Where), p.Paint(terminal.Faint, string(e.Code)))
		p.line(4, p.Paint(terminal.Plain, e.Message))
		if e.Acknowledged != nil {
			p.line(4, p.Paint(terminal.Faint, "Acknowledged: "+view.Waiver(e.Acknowledged)))
		}
	}
	open, acknowledged := view.Failures(r)
	section(p, terminal.Bold, "Known gaps", acknowledged, showError)
	section(p, terminal.BoldRed, "Could not be checked", open, showError)

	outcome, verdict := view.Verdict(r)
	p.line(0, p.Paint(outcomeStyles[outcome], verdict+".")+" "+strings.Join(view.Tally(r), "; ")+".")
	return p.out.Flush()
}

func hasCommand(g view.Group) bool {
	return slices.ContainsFunc(g.Objects, func(o view.Object) bool { return o.Fix.Command != "" || o.Fix.Rollback != nil })
}

var outcomeStyles = map[view.Outcome]terminal.Style{
	view.Clean: terminal.Green, view.Partial: terminal.Bold, view.Drift: terminal.BoldRed, view.Incomplete: terminal.BoldRed,
}

// printer passes whatever comes from a report through Paint, which escapes it.
type printer struct {
	terminal.Painter
	out           *bufio.Writer
	showsCommands bool
}

func section[T any](p printer, style terminal.Style, title string, items []T, show func(T)) {
	if len(items) == 0 {
		return
	}
	p.line(0, p.Paint(style, title))
	for _, item := range items {
		show(item)
	}
	p.line(0)
}

func (p printer) line(indent int, painted ...string) {
	_, _ = fmt.Fprintf(p.out, "%*s%s\n", indent, "", strings.Join(painted, "  ")) // Flush reports the first error
}
