package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/report"
)

// Outcome is the whole report in a word.
type Outcome string

// A report is Partial when it found no drift but is not the whole truth: it is empty, accepts errors, or carries
// drift forward that it could not check again.
const (
	Clean      Outcome = "clean"
	Partial    Outcome = "partial"
	Drift      Outcome = "drift"
	Incomplete Outcome = "incomplete"
)

// Verdict returns the outcome, and the sentence that states it.
func Verdict(r *report.Report) (Outcome, string) {
	s, unchecked := r.Summary, 0
	for _, release := range r.Releases {
		if release.State == report.Incomplete {
			unchecked++
		}
	}
	releases, drifted := Count(s.Releases, "release"), driftedReleases(r)
	gap, stale := "", staleClause(r)
	if unchecked > 0 {
		gap = fmt.Sprintf(", %d not fully checked", unchecked)
	}
	if least := leastSeverity(r); least != "" {
		gap = fmt.Sprintf(" at %s or above", least) + gap
	}
	missing := missingReleases(r)
	if missing > 0 {
		gap += fmt.Sprintf(", %s not installed", Count(missing, "desired release"))
	}

	switch {
	case !r.Complete || slices.ContainsFunc(r.Clusters, func(c report.Cluster) bool { return c.Aborted }):
		return Incomplete, fmt.Sprintf("Incomplete scan: drift found in %d of %s%s", drifted, releases, gap)
	case drifted > 0 || missing > 0:
		return Drift, fmt.Sprintf("%d of %s drifted%s", drifted, releases, gap)
	case slices.ContainsFunc(r.Findings, isDrift):
		return Drift, "Objects of unrecorded releases found, beside " + releases + gap
	case s.Releases == 0:
		return Partial, "No releases scanned" + stale
	case gap != "" || s.Errors > 0 || stale != "":
		return Partial, "No drift found in " + releases + gap + stale
	default:
		return Clean, releases + " in sync with " + references(r)
	}
}

// leastSeverity returns the severity that a report was narrowed to, or "".
func leastSeverity(r *report.Report) (least report.Severity) {
	for _, c := range r.Clusters {
		if c.Scope.MinSeverity.Rank() > max(least.Rank(), report.Low.Rank()) {
			least = c.Scope.MinSeverity
		}
	}
	return least
}

// references says what the releases were compared with. Without a desired state, a `helm upgrade --set` goes unseen.
func references(r *report.Report) string {
	desired := 0
	caveat := ""
	for _, release := range r.Releases {
		if release.Coverage != nil && release.Coverage.Desired {
			desired++
			if slices.ContainsFunc(release.Coverage.Skipped, func(s report.Skipped) bool { return len(s.Fields) > 0 }) {
				caveat = ", as far as that could be compared"
			}
		}
	}

	switch desired {
	case 0:
		return "Helm's records"
	case len(r.Releases):
		return "Helm's records and the desired state" + caveat
	default:
		return fmt.Sprintf("Helm's records, and %d of them with the desired state", desired) + caveat
	}
}

// missingReleases counts the desired releases that are not installed.
func missingReleases(r *report.Report) (count int) {
	for _, f := range r.Findings {
		if isDrift(f) && f.IsAboutPresence() && f.Field == report.FieldInstalled {
			count++
		}
	}
	return count
}

func staleClause(r *report.Report) string {
	count := 0
	for _, f := range r.Findings {
		if f.Severity != report.Info && f.Baseline == report.Stale {
			count++
		}
	}
	if count == 0 {
		return ""
	}
	return ", but " + Count(count, "earlier finding") + " could not be checked again"
}

func isDrift(f report.Finding) bool { return f.Severity != report.Info && f.Baseline != report.Stale }

// driftedReleases differs from Summary.Drifted in counting those that have errors as well as drift.
func driftedReleases(r *report.Report) (count int) {
	drifted := map[[3]string]bool{}
	for _, f := range r.Findings {
		if isDrift(f) {
			drifted[[3]string{f.Cluster, f.Release.Namespace, f.Release.Name}] = true
		}
	}
	for _, release := range r.Releases {
		if drifted[[3]string{release.Cluster, release.Namespace, release.Name}] {
			count++
		}
	}
	return count
}

// Tally returns the counts that follow the verdict.
func Tally(r *report.Report) []string {
	s := r.Summary
	var severities []string
	for _, severity := range report.Severities() {
		severities = appendCount(severities, s.BySeverity.Of(severity), string(severity))
	}
	parts := []string{objectCount(r), Count(s.Findings, "finding")}
	if s.Findings > 0 {
		parts[1] += " (" + strings.Join(severities, ", ") + ")"
	}
	open, acknowledged := Failures(r)
	if len(open) > 0 {
		parts = append(parts, Count(len(open), "error"))
	}
	if len(acknowledged) > 0 {
		parts = append(parts, Count(len(acknowledged), "acknowledged error"))
	}
	parts = appendCount(parts, s.Ignored, "ignored")
	if b := s.Baseline; b != nil {
		states := appendCount([]string{fmt.Sprint(b.New, " new")}, b.Changed, "changed")
		states = appendCount(states, b.Unchanged, "unchanged")
		states = appendCount(states, b.Stale, "stale")
		states = appendCount(states, b.Resolved, "resolved")
		parts = append(parts, "against the baseline: "+strings.Join(states, ", "))
	}
	return parts
}

func appendCount(list []string, n int, word string) []string {
	if n == 0 {
		return list
	}
	return append(list, fmt.Sprint(n, " ", word))
}

// Count joins a number and a noun with a regular plural.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Notes says what was not looked at, and which rules did nothing.
func Notes(r *report.Report) []string {
	var notes []string
	for _, c := range r.Clusters {
		prefix := ""
		if len(r.Clusters) > 1 {
			prefix = c.Name + ": "
		}
		if filters := narrowing(c.Scope); filters != "" {
			notes = append(notes, prefix+"The scan was narrowed to "+filters+".")
		}
		for _, note := range c.Scope.Notes {
			notes = append(notes, prefix+note.Message)
		}
	}
	notes = append(notes, skippedParts(r)...)
	for _, rule := range r.Rules.Unused {
		notes = append(notes, "Rule "+rule+" matched nothing.")
	}
	return notes
}

func narrowing(s report.Scope) string {
	var parts []string
	add := func(what string, names []string) {
		if len(names) > 0 {
			parts = append(parts, what+" "+strings.Join(names, ", "))
		}
	}
	add("namespace", s.Namespaces)
	add("every namespace but", s.ExcludeNamespaces)
	add("release", s.Releases)
	add("every release but", s.ExcludeReleases)
	if s.Selector != "" {
		parts = append(parts, "releases labelled "+s.Selector)
	}
	if s.MinSeverity != "" {
		parts = append(parts, "findings at "+string(s.MinSeverity)+" or above")
	}
	return strings.Join(parts, "; ")
}

// Scans says of each cluster when it was scanned. The shards of one share a line.
func Scans(r *report.Report) (lines []string) {
	for _, name := range Clusters(r) {
		i := slices.IndexFunc(r.Clusters, func(c report.Cluster) bool { return c.Name == name })
		lines = append(lines, fmt.Sprintf("Cluster %s, scanned %s", name, Time(r.Clusters[i].ScannedAt)))
	}
	return lines
}

// Clusters returns the names of the scanned clusters, each once.
func Clusters(r *report.Report) []string {
	var names []string
	for _, c := range r.Clusters {
		names = append(names, c.Name)
	}
	return slices.Compact(names)
}
