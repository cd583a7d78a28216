package cli

import (
	"slices"
	"strings"

	"github.com/driftscan/driftscan/report"
)

// markEmptyScopes gives a report an error wherever it lacks a release, so that no output of it passes for a clean one. A
// report that is incomplete anyway gets none, since it may only have missed the releases.
func markEmptyScopes(r *report.Report, narrowing report.Narrowing) {
	if !r.Complete {
		return
	}
	for _, scope := range emptyScopes(r, narrowing) {
		var clusters []string
		for _, cluster := range r.Clusters {
			clusters = append(clusters, cluster.Name)
		}
		if name, isCluster := strings.CutPrefix(scope, "cluster "); isCluster && slices.Contains(clusters, name) {
			clusters = []string{name}
		} else if len(clusters) == 0 {
			clusters = []string{""}
		}

		message := "No release was found in " + scope + "; check the context and the filters, or give --fail-on-empty=false."
		for _, cluster := range slices.Compact(clusters) {
			r.Errors = append(r.Errors, report.Error{Code: report.CodeNoRelease, Cluster: cluster, Message: message})
		}
	}
	r.Settle()
}

// unmarkEmptyScopes takes those errors out of a saved report. Each run decides anew, by its own flags and for all its parts.
func unmarkEmptyScopes(r *report.Report) {
	if slices.ContainsFunc(r.Errors, isAboutNoRelease) {
		r.Errors = slices.DeleteFunc(r.Errors, isAboutNoRelease)
		r.Settle()
	}
}

func isAboutNoRelease(e report.Error) bool { return e.Code == report.CodeNoRelease }

// emptyScopes describes the clusters, namespaces and release names that were asked for, and in which the report has no
// release. If there are none but the report has no release at all, it says that. Such a run has checked nothing there.
func emptyScopes(r *report.Report, narrowing report.Narrowing) []string {
	// A scan must find an installed release. Whoever picks a part of it is also answered by one that is wanted and missing.
	picked := slices.Clone(r.Releases)
	for _, f := range r.Findings {
		if f.IsAboutPresence() && f.Baseline != report.Stale {
			picked = append(picked, report.Release{Cluster: f.Cluster, Namespace: f.Release.Namespace, Name: f.Release.Name})
		}
	}

	var empty []string
	addEmpty := func(label string, names []string, among []report.Release, nameOf func(report.Release) string) {
		for _, name := range names {
			if !slices.ContainsFunc(among, func(release report.Release) bool { return nameOf(release) == name }) {
				empty = append(empty, label+" "+name)
			}
		}
	}
	clusterOf := func(release report.Release) string { return release.Cluster }
	namespaceOf := func(release report.Release) string { return release.Namespace }

	clusters, namespaces := scannedScopes(r, narrowing)
	addEmpty("cluster", clusters, r.Releases, clusterOf)
	addEmpty("cluster", narrowing.Clusters, picked, clusterOf)
	addEmpty("namespace", namespaces, r.Releases, namespaceOf)
	addEmpty("namespace", narrowing.Namespaces, picked, namespaceOf)
	for _, name := range narrowing.Releases {
		if !slices.ContainsFunc(picked, func(release report.Release) bool { return release.Ref().IsAmong(name) }) {
			empty = append(empty, "the name "+name)
		}
	}

	// It is no mistake if no context falls to a shard.
	isEmptyShard := len(r.Clusters) == 0 && len(r.Shards) == 1
	if len(empty) == 0 && len(picked) == 0 && !isEmptyShard {
		return []string{"the whole scope"}
	}
	return slices.Compact(slices.Sorted(slices.Values(empty)))
}

// scannedScopes returns the clusters and the namespaces in each of which a scan should have found a release: the clusters of
// which it left out only what was excluded, and the namespaces that it was given.
func scannedScopes(r *report.Report, narrowing report.Narrowing) (clusters, namespaces []string) {
	// A team need not have a release in every namespace that was scanned, nor in every cluster of a fleet.
	picksReleases := narrowing.Selector != "" || len(narrowing.Releases) > 0 || len(narrowing.Namespaces) > 0
	for _, cluster := range r.Clusters {
		scope := cluster.Scope
		if !picksReleases {
			namespaces = append(namespaces, scope.Namespaces...)
		}
		if len(scope.Namespaces) == 0 && len(scope.Releases) == 0 && scope.Selector == "" {
			clusters = append(clusters, cluster.Name)
		}
	}
	return clusters, namespaces
}
