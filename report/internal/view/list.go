package view

import (
	"slices"

	"github.com/driftscan/driftscan/report"
)

// List is a titled list that stands beside the findings. A format leaves out an empty one.
type List struct {
	Title string
	Items []Line
}

// Lists holds what a report has besides its open findings.
type Lists struct {
	Resolved, Deploys, Ignored, Routine, Notes, KnownGaps, Failures List
}

// NewLists returns the lists of a report.
func NewLists(r *report.Report) Lists {
	names := NewNames(r)
	open, acknowledged := Failures(r)

	// A rule's reason is given with the first finding or error that it covers.
	isSaid := map[report.Waiver]bool{}
	waiver := func(w *report.Waiver) string {
		if w == nil {
			return ""
		} else if isSaid[*w] {
			return "rule " + w.Rule
		}
		isSaid[*w] = true
		return Waiver(w)
	}
	failure := func(f Failure) Line {
		if f.Acknowledged != nil {
			f.Message += " Acknowledged: " + waiver(f.Acknowledged)
		}
		return line("%s (%s):", f.Where, string(f.Code)).saying(f.Message)
	}

	ignored := func(f report.Finding) Line {
		return line("%s:", string(f.Severity)+" "+names.Finding(&f)).saying(waiver(f.IgnoredBy) + firstSeenClause(&f))
	}
	accepted, isAccepted := r.Accepted(), map[string]bool{}
	for _, f := range accepted {
		isAccepted[f.ID] = true
	}
	routine := slices.DeleteFunc(slices.Clone(r.Ignored), func(f report.Finding) bool { return isAccepted[f.ID] })

	return Lists{
		Resolved: listOf("Resolved since the baseline", r.Resolved, func(f report.Finding) Line {
			return line("%s", string(f.Severity)+" "+names.Ended(&f))
		}),
		Deploys:   listOf("Deploys since the baseline", r.NewEvents(), func(e report.Event) Line { return line("%s", names.Event(e)) }),
		Ignored:   listOf("Ignored", accepted, ignored),
		Routine:   listOf("Routine changes", routine, ignored),
		Notes:     listOf("Notes", Notes(r), func(note string) Line { return Line{}.saying(note) }),
		KnownGaps: listOf("Known gaps", acknowledged, failure),
		Failures:  listOf("Could not be checked", open, failure),
	}
}

func listOf[T any](title string, items []T, word func(T) Line) List {
	list := List{Title: title}
	for _, item := range items {
		list.Items = append(list.Items, word(item))
	}
	return list
}
