package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/fix"
)

// Layout holds a report's findings and fixes in the order and the words in which people read them.
type Layout struct {
	Groups []Group
	// Caveats holds what several lines would say. Those lines give its number.
	Caveats List
}

// Group holds the findings of one release, or of several that share them, and then their fixes.
type Group struct {
	// Name names the release, and its cluster if the report has several.
	Name string
	// About gives the state, the chart and the revision.
	About    string
	Findings []Finding
	Fixes    []Fix
}

// Finding is a finding with its words.
type Finding struct {
	*report.Finding
	ShortID string
	// Title says what the finding is about. Lines has the rest, but for its diff.
	Title Line
	Lines []Line
}

// Fix is one step of a release's plan, or a caution before those.
type Fix struct {
	// Label is "first" for a caution, "or" for an alternative, and otherwise "fix".
	Label string
	Line  Line
	// Command stands under the line, unless it is empty.
	Command string
	Step    fix.Step
}

// Detail says how much [Arrange] shows.
type Detail struct {
	// Info lists the info findings too.
	Info bool
	// Commands gives each command whole. Without it, a long one is only named, or left out if it is an alternative, and
	// a folder is named once for sources that follow each other.
	Commands bool
}

// Arrange returns the findings by release and then by object, worst first at each level.
func Arrange(r *report.Report, detail Detail) Layout {
	names := NewNames(r)
	advisor := fix.NewAdvisor(r)
	releases := r.ReleasesByKey()
	shown := slices.DeleteFunc(WorstFirst(r.Findings), func(f *report.Finding) bool { return f.Severity == report.Info && !detail.Info })

	layout := Layout{Caveats: List{Title: "Caveats"}}
	for _, findings := range groupBy(shown, groupKeyOf) {
		findings = slices.Concat(groupBy(findings, SubjectKeyOf)...)
		plan := advisor.Plan(findings)
		group := Group{Name: names.Releases(findings[0]), About: aboutRelease(releases, findings[0])}
		sources := citer{isBrief: !detail.Commands}
		for _, f := range findings {
			group.Findings = append(group.Findings, Finding{Finding: f, ShortID: names.ID(f), Title: titleOf(f), Lines: linesOf(f, plan, &sources)})
		}
		for _, caution := range plan.Cautions {
			group.Fixes = append(group.Fixes, Fix{Label: "first", Line: line(":").saying(caution)})
		}
		for _, step := range plan.Steps {
			// An alternative that cannot be run as shown would only be a second fix to read.
			if detail.Commands || len(step.Findings) > 0 || step.Brief == "" {
				group.Fixes = append(group.Fixes, names.fixOf(step, detail))
			}
		}
		layout.Groups = append(layout.Groups, group)
	}
	layout.placeCaveats()
	return layout
}

// groupKeyOf keeps what acts on several releases apart from the findings of each.
func groupKeyOf(f *report.Finding) [2]string {
	return [2]string{f.Cluster, strings.Join(releasesOf(f), " ")}
}

// Groups returns the groups of all findings.
func Groups(r *report.Report) []Group {
	return Arrange(r, Detail{Info: true, Commands: true}).Groups
}

// fixOf words a step. Its line follows the label at once, and begins with the ids of the findings that need it.
func (n Names) fixOf(step fix.Step, detail Detail) Fix {
	f := Fix{Label: "or", Line: line(":").saying(step.Text, step.Caveats...), Command: step.Command, Step: step}
	if len(step.Findings) > 0 {
		var ids []string
		for _, finding := range step.Findings {
			ids = append(ids, n.ID(finding))
		}
		const maxIDs = 6
		f.Label, f.Line.format, f.Line.literals = "fix", " %s:", []string{display.JoinFirst(ids, maxIDs)}
	}

	switch {
	case detail.Commands || step.Brief == "":
	case step.IsEvident:
		f.Line, f.Command = line(f.Line.format+" %s", append(f.Line.literals, step.Brief)...).saying("", step.Caveats...), ""
		f.Line.endsInCommand = true
	default:
		f.Command = step.Brief
	}
	return f
}

// placeCaveats puts each caveat into its line or, if several lines have it, into the layout's list.
func (l *Layout) placeCaveats() {
	var lines []*Line
	for _, group := range l.Groups {
		for i := range group.Findings {
			f := &group.Findings[i]
			lines = append(lines, &f.Title)
			for j := range f.Lines {
				lines = append(lines, &f.Lines[j])
			}
		}
		for i := range group.Fixes {
			lines = append(lines, &group.Fixes[i].Line)
		}
	}

	uses := map[string]int{}
	for _, line := range lines {
		for _, caveat := range line.caveats {
			uses[caveat]++
		}
	}

	// A few words are read faster than a number is looked up.
	const maxRepeated = 32
	numberOf := map[string]int{}
	for _, line := range lines {
		var numbers []int
		for _, caveat := range line.caveats {
			if uses[caveat] == 1 || len(caveat) <= maxRepeated {
				line.prose = append(line.prose, caveat)
				continue
			}
			if numberOf[caveat] == 0 {
				numberOf[caveat] = len(numberOf) + 1
				l.Caveats.Items = append(l.Caveats.Items, Line{format: fmt.Sprintf("[%d]", numberOf[caveat])}.saying(caveat))
			}
			numbers = append(numbers, numberOf[caveat])
		}
		if len(numbers) > 0 {
			slices.Sort(numbers)
			line.ending = strings.ReplaceAll(fmt.Sprint(numbers), " ", ", ")
		}
	}
}

// groupBy returns the items grouped by a key. The groups are in the order in which their keys first occur.
func groupBy[T any, Key comparable](items []T, keyOf func(T) Key) [][]T {
	var groups [][]T
	indexOf := map[Key]int{}
	for _, item := range items {
		key := keyOf(item)
		i, isKnown := indexOf[key]
		if !isKnown {
			i = len(groups)
			indexOf[key] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

// SubjectKey identifies the [Subject] of a finding within its release. The name alone would not do, since two API groups
// can have the same kind.
type SubjectKey struct {
	object report.ObjectKey
	name   string
}

// SubjectKeyOf returns the key of a finding's subject.
func SubjectKeyOf(f *report.Finding) SubjectKey {
	return SubjectKey{object: f.ObjectKey(), name: Subject(f)}
}

// stateWords describes the state of a release that has findings. It avoids "in sync", which only the verdict says, since
// only that knows whether the scan was whole.
var stateWords = map[report.State]string{
	report.Drifted:    "drifted",
	report.Incomplete: "not fully checked",
	report.InSync:     "nothing current above info",
}

// aboutRelease returns the state, the chart and the revision of a finding's release, or says why they are not known.
func aboutRelease(releases map[report.ReleaseKey]report.Release, f *report.Finding) string {
	release, isListed := releases[f.ReleaseKey()]
	switch {
	case len(f.Releases) > 0:
		return "attached to each"
	case !isListed && f.Baseline == report.Stale:
		return "not scanned this time"
	case !isListed && f.Controller != nil:
		return f.Controller.Resource.String()
	case !isListed:
		return "no release record"
	}

	return strings.Join(append([]string{stateWords[release.State]}, Origin(release, release.ComparedRevision)...), " · ")
}

// WorstFirst returns pointers to the findings, ordered by severity and otherwise as given.
func WorstFirst(findings []report.Finding) []*report.Finding {
	sorted := make([]*report.Finding, len(findings))
	for i := range findings {
		sorted[i] = &findings[i]
	}
	slices.SortStableFunc(sorted, func(a, b *report.Finding) int { return cmp.Compare(b.Severity.Rank(), a.Severity.Rank()) })
	return sorted
}
