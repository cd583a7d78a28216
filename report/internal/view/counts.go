package view

import (
	"fmt"
	"strings"

	"github.com/driftscan/driftscan/report"
)

// Counts returns the phrases that follow the verdict: how many objects, findings and errors the report has.
func Counts(r *report.Report) []string {
	parts := []string{objectCount(r), findingCount(r.Summary)}

	open, acknowledged := Failures(r)
	if len(open) > 0 {
		parts = append(parts, Count(len(open), "error"))
	}
	if len(acknowledged) > 0 {
		parts = append(parts, Count(len(acknowledged), "acknowledged error"))
	}

	accepted := len(r.Accepted())
	parts = appendNonZero(parts, accepted, "ignored")
	if routine := r.Summary.Ignored - accepted; routine > 0 {
		parts = append(parts, Count(routine, "routine change"))
	}
	if r.Summary.Baseline != nil {
		parts = append(parts, baselineCount(r))
	}
	return parts
}

// objectCount says how many objects the manifests hold, and how many of crds folders and hooks were compared as well.
func objectCount(r *report.Report) string {
	var definitions, hooks int
	for _, release := range r.Releases {
		if release.Coverage != nil {
			definitions += release.Coverage.CRDs
			hooks += release.Coverage.Hooks
		}
	}

	parts := []string{Count(r.Summary.Resources, "object")}
	parts = appendNonZero(parts, definitions, "of crds folders")
	parts = appendNonZero(parts, hooks, "of hooks")
	return strings.Join(parts, " and ")
}

func findingCount(s report.Summary) string {
	total := Count(s.Findings, "finding")
	if s.Findings == 0 {
		return total
	}

	var bySeverity []string
	for _, severity := range report.Severities() {
		bySeverity = appendNonZero(bySeverity, s.BySeverity.Of(severity), string(severity))
	}
	return total + " (" + strings.Join(bySeverity, ", ") + ")"
}

func baselineCount(r *report.Report) string {
	counts := r.Summary.Baseline
	parts := []string{fmt.Sprintf("%d new", counts.New)}
	parts = appendNonZero(parts, counts.Changed, "changed")
	parts = appendNonZero(parts, counts.Unchanged, "unchanged")
	parts = appendNonZero(parts, counts.Stale, "stale")
	parts = appendNonZero(parts, countFunc(r.Findings, func(f report.Finding) bool { return f.Baseline == "" }), "without a baseline")
	parts = appendNonZero(parts, counts.Resolved, "resolved")
	return "against the baseline: " + strings.Join(parts, ", ")
}

// appendNonZero appends a phrase such as "3 stale", unless the number is zero.
func appendNonZero(parts []string, n int, words string) []string {
	if n == 0 {
		return parts
	}
	return append(parts, fmt.Sprintf("%d %s", n, words))
}
