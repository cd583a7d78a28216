package result

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/driftscan/driftscan/internal/terminal"
	"github.com/driftscan/driftscan/report"
)

// Text returns the preview for a person to read.
func (v *Preview) Text(color bool) string {
	p := page{Painter: terminal.Painter{Color: color}}
	p.line(0, terminal.Bold, "%s", v.title())
	if len(v.Values) > 0 {
		p.heading("Values")
		p.changes(v.Values)
	}
	for _, o := range v.Objects {
		p.object(o)
	}
	p.drift(v.Drift)
	p.ending(v)
	return p.String()
}

// Summary is Text without any value or diff: a line for each object that changes, and for each drift that is not kept.
func (v *Preview) Summary(color bool) string {
	p := page{Painter: terminal.Painter{Color: color}}
	p.line(0, terminal.Bold, "%s", v.title())
	var objects, drift []string
	for _, o := range v.Objects {
		objects = append(objects, o.name()+" "+o.outcome())
	}
	for _, d := range v.Drift {
		if d.Fate != Kept {
			drift = append(drift, fmt.Sprintf("%-11s  %s", d.Fate.words(), strings.TrimSpace(d.Resource.String()+" "+d.Field)))
		}
	}
	p.section("Objects", terminal.Plain, objects)
	p.section("Drift", terminal.Yellow, drift)
	p.ending(v)
	return p.String()
}

func (v *Preview) title() string {
	switch {
	case v.Uninstall:
		return fmt.Sprintf("Uninstall of release %s: %s", v.Release, v.To)
	case v.From == nil:
		return fmt.Sprintf("Install of release %s: %s, applied %s", v.Release, v.To, v.Apply)
	default:
		return fmt.Sprintf("Upgrade of release %s: %s -> %s, applied %s", v.Release, v.From, v.To, v.Apply)
	}
}

func (v *Preview) refusalMessages() (messages []string) {
	for _, refusal := range v.Refusals {
		messages = append(messages, refusal.Message)
	}
	return messages
}

func (v *Preview) errorMessages() (messages []string) {
	for _, e := range v.Errors {
		messages = append(messages, e.Message)
	}
	return messages
}

// ending writes what follows the changes.
func (p *page) ending(v *Preview) {
	p.section("Helm would refuse this", terminal.Red, v.refusalMessages())
	p.section("Not checked", terminal.Red, v.errorMessages())
	p.section("Warnings", terminal.Yellow, v.Warnings)
	p.heading("%s", v.tally())
}

func (p *page) section(title string, style terminal.Style, lines []string) {
	if len(lines) > 0 {
		p.heading("%s", title)
	}
	for _, line := range lines {
		p.line(1, style, "%s", line)
	}
}

func (o Object) name() string {
	if o.Hook != nil {
		return o.Resource.String() + " (" + strings.Join(o.Hook, ", ") + " hook)"
	}
	return o.Resource.String()
}

// outcome returns the words that follow an object's name.
func (o Object) outcome() string {
	switch o.Action {
	case LeftBehind:
		return "is left behind, under helm.sh/resource-policy: keep"
	case Renamed:
		return "is renamed from " + o.RenamedFrom.String() + ", which Helm deletes"
	case Adopted:
		return "exists already, and is compared with the live object"
	default:
		return "is " + string(o.Action)
	}
}

func (p *page) object(o Object) {
	p.heading("%s %s", o.name(), o.outcome())
	p.objectBody(o)
}

func (p *page) objectBody(o Object) {
	switch a := o.Adoption; {
	case a == nil:
	case a.Taken && a.Owner != nil:
		p.line(1, terminal.Yellow, "Helm takes it from release %s, which could still change or delete it.", a.Owner)
	case a.Taken:
		p.line(1, terminal.Plain, "Helm takes it, under --take-ownership.")
	case a.Allowed:
		p.line(1, terminal.Plain, "Its ownership markers let Helm take it.")
	default:
		if a.Owner != nil {
			p.line(1, terminal.Yellow, "It belongs to release %s, which could still change or delete it.", a.Owner)
		}
		p.line(1, terminal.Yellow, "Its ownership markers do not let Helm take it. These commands would:")
		for _, command := range a.Commands {
			p.line(2, terminal.Plain, "%s", command)
		}
	}
	p.diff(0, o.Diff)
}

var fateStyles = map[Fate]terminal.Style{Overwritten: terminal.Yellow, Conflict: terminal.Red}

func (p *page) drift(all []Drift) {
	if len(all) > 0 {
		p.heading("Drift")
	}
	p.driftBody(all)
}

func (p *page) driftBody(all []Drift) {
	var last report.Resource
	for _, d := range all {
		if *d.Resource != last {
			last = *d.Resource
			p.line(1, terminal.Plain, "%s", last)
		}
		p.line(2, fateStyles[d.Fate], "%-11s  %s", d.Fate.words(), d.describe())
		p.diff(4, d.Diff)
	}
}

func (f Fate) words() string {
	if f == Conflict {
		return "in conflict"
	}
	return string(f)
}

func (d Drift) describe() (text string) {
	switch {
	case d.Type == report.TypeMissing:
		text = "the object is missing"
	case d.Type == report.TypeUnlisted:
		text = "the object is marked as the release's, but is not in its manifest"
	case d.Type == report.TypeAdded:
		text = fmt.Sprintf("%s was added: %s", d.Field, d.Actual)
	case d.Type == report.TypeRemoved:
		text = fmt.Sprintf("%s was removed: %s", d.Field, d.Expected)
	case d.Diff != "":
		text = d.Field + " was edited"
	default:
		text = fmt.Sprintf("%s was changed: %s -> %s", d.Field, d.Expected, d.Actual)
	}
	if d.ChangedBy != nil {
		text += " (" + d.ChangedBy.Manager + ")"
	}
	if d.IgnoredBy != nil {
		text += "; scans ignore this, under the rule " + d.IgnoredBy.Rule
	}
	if d.Declared {
		text += "; the new chart agrees"
	}
	return text
}

// tally counts what the preview holds, in words that are all its own.
func (v *Preview) tally() string {
	counts := map[string]int{"suppressed": v.Suppressed}
	for _, o := range v.Objects {
		counts[string(o.Action)]++
	}
	for _, d := range v.Drift {
		counts[d.Fate.words()]++
	}
	count := func(words ...string) string {
		var parts []string
		for _, word := range words {
			if counts[word] > 0 {
				parts = append(parts, fmt.Sprintf("%d %s", counts[word], strings.ReplaceAll(word, "-", " ")))
			}
		}
		return strings.Join(parts, ", ")
	}
	text := "Objects: " + cmp.Or(count("added", "changed", "renamed", "adopted", "removed", "left-behind", "suppressed"), "no change") + "."
	if len(v.Drift) > 0 {
		text += " Drift: " + count("overwritten", "kept", "in conflict") + "."
	}
	if len(v.Refusals) > 0 {
		text += " Helm would refuse this."
	}
	if !v.Complete {
		text += " The preview is incomplete."
	}
	return text
}
