package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner"
)

// printAdoptionSummary says on standard error which findings were adopted, why the others were not, and what was not
// compared at all. Standard output is for the patch alone.
func printAdoptionSummary(cmd *cobra.Command, adoption *scanner.Adoption) {
	adopted := 0
	for _, outcome := range adoption.Outcomes {
		finding := describeFinding(outcome.Finding)
		switch {
		case outcome.IsAdopted:
			adopted++
			say(cmd, "adopted: %s as %s", finding, strings.Join(outcome.Keys, ", "))
			if outcome.Remark != "" {
				say(cmd, "  %s", outcome.Remark)
			}
		case outcome.NeedsEdit:
			say(cmd, "not adopted: %s, since %s", finding, outcome.Remark)
		default:
			say(cmd, "not adopted: %s, since %s%s", finding, outcome.Remark, templateClause(outcome.Finding))
		}
	}

	if slices.ContainsFunc(adoption.Outcomes, func(outcome scanner.AdoptionOutcome) bool { return isShared(outcome, adoption.Report) }) {
		say(cmd, "once an adopted edit is deployed: %s", report.SharedFieldWarning)
	}
	warnAboutScope(cmd, adoption.Report)
	warnOfUncompared(cmd, adoption.Report)
	say(cmd, "adopted %d of %d findings", adopted, len(adoption.Outcomes))
}

// isShared reports whether the desired state is to declare a field that a person owns, in a release that is applied server-side.
func isShared(outcome scanner.AdoptionOutcome, r *report.Report) bool {
	f := outcome.Finding
	isEdit := f.AlreadyLive || (f.Resource != nil && f.ChangedBy != nil && (outcome.IsAdopted || outcome.NeedsEdit))
	return isEdit && slices.ContainsFunc(r.Releases, func(release report.Release) bool { return release.Ref() == f.Release && release.MayConflict() })
}

// describeFinding returns a finding in one phrase, such as "shop/web: Deployment web: spec.replicas (medium, ID)".
func describeFinding(f report.Finding) string {
	where := f.Release.String()
	if f.Resource != nil {
		where += ": " + f.Resource.Kind + " " + f.Resource.Name
	}
	return fmt.Sprintf("%s: %s (%s, %s)", where, cmp.Or(f.Field, f.Check), f.Severity, f.ID)
}

// templateClause returns the end of a sentence that names the template behind a finding, with the line if that is known.
// It returns "" if the template is not known.
func templateClause(f report.Finding) string {
	if f.Resource == nil || f.Resource.Template == "" {
		return ""
	}

	// Template starts with the chart's name. Source is a file in git, which can also be a values file.
	_, pathInChart, _ := strings.Cut(f.Resource.Template, "/")
	if f.Source != nil && strings.HasSuffix(f.Source.File, pathInChart) {
		return "; the template is " + f.Source.String()
	}
	return "; the template is " + f.Resource.Template
}

// warnOfUncompared warns of the scan's errors, and of the values that it skipped. Either can hide drift from the patch.
func warnOfUncompared(cmd *cobra.Command, r *report.Report) {
	for _, e := range r.Errors {
		warn(cmd, "not checked, and so not adopted: %s", e.Message)
	}

	isValue := func(field string) bool { return strings.HasPrefix(field, report.FieldValues) }
	for _, release := range r.Releases {
		if release.Coverage == nil {
			continue
		}
		for _, skipped := range release.Coverage.Skipped {
			if slices.ContainsFunc(skipped.Fields, isValue) {
				warn(cmd, "%s: %s could not be compared, since %s", release.Ref(), skipped.What, skipped.Reason)
			}
		}
	}
}
