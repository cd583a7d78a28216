package faulttest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/report"
)

// describeEach returns a line for each item, with its white space collapsed. Empty lines are left out.
func describeEach[T any](items []T, describe func(T) string) []string {
	var lines []string
	for _, item := range items {
		if line := strings.Join(strings.Fields(describe(item)), " "); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// without returns a copy of a list that lacks some of its items.
func without(all []string, some ...string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(one string) bool { return slices.Contains(some, one) })
}

// subject describes what a finding or an error is about, as "NAMESPACE/RELEASE KIND/NAME". Either can be nil.
func subject(release *report.ReleaseRef, resource *report.Resource) string {
	text := ""
	if release != nil {
		text = release.String()
	}
	if resource != nil {
		text += " " + resource.Kind + "/" + resource.Name
	}
	return text
}

// describe gives a finding as "NAMESPACE/RELEASE KIND/NAME TYPE FIELD".
func describe(f report.Finding) string {
	return fmt.Sprintf("%s %s %s", subject(&f.Release, f.Resource), f.Type, f.Field)
}

func findings(r *report.Report) []string {
	return describeEach(r.Findings, describe)
}

// errorLines describes each error of a report by its code and its subject.
func errorLines(r *report.Report) []string {
	return describeEach(r.Errors, func(e report.Error) string { return string(e.Code) + " " + subject(e.Release, e.Resource) })
}

// errorText returns the messages of a report's errors, one to a line.
func errorText(r *report.Report) string {
	return strings.Join(describeEach(r.Errors, func(e report.Error) string { return e.Message }), "\n")
}

func releases(r *report.Report) []string {
	return describeEach(r.Releases, func(release report.Release) string { return release.Ref().String() })
}

// releasesIn returns the releases that are in some state.
func releasesIn(state report.State, r *report.Report) []string {
	return describeEach(r.Releases, func(release report.Release) string {
		if release.State != state {
			return ""
		}
		return release.Ref().String()
	})
}

// notes returns the first cluster's notes on a topic, one to a line.
func notes(topic report.Topic, r *report.Report) string {
	return strings.Join(describeEach(r.Clusters[0].Scope.Notes, func(note report.Note) string {
		if note.Topic != topic {
			return ""
		}
		return note.Message
	}), "\n")
}

func clusters(r *report.Report) []string {
	return describeEach(r.Clusters, func(c report.Cluster) string { return c.Name })
}

// baselineStates describes each finding, the resolved ones too, after its state against the baseline.
func baselineStates(r *report.Report) []string {
	return append(
		describeEach(r.Findings, func(f report.Finding) string { return string(f.Baseline) + " " + describe(f) }),
		describeEach(r.Resolved, func(f report.Finding) string { return "resolved " + describe(f) })...)
}
