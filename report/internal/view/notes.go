package view

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
)

// Notes returns sentences on what the scans did not look at, and on the rules that matched nothing.
func Notes(r *report.Report) []string {
	type said struct{ cluster, note string }
	var all []said
	for _, c := range r.Clusters {
		if note := FilterNote(c.Scope); note != "" {
			all = append(all, said{c.Name, note})
		}
		for _, note := range c.Scope.Notes {
			const maxKinds = 8 // more are named on the page, and in JSON
			if len(note.Kinds) > maxKinds {
				note.Message = strings.Replace(note.Message, strings.Join(note.Kinds, ", "), display.JoinFirst(note.Kinds, 1), 1)
			}
			all = append(all, said{c.Name, note.Message})
		}
	}

	var notes []string
	withCluster := len(Clusters(r)) > 1
	for _, same := range groupBy(all, func(s said) string { return s.note }) {
		var clusters []string
		for _, s := range same {
			clusters = append(clusters, s.cluster)
		}
		if withCluster {
			same[0].note = strings.Join(slices.Compact(clusters), ", ") + ": " + same[0].note
		}
		notes = append(notes, same[0].note)
	}
	return slices.Concat(notes, skippedNotes(r), UnusedRuleNotes(r.Rules))
}

// FilterNote returns the sentence that states a scan's filters, or "" if it had none.
func FilterNote(s report.Scope) string {
	var filters []string
	addNames := func(what string, names []string) {
		if len(names) > 0 {
			filters = append(filters, what+" "+strings.Join(names, ", "))
		}
	}

	addNames("namespace", s.Namespaces)
	addNames("every namespace but", s.ExcludeNamespaces)
	addNames("release", s.Releases)
	addNames("every release but", s.ExcludeReleases)
	if s.Selector != "" {
		filters = append(filters, "releases labelled "+s.Selector)
	}
	if s.MinSeverity != "" {
		filters = append(filters, "findings at "+string(s.MinSeverity)+" or above")
	}

	if len(filters) == 0 {
		return ""
	}
	return "The scan was narrowed to " + strings.Join(filters, "; ") + "."
}

// UnusedRuleNotes returns a sentence for each of the user's rules that matched nothing.
func UnusedRuleNotes(rules report.Rules) []string {
	var notes []string
	for _, rule := range rules.Unused {
		notes = append(notes, "Rule "+rule+" matched nothing.")
	}
	return notes
}

// SkippedNote returns the sentence that says why something was not compared.
func SkippedNote(reason, what string) string {
	return fmt.Sprintf("Not compared, since %s: %s.", reason, what)
}

// skippedNotes returns one sentence for each reason for which parts of releases were skipped.
func skippedNotes(r *report.Report) []string {
	names := NewNames(r)
	// byReason holds the releases for each reason and each part.
	byReason := map[string]map[string][]string{}
	for _, release := range r.Releases {
		if release.Coverage == nil {
			continue
		}
		for _, skipped := range release.Coverage.Skipped {
			if byReason[skipped.Reason] == nil {
				byReason[skipped.Reason] = map[string][]string{}
			}
			parts := byReason[skipped.Reason]
			parts[skipped.What] = append(parts[skipped.What], names.Release(release.Cluster, release.Ref()))
		}
	}

	var notes []string
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		var parts []string
		for what, releases := range byReason[reason] {
			parts = append(parts, what+" in "+joinFewDistinct(releases))
		}
		notes = append(notes, SkippedNote(reason, joinFewDistinct(parts)))
	}
	return notes
}
