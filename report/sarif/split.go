package sarif

import (
	"cmp"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/report"
)

// scan is the part of a report that becomes one run.
type scan struct {
	cluster  report.Cluster
	category string
	findings []*report.Finding
	errors   []report.Error
}

// split divides a report's findings and errors among its scans.
func split(r *report.Report) []*scan {
	var scans []*scan
	byCluster := map[string][]*scan{}
	for _, c := range r.Clusters {
		s := &scan{cluster: c, category: category(c)}
		scans = append(scans, s)
		byCluster[c.Name] = append(byCluster[c.Name], s)
	}

	seen := seenReleases(r)
	selectors := map[report.ReleaseKey]string{}
	for _, release := range slices.Concat(r.Unscanned, r.Releases) {
		selectors[release.Key()] = release.Selector
	}
	for i := range r.Findings {
		f := &r.Findings[i]

		// A finding about several releases is in the run of each, or the dashboard would close an alert that still stands.
		runOf := map[report.ReleaseKey]*scan{}
		var runs []*scan
		for _, key := range f.ReleaseKeys() {
			s := scanFor(byCluster[f.Cluster], key.Release, selectors[key], f.Baseline == report.Stale, seen)
			runOf[key] = s
			if s != nil && !slices.Contains(runs, s) {
				runs = append(runs, s)
			}
		}
		for _, s := range runs {
			part := f
			if len(f.Releases) > 0 {
				only, _ := f.Only(func(key report.ReleaseKey, _ report.Labels) bool { return runOf[key] == s })
				part = &only
			}
			s.findings = append(s.findings, part)
		}
	}

	for _, e := range r.Errors {
		affected := byCluster[e.Cluster]
		switch {
		case e.Cluster == "":
			// A missing shard belongs to no cluster, so every run shows it.
			affected = scans
		case e.Release != nil && len(affected) > 0:
			affected = []*scan{bestScanFor(affected, *e.Release, selectors[e.ReleaseKey()])}
		}

		for _, s := range affected {
			s.errors = append(s.errors, e)
		}
	}
	return scans
}

// scanFor returns the scan whose run gets a finding about a release, or nil.
func scanFor(scans []*scan, release report.ReleaseRef, selector string, isStale bool, seen map[report.ReleaseKey]bool) *scan {
	if isStale {
		// In the run of another scope, the finding would duplicate the alert that a wider scan opened.
		scans = slices.DeleteFunc(slices.Clone(scans), func(s *scan) bool { return !s.mayInclude(release, seen) })
	}
	if len(scans) == 0 {
		return nil
	}
	return bestScanFor(scans, release, selector)
}

// seenReleases returns the releases that were scanned or have an error. The error of a whole cluster is under a key with
// an empty Release.
func seenReleases(r *report.Report) map[report.ReleaseKey]bool {
	seen := map[report.ReleaseKey]bool{}
	for _, release := range r.Releases {
		seen[release.Key()] = true
	}
	for _, e := range r.Errors {
		seen[e.ReleaseKey()] = true
	}
	return seen
}

// mayInclude reports whether the scan may have been asked for a release, whether or not it could check it.
//
// A selector cannot be applied to a release that the scan did not read. So it is known to leave a release out only if
// the scan listed every record, and did not see that release.
func (s *scan) mayInclude(release report.ReleaseRef, seen map[report.ReleaseKey]bool) bool {
	c := s.cluster
	if !c.Scope.Includes(release) {
		return false
	}
	if c.Scope.Selector == "" || seen[report.ReleaseKey{Cluster: c.Name, Release: release}] {
		return true
	}

	hasClusterError := seen[report.ReleaseKey{Cluster: c.Name}]
	missedRecords := slices.ContainsFunc(c.Scope.Notes, func(n report.Note) bool { return n.Topic == report.TopicRecords })
	return c.Aborted || hasClusterError || missedRecords
}

// bestScanFor picks, among the scans of one cluster, the one whose run gets a release's results. It prefers one whose filters
// include the release, then one with the selector that found it, and then one that finished, because a dashboard discards the
// run of an aborted scan.
func bestScanFor(scans []*scan, release report.ReleaseRef, selector string) *scan {
	penalty := func(s *scan) int {
		n := 0
		if !s.cluster.Scope.Includes(release) {
			n += 4
		}
		// Narrowing a report appends to its selectors.
		if selector != "" && !strings.HasPrefix(s.cluster.Scope.Selector+",", selector+",") {
			n += 2
		}
		if s.cluster.Aborted {
			n++
		}
		return n
	}
	return slices.MinFunc(scans, func(a, b *scan) int { return cmp.Compare(penalty(a), penalty(b)) })
}
