// Package sarif writes a report as SARIF 2.1.0, in the form that GitHub code scanning, GitLab and DefectDojo all accept.
//
// [Write] makes one run of each scan of a cluster, and one result of each finding and each error. [ByCluster] gives
// a log for each cluster. Ignored findings are not written, since GitHub opens an alert even for a suppressed result.
//
// A result's location is a real file only if the finding has a [report.Source]. A log that would be too large for a
// dashboard loses details and then results, the least severe first, so only the JSON form is sure to be whole.
//
// The package fills go-sarif's structs itself: that library's WriteFile does not truncate a longer file, and its
// AddDistinctArtifact is quadratic. The repository has no copy of SARIF's schema, which has its own licence terms.
package sarif

import (
	"cmp"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"

	gosarif "github.com/owenrumney/go-sarif/v2/sarif"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/fix"
)

// Write writes the report as a SARIF log, with one run for each scan of a cluster.
func Write(w io.Writer, r *report.Report) error {
	if len(r.Clusters) > 0 {
		return write(w, r, fix.NewAdvisor(r), split(r))
	}

	// Dashboards refuse a log with no run.
	empty := &scan{
		cluster:  report.Cluster{ScannedAt: r.StartedAt},
		category: emptyCategory(r.Shards),
		errors:   r.Errors,
	}
	return write(w, r, fix.NewAdvisor(r), []*scan{empty})
}

// ByCluster returns each cluster's name, with a function that is like [Write] for the runs of that cluster. GitHub takes at
// most 20 runs in one upload. The functions are not safe for concurrent use.
func ByCluster(r *report.Report) iter.Seq2[string, func(io.Writer) error] {
	return func(yield func(string, func(io.Writer) error) bool) {
		byName := map[string][]*scan{}
		for _, s := range split(r) {
			byName[s.cluster.Name] = append(byName[s.cluster.Name], s)
		}

		advisor := fix.NewAdvisor(r)
		for _, name := range slices.Sorted(maps.Keys(byName)) {
			if !yield(name, func(w io.Writer) error { return write(w, r, advisor, byName[name]) }) {
				return
			}
		}
	}
}

// WriteCluster writes the log of one of [ByCluster]'s clusters. It is an error if the report has no such cluster.
func WriteCluster(w io.Writer, r *report.Report, clusterName string) error {
	for name, write := range ByCluster(r) {
		if name == clusterName {
			return write(w)
		}
	}
	return fmt.Errorf("the report has no cluster %q", clusterName)
}

func write(w io.Writer, r *report.Report, advisor *fix.Advisor, scans []*scan) error {
	alerts := map[*scan][]alert{}
	for _, s := range scans {
		alerts[s] = s.alerts(r.Checks, advisor)
	}

	encoded, err := encodeWithinLimits(func(b budget) (*gosarif.Report, error) {
		log, err := gosarif.New(gosarif.Version210)
		if err != nil {
			return nil, err
		}
		for _, s := range scans {
			log.AddRun(s.run(r.Tool, alerts[s], b))
		}
		return log, nil
	})
	if err != nil {
		return err
	}

	_, err = w.Write(encoded)
	return err
}

// alerts returns an alert for each error and finding of a scan, worst first.
func (s *scan) alerts(checks []report.Check, advisor *fix.Advisor) []alert {
	// Errors come first, so that findings of the same severity are left out before them.
	alerts := errorAlerts(s.errors)
	for _, f := range s.findings {
		alerts = append(alerts, findingAlert(checks, f, advisor))
	}
	slices.SortStableFunc(alerts, func(a, b alert) int { return cmp.Compare(b.severity.Rank(), a.severity.Rank()) })

	// If one result of a run has a baseline state, SARIF wants one on all. A baseline does not track errors, so each is new.
	if slices.ContainsFunc(alerts, func(a alert) bool { return a.baseline != "" }) {
		for i := range alerts {
			alerts[i].baseline = cmp.Or(alerts[i].baseline, report.New)
		}
	}
	return alerts
}

// run returns the run of a scan, with as many of its alerts as the budget allows.
func (s *scan) run(tool report.Tool, alerts []alert, b budget) *gosarif.Run {
	kept := alerts[:min(len(alerts), b.results)]
	omitted := len(alerts) - len(kept)

	// The lists are empty and not nil: go-sarif would write null, which SARIF's schema refuses.
	driver := &gosarif.ToolComponent{
		Name:           tool.Name,
		Version:        new(display.Escape(tool.Version)),
		InformationURI: new("https://github.com/driftscan/driftscan"),
		Rules:          []*gosarif.ReportingDescriptor{},
	}
	run := &gosarif.Run{
		Tool:              gosarif.Tool{Driver: driver},
		AutomationDetails: &gosarif.RunAutomationDetails{ID: &s.category},
		Invocations:       []*gosarif.Invocation{s.invocation(len(kept), omitted)},
		Results:           []*gosarif.Result{},
	}
	run.Properties = gosarif.Properties{"cluster": display.Escape(s.cluster.Name), "omittedResults": omitted}

	ruleIndex := map[string]uint{}
	for _, a := range kept {
		if a.severity.Rank() < b.minDetailedRank {
			a = a.withoutDetails()
		}

		id := a.ruleID()
		if _, isListed := ruleIndex[id]; !isListed {
			ruleIndex[id] = uint(len(driver.Rules))
			driver.Rules = append(driver.Rules, a.rule())
		}
		run.Results = append(run.Results, a.result(ruleIndex[id]))
	}
	return run
}

// invocation says whether a scan finished, and has a notification for each thing that its run lacks.
func (s *scan) invocation(kept, omitted int) *gosarif.Invocation {
	invocation := &gosarif.Invocation{
		ExecutionSuccessful: new(!s.cluster.Aborted),
		StartTimeUTC:        new(s.cluster.ScannedAt.UTC()),
	}
	notify := func(level, text string) {
		notification := &gosarif.Notification{Level: level, Message: gosarif.NewTextMessage(messageLine(text))}
		invocation.ToolExecutionNotifications = append(invocation.ToolExecutionNotifications, notification)
	}

	// By the specification, a notification of the level "error" means that the run failed.
	if s.cluster.Aborted {
		notify("error", "The scan did not finish, so the absence of a result means nothing.")
	}
	if omitted > 0 {
		notify("warning", fmt.Sprintf("This run holds the worst %d results and leaves out %d. "+
			"The JSON report has them all.", kept, omitted))
	}
	for _, note := range s.cluster.Scope.Notes {
		notify("note", note.Message)
	}
	return invocation
}
