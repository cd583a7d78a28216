package result

import (
	"strings"

	"github.com/driftscan/driftscan/internal/display"
)

// Text returns the preview for a terminal, with ANSI colours if color is set.
func (v *Preview) Text(color bool) string { return v.text(color, limits(v)) }

func (v *Preview) text(color bool, limits string) string {
	p := newPrinter(color)
	v.printTitle(p)

	if len(v.Values) > 0 {
		p.heading("Values")
		p.changes(v.Values)
	}
	for _, o := range v.deployedObjects() {
		p.heading(o.describe())
		p.objectBody(o)
	}
	if len(v.Drift) > 0 {
		p.heading(v.heading("Drift"))
		p.drift(v.Drift)
	}

	v.printEnding(p, limits)
	return p.String()
}

// Summary is like [Preview.Text], without any value or diff. It has a line for each object that changes, and for each
// piece of drift that is not kept.
func (v *Preview) Summary(color bool) string { return v.summary(color, limits(v)) }

func (v *Preview) summary(color bool, limits string) string {
	objects := lines(v.deployedObjects(), Object.describe)
	drift := lines(v.driftNotKept(), func(d Drift) string { return d.Fate.column() + "  " + strings.TrimSpace(d.subject()+" "+d.Field) })

	p := newPrinter(color)
	v.printTitle(p)
	p.section("Objects", display.Plain, objects)
	p.section(v.heading("Drift"), display.Yellow, drift)
	v.printEnding(p, limits)
	return p.String()
}

func (v *Preview) printTitle(p *printer) {
	if v.HasController() {
		p.line(0, display.Yellow, "%s", v.caution())
	}
	p.line(0, display.Bold, "%s", v.title())
}

// printEnding prints what follows the changes: refusals, errors, warnings and the counts.
func (v *Preview) printEnding(p *printer, limits string) {
	p.section(v.heading("Helm would refuse this"), display.Red, v.refusalMessages())
	p.section("Not checked", display.Red, v.errorMessages())
	p.section("Warnings", display.Yellow, v.Warnings)
	p.ending(limits, v.counts())
}

// Text returns the previews for a terminal, with ANSI colours if color is set. A release about which there is nothing to
// say is only counted.
func (all *Previews) Text(color bool) string {
	return all.text(color, (*Preview).text)
}

// Summary is like [Previews.Text], without any value or diff.
func (all *Previews) Summary(color bool) string {
	return all.text(color, (*Preview).summary)
}

func (all *Previews) text(color bool, format func(*Preview, bool, string) string) string {
	p := newPrinter(color)
	for _, v := range all.notable() {
		p.WriteString("\n" + format(v, color, ""))
	}

	p.section("No preview", display.Red, all.failureMessages())
	p.section("Notes", display.Plain, all.Notes)
	p.ending(limits(all.Releases...), all.counts())
	return strings.TrimPrefix(p.String(), "\n")
}

// Text returns the comparison for a terminal, with ANSI colours if color is set.
func (v *Values) Text(color bool) string {
	other := "the given values"
	if v.To != nil {
		other = v.To.String()
	}

	p := newPrinter(color)
	p.line(0, display.Bold, "Values of release %s: %s -> %s", v.Release, v.From, other)
	p.changes(v.Values)
	if !v.Changed {
		p.line(0, display.Plain, "No difference.")
	}
	return p.String()
}
