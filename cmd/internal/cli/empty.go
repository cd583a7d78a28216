package cli

import (
	"fmt"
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

// pickedReleases returns the installed releases, and those that are wanted and missing. A scan must find one that is installed.
// Whoever picks a part of it, or names releases, is also answered by one that is missing.
func pickedReleases(r *report.Report) []report.Release {
	picked := slices.Clone(r.Releases)
	for _, f := range r.Findings {
		if f.IsAboutPresence() && f.Baseline != report.Stale {
			picked = append(picked, report.Release{Cluster: f.Cluster, Namespace: f.Release.Namespace, Name: f.Release.Name})
		}
	}
	return picked
}

// emptyScopes describes the clusters, namespaces and release names that were asked for, and in which the report has no
// release. If there are none but the report has no release at all, it says that. Such a run has checked nothing there.
func emptyScopes(r *report.Report, narrowing report.Narrowing) []string {
	picked := pickedReleases(r)
	var empty []string
	addEmpty := func(format string, names []string, among []report.Release, nameOf func(report.Release) string) {
		for _, name := range names {
			if !slices.ContainsFunc(among, func(release report.Release) bool { return nameOf(release) == name }) {
				empty = append(empty, fmt.Sprintf(format, name))
			}
		}
	}
	clusterOf := func(release report.Release) string { return release.Cluster }
	namespaceOf := func(release report.Release) string { return release.Namespace }

	addEmpty("cluster %s", narrowing.Clusters, picked, clusterOf)
	addEmpty("namespace %s", narrowing.Namespaces, picked, namespaceOf)
	for _, cluster := range r.Clusters {
		switch scope := cluster.Scope; {
		case len(scope.Namespaces) == 0 && len(scope.Releases) == 0 && scope.Selector == "":
			addEmpty("cluster %s", []string{cluster.Name}, r.Releases, clusterOf)
		case narrowing.Selector != "" || len(narrowing.Releases) > 0 || len(narrowing.Namespaces) > 0:
			// A team need not have a release in every namespace that was scanned.
		case len(scope.Releases) > 0:
			addEmpty("namespace %s by the names given", scope.Namespaces, picked, namespaceOf)
		case scope.Selector != "":
			addEmpty("namespace %s by the selector", scope.Namespaces, r.Releases, namespaceOf)
		default:
			addEmpty("namespace %s", scope.Namespaces, r.Releases, namespaceOf)
		}
	}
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
