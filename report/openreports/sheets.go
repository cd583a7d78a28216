package openreports

import (
	"fmt"
	"slices"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/view"
)

// This file decides which results each release and each cluster has.

// sheet holds the results of a release, or of a cluster as a whole.
type sheet struct {
	results []result
	// ended is how many more results the baseline may have had.
	ended int
}

// sheets holds a sheet for each release, and for each cluster under a key with no release.
type sheets struct {
	report *report.Report
	byKey  map[report.ReleaseKey]*sheet
}

// sheetsOf returns the sheets of all that the report's scans were to check. There is at least one.
func sheetsOf(r *report.Report) map[report.ReleaseKey]*sheet {
	s := sheets{report: r, byKey: map[report.ReleaseKey]*sheet{}}
	for _, scan := range r.Clusters {
		s.of(report.ReleaseKey{Cluster: scan.Name})
	}
	for _, release := range missedReleases(r) {
		own := releaseResult(unchecked, "The scan did not read this release. Its errors or its notes say why.")
		if r.Complete {
			own.Result = skip
		}
		s.add(release.Key(), own)
	}
	s.addFindings()
	s.addErrors()
	s.addVerdicts()
	s.countEnded()
	return s.byKey
}

// of returns a sheet. It makes that and its cluster's, if need be.
func (s sheets) of(key report.ReleaseKey) *sheet {
	for _, each := range []report.ReleaseKey{key, {Cluster: key.Cluster}} {
		if s.byKey[each] == nil {
			s.byKey[each] = &sheet{}
		}
	}
	return s.byKey[key]
}

func (s sheets) add(key report.ReleaseKey, r result) {
	own := s.of(key)
	own.results = append(own.results, r.about(s.report, key))
}

// missedReleases returns the baseline's releases that the scans were meant to list, and did not. Their last results must not stand.
func missedReleases(r *report.Report) []report.Release {
	lostShard := slices.ContainsFunc(r.Errors, func(e report.Error) bool { return e.Code == report.CodeShardMissing })
	scanned, listed := view.Clusters(r), r.ReleasesByKey()
	return slices.DeleteFunc(slices.Clone(r.Unscanned), func(release report.Release) bool {
		if !slices.Contains(scanned, release.Cluster) {
			return !lostShard
		}
		scan := r.ScanOf(release.Key())
		_, isListed := listed[release.Key()]
		return isListed || scan.Name == "" || (scan.Complete && !scan.Aborted && scan.Scope.Selector != "")
	})
}

// addFindings adds each finding once. A stale one is left out if no scan was meant for its release, whose Report then stays as
// it is. The other releases on which attached objects act each get one result for all of those.
func (s sheets) addFindings() {
	shared := map[report.ReleaseKey][]*report.Finding{}
	for _, f := range view.WorstFirst(s.report.Findings) {
		keys := slices.DeleteFunc(f.ReleaseKeys(), func(key report.ReleaseKey) bool {
			return f.Baseline == report.Stale && s.byKey[key] == nil && s.report.ScanOf(key).Name == ""
		})
		for i, key := range keys {
			if i == 0 {
				s.add(key, findingResult(s.report, f))
			} else {
				shared[key] = append(shared[key], f)
			}
		}
	}

	for key, findings := range shared {
		s.add(key, sharedResult(findings))
	}
}

// addErrors adds one result for the errors of each release and code. An error of no cluster is one of every cluster.
func (s sheets) addErrors() {
	type kind struct {
		release        report.ReleaseKey
		code           report.Code
		isAcknowledged bool
	}
	clusters := map[string]bool{}
	for key := range s.byKey {
		clusters[key.Cluster] = true
	}
	if len(clusters) == 0 {
		clusters[""] = true
		s.of(report.ReleaseKey{})
	}

	var kinds []kind
	byKind := map[kind][]report.Error{}
	for _, e := range s.report.Errors {
		k := kind{e.ReleaseKey(), e.Code, e.Acknowledged != nil}
		if byKind[k] == nil {
			kinds = append(kinds, k)
		}
		byKind[k] = append(byKind[k], e)
	}

	for _, k := range kinds {
		if k.release != (report.ReleaseKey{}) {
			s.add(k.release, errorResult(s.report, byKind[k]))
			continue
		}
		for cluster := range clusters {
			s.add(report.ReleaseKey{Cluster: cluster}, errorResult(s.report, byKind[k]))
		}
	}
}

// addVerdicts adds a result for each release whose others do not tell its state. It alone gives a pass.
func (s sheets) addVerdicts() {
	lacksDesired := map[string]bool{}
	for _, e := range s.report.Errors {
		if e.Release == nil && e.Topic == report.TopicDesired {
			lacksDesired[e.Cluster] = true
		}
	}

	for _, release := range s.report.Releases {
		key, scan := release.Key(), s.report.ScanOf(release.Key())
		has := func(wanted ...status) bool {
			return slices.ContainsFunc(s.of(key).results, func(r result) bool { return slices.Contains(wanted, r.Result) })
		}

		switch {
		case release.State == report.Incomplete || scan.Aborted || lacksDesired[release.Cluster]:
			if !has(unchecked, skip) {
				s.add(key, releaseResult(unchecked, "The release was not fully checked. The ClusterReport of its cluster says why."))
			}
		case has(fail):
		case release.State == report.InSync:
			s.add(key, releaseResult(pass, fmt.Sprintf("No drift was found in %s.", view.Count(release.Resources, "object"))))
		default:
			s.add(key, releaseResult(warn, "The release has drift of a severity that this report leaves out."))
		}
	}
}

// countEnded notes what the baseline had and this report lacks, so that the objects which held that are emptied.
func (s sheets) countEnded() {
	for _, f := range slices.Concat(s.report.Resolved, s.report.Accepted()) {
		if s.report.ScanOf(f.ReleaseKey()).Name != "" {
			s.of(f.ReleaseKey()).ended++
		}
	}
	for _, e := range s.report.NewEvents() {
		if e.Type == report.Uninstalled && s.report.ScanOf(e.ReleaseKey()).Name != "" {
			s.of(e.ReleaseKey()).ended++
		}
	}
}
