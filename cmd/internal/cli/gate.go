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
	flags.BoolVar(&f.failOnEmpty, "fail-on-empty", true,
		"exit 3 if a cluster that is scanned whole has no release, or a named namespace has none in any; =false allows that")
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
		if slices.ContainsFunc(r.Errors, isAboutNoRelease) {
			say(cmd, "no release was found in %s; check the context and the filters, or give --fail-on-empty=false",
				strings.Join(emptyScopes(r, narrowing), ", "))
		} else {
			say(cmd, "the scan is incomplete; the report says what could not be checked")
		}
		return exitIncomplete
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
