package view

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/fix"
)

// Line is one line for people: our own words around some names or values, and then prose. Both of those can hold any text.
type Line struct {
	format   string
	literals []string
	// prose holds sentences, each of which is escaped by itself.
	prose []string
	// caveats holds the sentences that [Arrange] places: in prose, or by their numbers in ending.
	caveats []string
	ending  string
	// endsInCommand puts the prose into parentheses, so that it is not read as more of the command.
	endsInCommand bool
}

// line returns a Line whose format has a %s for each literal.
func line(format string, literals ...string) Line {
	return Line{format: format, literals: literals}
}

func (l Line) saying(prose string, caveats ...string) Line {
	l.prose, l.caveats = []string{prose}, caveats
	return l
}

// Write returns the line, with a format's escaping for its literals and for its prose.
func (l Line) Write(literal, prose func(string) string) string {
	escaped := make([]any, len(l.literals))
	for i, text := range l.literals {
		escaped[i] = literal(text)
	}

	parts := []string{fmt.Sprintf(l.format, escaped...)}
	for _, sentence := range l.prose {
		switch {
		case sentence == "":
		case l.endsInCommand:
			parts = append(parts, "("+prose(sentence)+")")
		default:
			parts = append(parts, prose(sentence))
		}
	}
	return strings.Join(slices.DeleteFunc(append(parts, l.ending), func(part string) bool { return part == "" }), " ")
}

// titleOf returns a finding's object and field, or else its message. The release's heading gives the usual namespace.
func titleOf(f *report.Finding) Line {
	switch {
	case Field(f) == "":
		own, _, _ := strings.Cut(f.Message, report.HelmSays)
		all := sentences(own)
		return line("").saying(all[0], all[1:]...)
	case isOverride(f):
		return line("%s %s", Subject(f), f.Field)
	case f.Resource == nil:
		return line("%s", f.Field)
	case f.Resource.Namespace == f.Release.Namespace:
		return line("%s %s", f.Resource.Kind+" "+f.Resource.Name, f.Field)
	default:
		return line("%s %s", Subject(f), f.Field)
	}
}

// sentences splits a message, so that what many messages say can be said once.
func sentences(message string) []string {
	all := strings.SplitAfter(message, ". ")
	for i := range all {
		all[i] = strings.TrimSuffix(all[i], " ")
	}
	return all
}

// failedAction is how Helm begins the description of a failed revision. The title has said that already.
var failedAction = regexp.MustCompile(`^\w+ "[^"]*" failed: `)

// linesOf returns all that is shown of a finding besides its headline and its diff.
func linesOf(f *report.Finding, plan fix.Plan, sources *citer) []Line {
	lines, namesSource := valueLines(f)
	add := func(text string, l Line) {
		if text != "" {
			lines = append(lines, l)
		}
	}

	if len(f.Releases) > maxNamed { // otherwise the message names them all
		const maxListed = 50
		lines = append(lines, line("acts on").saying(display.JoinFirst(releasesOf(f), maxListed)))
	}

	if _, reason, found := strings.Cut(f.Message, report.HelmSays); found && Field(f) == "" {
		add(reason, line("Helm says:").saying(failedAction.ReplaceAllString(reason, "")))
	}

	keys, note, author, excuse, novelty := Keys(f), whyNoEffects(f), Author(f), Excuse(f), Novelty(f)
	add(keys, line("keys %s", keys))
	for _, effect := range Effects(f) {
		add(effect, line("").saying(effect))
	}
	add(note, line("").saying("", sentences(note)...))
	add(author, line("by").saying(author))
	if f.Writer() == "" || len(f.AdmittedBy) > 2 { // otherwise the author names them all
		via := strings.Join(f.AdmittedBy, ", ")
		add(via, line("via %s", via))
	}
	// The source of what no template declares is only the release's entry.
	isUndeclared := f.Type == report.TypeUnlisted || f.Type == report.TypeAttached || (f.Resource == nil && f.Field == "")
	if !namesSource && !isUndeclared {
		add(Source(f), line("at %s", sources.cite(f)))
	}
	add(excuse, line("because:").saying("", excuse))
	add(novelty, line("baseline:").saying(novelty))

	left := plan.Unpatched[f]
	add(left.Reason, line(strings.ToLower(left.Label)+":").saying("", left.Reason))
	return lines
}

// citer names the sources of one release's findings, in their order.
type citer struct {
	// isBrief leaves out a folder that the source above has too.
	isBrief bool
	folder  string
}

func (c *citer) cite(f *report.Finding) string {
	if f.Source == nil {
		return ""
	}
	above, source := c.folder, Source(f)
	c.folder, _ = path.Split(f.Source.File)
	if rest, isInside := strings.CutPrefix(source, above); c.isBrief && isInside && above != "" {
		return "…/" + rest
	}
	return source
}

// valueLines returns the lines with a finding's values, and reports whether they name its source.
func valueLines(f *report.Finding) (_ []Line, namesSource bool) {
	const maxSideBySide = 60
	switch expected, actual, ok := Values(f); {
	case !ok:
		return nil, false
	case f.IsAgainstDesired() && expected == notSet:
		return []Line{line("is %s in the release, and not set in the desired state", actual)}, false
	case f.IsAgainstDesired() && strings.Contains(f.Message, "leaves to the chart"):
		return []Line{line("is %s in the release, and %s by the chart's default", actual, expected)}, false
	case f.IsAgainstDesired() && f.Source != nil:
		return []Line{line("is %s in the release, and %s in %s", actual, expected, Source(f))}, true
	case f.IsAgainstDesired():
		return []Line{line("is %s in the release, and %s in the desired state", actual, expected)}, false
	case expected == notSet:
		return []Line{line("added %s", actual)}, false
	case len(expected)+len(actual) > maxSideBySide:
		return []Line{line("expected %s", expected), line("actual   %s", actual)}, false
	default:
		return []Line{line("expected %s, actual %s", expected, actual)}, false
	}
}

// whyNoEffects returns the message of a difference in values or chart that lists no effects, since only the message says
// why. It leaves out a first sentence that only says that the field differs. For any other finding it returns "".
func whyNoEffects(f *report.Finding) string {
	if at := strings.Index(f.Message, "Its effect is not known"); at >= 0 && isOverride(f) {
		return f.Message[at:]
	}
	if len(f.Effects) > 0 || !f.IsAgainstDesired() || f.IsAboutPresence() {
		return ""
	}
	if first, rest, _ := strings.Cut(f.Message, ". "); strings.Contains(first, f.Field) && f.Cause != report.CauseManual {
		return rest
	}
	return f.Message
}
