// Package text writes a report for a terminal. The layout is for people, and may change: scripts read JSON.
package text

import (
	"bufio"
	"fmt"
	"io"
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
}

// Write names the scan, lists the findings by release, worst first, then what was not checked, and closes with one summary line.
func Write(w io.Writer, r *report.Report, opts Options) error {
	p := printer{out: bufio.NewWriter(w), Painter: terminal.Painter{Color: opts.Color}}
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
	section(p, terminal.Bold, "For information, and no drift (--show-info lists each)", folded, func(f view.Folded) {
		p.line(2, p.Paint(terminal.Plain, f.Author+":"), p.Paint(terminal.Faint, f.Summary))
	})

	names := view.NewNames(r)
	section(p, terminal.Green, "Resolved since the baseline", r.Resolved, func(f report.Finding) {
		p.ranked(terminal.Faint, string(f.Severity), p.Paint(terminal.Plain, names.Finding(&f)))
	})
	section(p, terminal.Bold, "Ignored", r.Ignored, func(f report.Finding) {
		p.ranked(terminal.Faint, string(f.Severity), p.Paint(terminal.Plain, names.Finding(&f)))
		p.detail("because", terminal.Plain, view.Waiver(f.IgnoredBy))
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

var outcomeStyles = map[view.Outcome]terminal.Style{
	view.Clean: terminal.Green, view.Partial: terminal.Bold, view.Drift: terminal.BoldRed, view.Incomplete: terminal.BoldRed,
}

// printer passes whatever comes from a report through Paint, which escapes it.
type printer struct {
	terminal.Painter
	out *bufio.Writer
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
