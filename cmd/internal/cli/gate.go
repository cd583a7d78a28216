package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/model"
	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/report"
)

// gateFlags say which reports fail the command.
type gateFlags struct {
	failOn      string
	failAfter   days
	failOnEmpty bool
}

const never = "none"

func severityNames() (words []string) {
	for _, severity := range report.Severities() {
		words = append(words, string(severity))
	}
	return words
}

func thresholds() []string { return append(severityNames(), never) }

func (f *gateFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.failOn, "fail-on", string(report.Low), "exit 2 for findings of this `severity` or above: "+strings.Join(thresholds(), ", "))
	flags.Var(&f.failAfter, "fail-after", "with a baseline, known findings count for --fail-on again once they are this old, such as 14d")
	flags.BoolVar(&f.failOnEmpty, "fail-on-empty", false, "exit 3 if a cluster has no release in scope, or a namespace that is named has none")
	_ = cmd.RegisterFlagCompletionFunc("fail-on", cobra.FixedCompletions(thresholds(), cobra.ShellCompDirectiveNoFileComp))
}

func (f *gateFlags) threshold() report.Severity { return report.Severity(strings.ToLower(f.failOn)) }

func (f *gateFlags) check() error {
	if f.threshold() != never && f.threshold().Rank() < 0 {
		return fmt.Errorf("unknown severity %q for --fail-on; choose one of %s", f.failOn, strings.Join(thresholds(), ", "))
	}
	return nil
}

// outcome returns the exit code for a report that was narrowed as given, and says why unless the report does.
func (f *gateFlags) outcome(cmd *cobra.Command, r *report.Report, narrowing report.Narrowing) exitCode {
	if !r.Complete {
		say(cmd, "the scan is incomplete; errors in the report: %d", len(r.Errors))
		return exitIncomplete
	}
	if empty := emptyScopes(r, narrowing); f.failOnEmpty && len(empty) > 0 {
		say(cmd, "no release was found in %s, and --fail-on-empty is given", strings.Join(empty, ", "))
		return exitIncomplete
	}

	switch {
	case f.threshold() == never:
		return exitClean
	case r.Fails(f.threshold()):
		return exitDrift
	}
	if overdue := r.Overdue(f.threshold(), time.Duration(f.failAfter)); cmd.Flags().Changed("fail-after") && len(overdue) > 0 {
		say(cmd, "known findings that are older than %s: %d", &f.failAfter, len(overdue))
		return exitDrift
	}
	return exitClean
}

// emptyScopes names the clusters, namespaces and releases that were asked for, and in which the report has no release.
func emptyScopes(r *report.Report, narrowing report.Narrowing) (empty []string) {
	clusters := slices.Clone(narrowing.Clusters)
	namespaces := slices.Clone(narrowing.Namespaces)
	for _, c := range r.Clusters {
		// A team need not have a release in every namespace that was scanned, nor in every cluster of a fleet.
		if narrowing.Selector == "" && len(narrowing.Releases) == 0 {
			namespaces = append(namespaces, c.Scope.Namespaces...)
		}
		if c.Scope.SameFilters(report.Scope{}) {
			clusters = append(clusters, c.Name)
		}
	}

	add := func(what string, names []string, of func(report.Release) string) {
		for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
			if !slices.ContainsFunc(r.Releases, func(release report.Release) bool { return of(release) == name }) {
				empty = append(empty, what+" "+name)
			}
		}
	}
	add("cluster", clusters, func(release report.Release) string { return release.Cluster })
	add("namespace", namespaces, func(release report.Release) string { return release.Namespace })
	add("the name", narrowing.Releases, func(release report.Release) string { return release.Name })

	// A shard can be dealt no cluster.
	if len(empty)+len(r.Releases) == 0 && (len(r.Clusters) > 0 || len(r.Shards) != 1) {
		return []string{"the whole scope"}
	}
	return empty
}

// days is the value of a flag for a long time, which can be given in days and weeks too.
type days model.Duration

func (d *days) Set(text string) error {
	if (*model.Duration)(d).Set(text) != nil {
		return errors.New("write whole numbers with the units w, d, h, m or s, such as 30d or 1d12h")
	}
	return nil
}

func (d *days) String() string {
	if *d == 0 {
		return "0"
	}
	return model.Duration(*d).String()
}

func (*days) Type() string { return "duration" }
