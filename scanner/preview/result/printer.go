package result

import (
	"fmt"
	"strings"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
)

// printer builds text for a terminal. Its own methods escape what they print. The zero value prints without colour.
type printer struct {
	strings.Builder
	display.Painter
}

func newPrinter(color bool) *printer {
	return &printer{Painter: display.Painter{Color: color}}
}

// line prints one line, indented by a number of levels.
func (p *printer) line(level int, style display.Style, format string, args ...any) {
	p.WriteString(strings.Repeat("  ", level) + p.Paint(style, fmt.Sprintf(format, args...)) + "\n")
}

// heading prints a blank line, and then a bold one.
func (p *printer) heading(text string) {
	p.WriteByte('\n')
	p.line(0, display.Bold, "%s", text)
}

// ending prints a blank line, the limits if there are any, and the counts in bold.
func (p *printer) ending(limits, counts string) {
	p.WriteString("\n" + limits)
	p.line(0, display.Bold, "%s", counts)
}

// section prints a heading over some lines, or nothing if there are none.
func (p *printer) section(title string, style display.Style, lines []string) {
	if len(lines) == 0 {
		return
	}

	p.heading(title)
	for _, line := range lines {
		p.line(1, style, "%s", line)
	}
}

// diff prints a unified diff, indented by a number of levels.
func (p *printer) diff(level int, diff string) {
	for _, line := range p.Diff(diff) {
		p.WriteString(strings.Repeat("  ", level) + line + "\n")
	}
}

// changes prints each change after "+", "-" or "~".
func (p *printer) changes(changes []Change) {
	for _, c := range changes {
		switch {
		case c.Type == report.TypeAdded:
			p.line(1, display.Green, "+ %s: %s", c.Field, c.After)
		case c.Type == report.TypeRemoved:
			p.line(1, display.Red, "- %s: %s", c.Field, c.Before)
		case c.Diff != "":
			p.line(1, display.Yellow, "~ %s", c.place())
			p.diff(3, c.Diff)
		default:
			p.line(1, display.Yellow, "~ %s: %s -> %s", c.place(), c.Before, c.After)
		}
	}
}

// objectBody prints whether Helm may adopt an object, if that is in question, and then the object's diff.
func (p *printer) objectBody(o Object) {
	if o.Adoption != nil {
		p.adoption(o.Adoption)
	}
	for _, c := range o.Fields {
		if c.Random {
			p.line(1, display.Plain, "Every upgrade makes %s anew, from randomness or the clock.", c.Field)
		}
	}
	p.diff(0, o.Diff)
}

func (p *printer) adoption(a *Adoption) {
	switch {
	case a.Taken && a.Owner != nil:
		p.line(1, display.Yellow, "Helm takes it from release %s, which could still change or delete it.", a.Owner)
	case a.Taken:
		p.line(1, display.Plain, "Helm takes it, under --take-ownership.")
	case a.Allowed:
		p.line(1, display.Plain, "Its ownership markers let Helm take it.")
	default:
		if a.Owner != nil {
			p.line(1, display.Yellow, "It belongs to release %s, which could still change or delete it.", a.Owner)
		}
		text := "Its ownership markers do not let Helm take it."
		if len(a.Commands) > 0 {
			text += " These commands would:"
		}
		p.line(1, display.Yellow, "%s", text)
		for _, command := range a.Commands {
			p.line(2, display.Plain, "%s", command)
		}
	}
}

var fateStyles = map[Fate]display.Style{Overwritten: display.Yellow, Conflict: display.Red}

// drift prints each piece of drift under its object. The drift of one object must be adjacent.
func (p *printer) drift(all []Drift) {
	var subject string
	for _, d := range all {
		if d.subject() != subject {
			subject = d.subject()
			p.line(1, display.Plain, "%s", subject)
		}

		p.line(2, fateStyles[d.Fate], "%s  %s", d.Fate.column(), d.describe())
		p.diff(4, d.Diff)
	}
}
