package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/report"
)

// gateFlags turn a report into an exit code.
type gateFlags struct {
	failOn      string
	failAfter   longDuration
	failOnEmpty bool
}

// failOnNone is the value of --fail-on with which no finding fails the command.
const failOnNone = "none"

// severityNames returns the severities, worst first.
func severityNames() []string {
	var names []string
	for _, severity := range report.Severities() {
		names = append(names, string(severity))
	}
	return names
}

// thresholdNames returns the values of --fail-on.
func thresholdNames() []string {
	return append(severityNames(), failOnNone)
}

func (f *gateFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.failOn, "fail-on", string(report.Low),
		"exit 2 for findings of this `severity` or above: "+strings.Join(thresholdNames(), ", "))
	completeWith(cmd, "fail-on", thresholdNames()...)
	flags.Var(&f.failAfter, "fail-after",
		"with a baseline, known findings count for --fail-on again once they are this old, such as 14d")
	flags.BoolVar(&f.failOnEmpty, "fail-on-empty", false,
		"exit 3 if a cluster has no release in scope, or a namespace that is named has none")
}

// threshold returns the least severity that fails the command, or failOnNone.
func (f *gateFlags) threshold() report.Severity {
	return report.Severity(strings.ToLower(f.failOn))
}

func (f *gateFlags) validate() error {
	if !slices.Contains(thresholdNames(), string(f.threshold())) {
		return fmt.Errorf("unknown severity %q for --fail-on; choose one of %s", f.failOn, strings.Join(thresholdNames(), ", "))
	}
	return nil
}

// outcome returns the exit code for a report that was narrowed as given. It says why on standard error, unless the
// reason is the report's findings. An incomplete report takes precedence over drift.
func (f *gateFlags) outcome(cmd *cobra.Command, r *report.Report, narrowing report.Narrowing) exitCode {
	if !r.Complete {
		say(cmd, "the scan is incomplete; errors in the report: %d", len(r.Errors))
		return exitIncomplete
	}
	if f.failOnEmpty {
		if empty := emptyScopes(r, narrowing); len(empty) > 0 {
			say(cmd, "no release was found in %s, and --fail-on-empty is given", strings.Join(empty, ", "))
			return exitIncomplete
		}
	}

	if f.threshold() == failOnNone {
		return exitClean
	}
	if r.Fails(f.threshold()) {
		return exitDrift
	}
	if cmd.Flags().Changed("fail-after") {
		if overdue := r.Overdue(f.threshold(), time.Duration(f.failAfter)); len(overdue) > 0 {
			say(cmd, "known findings that are older than %s: %d", &f.failAfter, len(overdue))
			return exitDrift
		}
	}
	return exitClean
}

// emptyScopes describes the clusters, namespaces and release names that were asked for, and for which the report has no
// release. If there are none but the report has no release at all, it says that.
func emptyScopes(r *report.Report, narrowing report.Narrowing) []string {
	clusters, namespaces := expectedScopes(r, narrowing)

	var empty []string
	addEmpty := func(label string, names []string, nameOf func(report.Release) string) {
		for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
			if !slices.ContainsFunc(r.Releases, func(release report.Release) bool { return nameOf(release) == name }) {
				empty = append(empty, label+" "+name)
			}
		}
	}
	addEmpty("cluster", clusters, func(release report.Release) string { return release.Cluster })
	addEmpty("namespace", namespaces, func(release report.Release) string { return release.Namespace })
	addEmpty("the name", narrowing.Releases, func(release report.Release) string { return release.Name })

	// It is no mistake if no context falls to a shard.
	isEmptyShard := len(r.Clusters) == 0 && len(r.Shards) == 1
	if len(empty) == 0 && len(r.Releases) == 0 && !isEmptyShard {
		return []string{"the whole scope"}
	}
	return empty
}

// expectedScopes returns the clusters and the namespaces in each of which the report should have a release: those that
// the narrowing names, the clusters that were scanned without a filter, and the namespaces that a scan was given.
func expectedScopes(r *report.Report, narrowing report.Narrowing) (clusters, namespaces []string) {
	clusters = slices.Clone(narrowing.Clusters)
	namespaces = slices.Clone(narrowing.Namespaces)

	// A team need not have a release in every namespace that was scanned, nor in every cluster of a fleet.
	picksReleases := narrowing.Selector != "" || len(narrowing.Releases) > 0
	for _, cluster := range r.Clusters {
		if !picksReleases {
			namespaces = append(namespaces, cluster.Scope.Namespaces...)
		}
		if cluster.Scope.SameFilters(report.Scope{}) {
			clusters = append(clusters, cluster.Name)
		}
	}
	return clusters, namespaces
}
