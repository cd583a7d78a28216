// Package text writes a report for a terminal.
//
// Text from the cluster is escaped, so it cannot act on a terminal or a CI runner. The layout of [Write] is for people,
// and may change: scripts read the JSON form.
package text

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/view"
)

// Options says how much [Write] shows. The zero value gives the shortest text, without colour.
type Options struct {
	// Color adds ANSI colours. Write does not check whether the writer is a terminal.
	Color bool
	// ShowInfo lists each info finding. Without it they are folded into a line for each author.
	ShowInfo bool
	// ShowCommands prints each command whole. Without it, a long one is only named.
	ShowCommands bool
	// ShowIgnored lists each ignored finding that the report holds. Without it, only the first 20 are listed.
	ShowIgnored bool
}

const maxIgnored = 20

var outcomeStyles = map[view.Outcome]display.Style{
	view.Clean:      display.Green,
	view.Partial:    display.Bold,
	view.Drift:      display.BoldRed,
	view.Incomplete: display.BoldRed,
}

var severityStyles = map[report.Severity]display.Style{
	report.Critical: display.BoldRed,
	report.High:     display.Red,
	report.Medium:   display.Yellow,
	report.Low:      display.Cyan,
	report.Info:     display.Faint,
}

// The columns of the layout:
//
//	shop/web                             a heading
//	  medium  3f9c2a7  Deployment web …  an item
//	    expected 2, actual 5             a detail
const (
	itemIndent   = 2
	detailIndent = 4
)

// Write writes the report as text: for each release its findings and then their fixes, worst first, and what was not
// checked. The last line sums up the report.
func Write(w io.Writer, r *report.Report, opts Options) error {
	p := &printer{Painter: display.Painter{Color: opts.Color}, out: bufio.NewWriter(w), showCommands: opts.ShowCommands}
	for _, scan := range view.Scans(r) {
		p.line(0, p.Paint(display.Faint, scan))
	}
	p.line(0)

	p.findings(view.Arrange(r, view.Detail{Info: opts.ShowInfo, Commands: opts.ShowCommands}), slices.ContainsFunc(r.Releases, mayAdopt))
	if !opts.ShowInfo {
		p.list(display.Bold, view.FoldInfo(r))
	}

	lists := view.NewLists(r)
	for _, list := range []*view.List{&lists.Ignored, &lists.Routine} {
		if len(list.Items) > maxIgnored && !opts.ShowIgnored {
			list.Title += fmt.Sprintf(" (%d of %d; the JSON report lists each)", maxIgnored, len(list.Items))
			list.Items = list.Items[:maxIgnored]
		}
	}
	p.list(display.Green, lists.Resolved)
	p.list(display.Bold, lists.Deploys, lists.Ignored, lists.Routine, lists.Notes, lists.KnownGaps)
	p.list(display.BoldRed, lists.Failures)

	p.line(0, verdict(p.Painter, r))
	return p.out.Flush()
}

// Verdict returns the last line of [Write], without colour.
func Verdict(r *report.Report) string { return verdict(display.Painter{}, r) }

func verdict(p display.Painter, r *report.Report) string {
	outcome, sentence := view.Verdict(r)
	return p.Paint(outcomeStyles[outcome], sentence+".") + " " + strings.Join(view.Counts(r), "; ") + "."
}

// printer writes the lines of a report. Whatever comes from the report must pass through Paint, which escapes it.
type printer struct {
	display.Painter
	out          *bufio.Writer
	showCommands bool
	// hasCut says that a command was only named.
	hasCut bool
}

// mayAdopt reports whether a release has drift, and values of a kind that the command adopt reads.
func mayAdopt(release report.Release) bool {
	return release.State != report.InSync && release.Deployer != report.Flux && release.Storage != report.StorageApplication
}

func (p *printer) findings(layout view.Layout, canAdopt bool) {
	for _, group := range layout.Groups {
		p.line(0, p.Paint(display.Bold, group.Name), p.Paint(display.Faint, group.About))
		for _, f := range group.Findings {
			p.finding(f)
		}
		for _, f := range group.Fixes {
			p.fix(f)
		}
		p.line(0)
	}

	p.list(display.Bold, layout.Caveats)
	if p.hasCut {
		hint := "--show-commands completes each --…"
		if canAdopt {
			hint += ", and adopt --finding ID keeps a change"
		}
		p.line(0, p.Paint(display.Faint, hint+"."))
		p.line(0)
	}
}

func (p *printer) finding(f view.Finding) {
	p.line(itemIndent, p.Paint(severityStyles[f.Severity], string(f.Severity)), p.Paint(display.Faint, f.ShortID),
		p.Paint(display.Bold, p.words(f.Title)), p.Paint(display.Faint, "("+f.Check+")"))
	for _, line := range p.Diff(f.Diff) {
		p.line(detailIndent, line)
	}
	for _, line := range f.Lines {
		p.line(detailIndent, p.words(line))
	}
}

// fix prints a fix over its command. A command has a line to itself, so that it can be copied whole.
func (p *printer) fix(f view.Fix) {
	style := display.Green
	if f.Label == "first" {
		style = display.Yellow
	}
	p.line(itemIndent, p.Paint(style, f.Label)+p.words(f.Line))
	if f.Command != "" {
		p.line(detailIndent, p.Paint(display.Cyan, f.Command))
	}

	p.hasCut = p.hasCut || f.Command != f.Step.Command
	if p.showCommands {
		for _, part := range f.Step.Parts {
			p.line(itemIndent, p.Paint(display.Green, "only")+" "+p.Paint(display.Plain, strings.Join(part.Fields, ", ")))
			p.line(detailIndent, p.Paint(display.Cyan, part.Command))
		}
	}
}

// list prints each list that has items.
func (p *printer) list(style display.Style, lists ...view.List) {
	for _, list := range lists {
		if len(list.Items) == 0 {
			continue
		}
		p.line(0, p.Paint(style, list.Title))
		for _, item := range list.Items {
			p.line(itemIndent, p.words(item))
		}
		p.line(0)
	}
}

func (p *printer) words(line view.Line) string {
	return line.Write(display.Escape, display.Escape)
}

// line prints some escaped columns as one line.
func (p *printer) line(indent int, columns ...string) {
	_, _ = fmt.Fprintf(p.out, "%*s%s\n", indent, "", strings.Join(columns, "  ")) // Flush reports the first error
}
