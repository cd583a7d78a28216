package view

import (
	"fmt"
	"slices"

	"github.com/driftscan/driftscan/report"
)

// Outcome sums up a report in one word.
type Outcome string

// The outcomes.
const (
	// Clean says that everything was checked, and is in sync.
	Clean Outcome = "clean"
	// Partial says that no drift was found, but that this is not the whole truth. The report is empty or narrowed by
	// severity, has acknowledged errors, left out what Argo CD deploys, or carries drift forward that it could not check again.
	Partial Outcome = "partial"
	// Drift says that the scan was complete, and found drift.
	Drift Outcome = "drift"
	// Incomplete says that the scan was aborted, or has an error that is not acknowledged.
	Incomplete Outcome = "incomplete"
)

// Verdict returns the outcome of a report, and a sentence that states it, without a full stop. The sentence holds no text
// from the cluster.
func Verdict(r *report.Report) (Outcome, string) {
	outcome, sentence := verdictOnScanned(r)
	if hasUncheckedMarks(r) {
		sentence += "; objects that carry Argo CD's marks were not checked"
	}
	return outcome, sentence
}

// hasUncheckedMarks reports whether a scan met objects that Argo CD deploys through an Application which it did not see.
func hasUncheckedMarks(r *report.Report) bool {
	return slices.ContainsFunc(r.Clusters, func(c report.Cluster) bool {
		return slices.ContainsFunc(c.Scope.Notes, func(n report.Note) bool { return n.Topic == report.TopicArgoCDMarks })
	})
}

// verdictOnScanned is Verdict for the releases that the scans found.
func verdictOnScanned(r *report.Report) (Outcome, string) {
	releases := Count(r.Summary.Releases, "release")
	drifted, unrecorded := countDriftedReleases(r)
	notInstalled := countNotInstalled(r)
	caveats := caveatClauses(r, notInstalled)
	stale := staleClause(r)
	wasAborted := slices.ContainsFunc(r.Clusters, func(c report.Cluster) bool { return c.Aborted })
	besides := ""
	if unrecorded > 0 {
		besides = ", with objects of " + Count(unrecorded, "unrecorded release")
	}

	switch {
	case !r.Complete || wasAborted:
		return Incomplete, fmt.Sprintf("Incomplete scan: drift found in %d of %s%s", drifted, releases, caveats+besides)
	case drifted > 0 || notInstalled > 0:
		return Drift, fmt.Sprintf("%d of %s drifted%s", drifted, releases, caveats+besides) + knownClause(r)
	case slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return f.IsDrift() }):
		return Drift, "Objects of unrecorded releases found, beside " + releases + caveats + knownClause(r)
	case r.Summary.Releases == 0:
		return Partial, "No releases scanned" + stale
	case caveats != "" || stale != "" || r.Summary.Errors > 0 || hasUncheckedMarks(r):
		return Partial, "No drift found in " + releases + caveats + stale
	default:
		return Clean, releases + " in sync with " + comparedWith(r)
	}
}

// countDriftedReleases counts the releases with drift: those that were scanned, and those of which only objects were found.
// Unlike Summary.Drifted, it includes those that also have errors.
func countDriftedReleases(r *report.Report) (scanned, unrecorded int) {
	hasDrift, hasObjects := map[report.ReleaseKey]bool{}, map[report.ReleaseKey]bool{}
	for _, f := range r.Findings {
		if !f.IsDrift() {
			continue
		}
		for _, key := range f.ReleaseKeys() {
			hasDrift[key] = true
		}
		if f.Resource != nil {
			hasObjects[f.ReleaseKey()] = true
		}
	}
	for _, release := range r.Releases {
		delete(hasObjects, release.Key())
	}
	return countFunc(r.Releases, func(release report.Release) bool { return hasDrift[release.Key()] }), len(hasObjects)
}

// countNotInstalled counts the desired releases that are not installed.
func countNotInstalled(r *report.Report) int {
	return countFunc(r.Findings, func(f report.Finding) bool {
		return f.IsDrift() && f.IsAboutPresence() && f.Field == report.FieldInstalled
	})
}

// caveatClauses returns what must be said after a count of releases, or "" if the count needs no qualification.
func caveatClauses(r *report.Report, notInstalled int) string {
	text := ""
	if least := minSeverity(r); least != "" {
		text += fmt.Sprintf(" at %s or above", least)
	}

	incomplete := countFunc(r.Releases, func(release report.Release) bool { return release.State == report.Incomplete && !release.IsUnsynced() })
	if incomplete > 0 {
		text += fmt.Sprintf(", %d not fully checked", incomplete)
	}
	if unsynced := countFunc(r.Releases, report.Release.IsUnsynced); unsynced > 0 {
		text += fmt.Sprintf(", %d never synced", unsynced)
	}

	if notInstalled > 0 {
		text += fmt.Sprintf(", %s not installed", Count(notInstalled, "desired release"))
	}
	return text
}

// minSeverity returns the highest severity that any scan was narrowed to. It returns "" up to low, which hides no drift.
func minSeverity(r *report.Report) report.Severity {
	var highest report.Severity
	for _, c := range r.Clusters {
		if c.Scope.MinSeverity.Rank() > max(highest.Rank(), report.Low.Rank()) {
			highest = c.Scope.MinSeverity
		}
	}
	return highest
}

// staleClause returns the clause that counts the baseline's drift which was not checked again, or "" if there is none.
func staleClause(r *report.Report) string {
	stale := countFunc(r.Findings, func(f report.Finding) bool { return f.Severity != report.Info && f.Baseline == report.Stale })
	if stale == 0 {
		return ""
	}
	return ", but " + Count(stale, "earlier finding") + " could not be checked again"
}

// knownClause returns the clause that counts the drift which the baseline had too, or "" if there is none. Such drift does
// not fail a run, and a run that passes must not be taken for one without drift.
func knownClause(r *report.Report) string {
	known := countFunc(r.Findings, func(f report.Finding) bool { return f.Severity != report.Info && f.Baseline.IsKnown() })
	if known == 0 {
		return ""
	}
	return ", and known drift still stands (" + Count(known, "finding") + ")"
}

// comparedWith says what the releases were compared with. That matters, since without a desired state a
// `helm upgrade --set` goes unseen.
func comparedWith(r *report.Report) string {
	withDesired := 0
	caveat := ""
	for _, release := range r.Releases {
		if release.Coverage == nil || !release.Coverage.Desired {
			continue
		}

		withDesired++
		if slices.ContainsFunc(release.Coverage.Skipped, func(s report.Skipped) bool { return len(s.Fields) > 0 }) {
			caveat = ", as far as that could be compared"
		}
	}

	switch withDesired {
	case 0:
		return records(r)
	case len(r.Releases):
		return records(r) + " and the desired state" + caveat
	default:
		return fmt.Sprintf("%s, and %d of them with the desired state", records(r), withDesired) + caveat
	}
}

// records names what says how the releases' objects should be.
func records(r *report.Report) string {
	switch countFunc(r.Releases, IsApplication) {
	case 0:
		return "Helm's records"
	case len(r.Releases):
		return "what Argo CD applied"
	default:
		return "Helm's records or what Argo CD applied"
	}
}

// countFunc counts the items that match.
func countFunc[T any](items []T, matches func(T) bool) int {
	n := 0
	for _, item := range items {
		if matches(item) {
			n++
		}
	}
	return n
}
