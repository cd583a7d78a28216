package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/report"
)

// maxNamed is how many releases or checks a folded line names.
const maxNamed = 3

// Folded stands for the info findings of one author.
type Folded struct {
	Author, Summary string
}

// FoldInfo returns a line for each author of info findings, the busiest first.
func FoldInfo(r *report.Report) (lines []Folded) {
	byAuthor := map[string][]*report.Finding{}
	for i := range r.Findings {
		if f := &r.Findings[i]; f.Severity == report.Info {
			byAuthor[actor(f)] = append(byAuthor[actor(f)], f)
		}
	}
	authors := slices.SortedFunc(maps.Keys(byAuthor), func(a, b string) int {
		return cmp.Or(len(byAuthor[b])-len(byAuthor[a]), cmp.Compare(a, b))
	})

	names := NewNames(r)
	for _, author := range authors {
		var releases, reasons []string
		for _, f := range byAuthor[author] {
			releases = append(releases, names.Release(f.Cluster, f.Release))
			reasons = append(reasons, cmp.Or(f.ExcusedBy, &report.Waiver{Rule: f.Check}).Rule)
		}
		summary := fmt.Sprintf("%s in %s (%s)", Count(len(releases), "finding"), fewOf(releases), fewOf(reasons))
		lines = append(lines, Folded{Author: author, Summary: summary})
	}
	return lines
}

// actor names who is behind a finding. What admission rewrites is filed under Helm's name, which would mislead.
func actor(f *report.Finding) string {
	switch {
	case f.IsAgainstDesired():
		return "the desired state"
	case len(f.AdmittedBy) > 0:
		return fewOf(f.AdmittedBy)
	case f.Cause == report.CauseHelm:
		return "Helm or the chart"
	case f.ChangedBy != nil && f.Cause != report.CauseAdmission:
		return f.ChangedBy.Manager
	case f.Cause == report.CauseUnknown, f.Cause == "":
		return "no recorded author"
	default:
		return unnamedActors[f.Cause]
	}
}

// fewOf joins the first few of the distinct names, and counts the rest.
func fewOf(names []string) string {
	distinct := slices.Compact(slices.Sorted(slices.Values(names)))
	if len(distinct) <= maxNamed {
		return strings.Join(distinct, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(distinct[:maxNamed], ", "), len(distinct)-maxNamed)
}

// WithoutInfo returns the groups without their info findings, and without the objects and groups that had no others.
func WithoutInfo(groups []Group) (kept []Group) {
	for _, group := range groups {
		var objects []Object
		for _, object := range group.Objects {
			object.Findings = slices.DeleteFunc(slices.Clone(object.Findings), func(f *report.Finding) bool { return f.Severity == report.Info })
			if len(object.Findings) > 0 {
				objects = append(objects, object)
			}
		}
		if len(objects) > 0 {
			group.Objects = objects
			kept = append(kept, group)
		}
	}
	return kept
}
