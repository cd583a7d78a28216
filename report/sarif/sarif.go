// Package sarif writes a report as SARIF 2.1.0, in the form that GitHub, GitLab and DefectDojo all take.
package sarif

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	gosarif "github.com/owenrumney/go-sarif/v2/sarif"

	"github.com/driftscan/driftscan/internal/terminal"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/fix"
)

// Write writes one run for each scan of a cluster.
func Write(w io.Writer, r *report.Report) error {
	if len(r.Clusters) == 0 {
		// Dashboards refuse a log with no run.
		return write(w, r, []*scan{{cluster: report.Cluster{ScannedAt: r.StartedAt}, category: emptyCategory(r.Shards), errors: r.Errors}})
	}
	return write(w, r, split(r))
}

// WriteCluster writes the runs of one cluster, for dashboards that limit the runs of an upload.
func WriteCluster(w io.Writer, r *report.Report, clusterName string) error {
	scans := slices.DeleteFunc(split(r), func(s *scan) bool { return s.cluster.Name != clusterName })
	if len(scans) == 0 {
		return fmt.Errorf("the report has no cluster %q", clusterName)
	}
	return write(w, r, scans)
}

func write(w io.Writer, r *report.Report, scans []*scan) error {
	advisor := fix.NewAdvisor(r)
	alerts := map[*scan][]alert{}
	for _, s := range scans {
		alerts[s] = s.alerts(r, advisor)
	}

	encoded, err := encode(func(b budget) (*gosarif.Report, error) {
		log, err := gosarif.New(gosarif.Version210)
		if err != nil {
			return nil, err
		}
		for _, s := range scans {
			log.AddRun(s.run(r, alerts[s], b))
		}
		return log, nil
	})
	if err == nil {
		_, err = w.Write(encoded)
	}
	return err
}

// alerts returns those of a scan, worst first.
func (s *scan) alerts(r *report.Report, advisor *fix.Advisor) []alert {
	// Errors come first, so that they outlast findings of the same severity.
	alerts := errorAlerts(s.errors)
	for _, f := range s.findings {
		alerts = append(alerts, findingAlert(r.Checks, f, advisor))
	}
	slices.SortStableFunc(alerts, func(a, b alert) int { return cmp.Compare(b.severity.Rank(), a.severity.Rank()) })

	// If one result of a run has a baseline state, all must. A baseline does not follow errors, so each is new.
	if slices.ContainsFunc(alerts, func(a alert) bool { return a.baseline != "" }) {
		for i := range alerts {
			alerts[i].baseline = cmp.Or(alerts[i].baseline, report.New)
		}
	}
	return alerts
}

func (s *scan) run(r *report.Report, alerts []alert, b budget) *gosarif.Run {
	omitted := max(0, len(alerts)-b.results)

	driver := &gosarif.ToolComponent{
		Name: r.Tool.Name, Version: new(terminal.Escape(r.Tool.Version)),
		InformationURI: new("https://github.com/driftscan/driftscan"), Rules: []*gosarif.ReportingDescriptor{},
	}
	run := &gosarif.Run{
		Tool:              gosarif.Tool{Driver: driver},
		AutomationDetails: &gosarif.RunAutomationDetails{ID: &s.category},
		Invocations:       []*gosarif.Invocation{s.invocation(b, omitted)},
		Results:           []*gosarif.Result{},
	}
	run.Properties = gosarif.Properties{"cluster": terminal.Escape(s.cluster.Name), "omittedResults": omitted}
	ruleAt := map[string]uint{}
	for _, a := range alerts[:len(alerts)-omitted] {
		if a.severity.Rank() < b.detailedFrom {
			a = a.brief()
		}
		if _, seen := ruleAt[a.ruleID()]; !seen {
			ruleAt[a.ruleID()] = uint(len(driver.Rules))
			driver.Rules = append(driver.Rules, a.rule())
		}
		run.Results = append(run.Results, a.result(ruleAt[a.ruleID()]))
	}
	return run
}

func (s *scan) invocation(b budget, omitted int) *gosarif.Invocation {
	invocation := &gosarif.Invocation{ExecutionSuccessful: new(!s.cluster.Aborted), StartTimeUTC: new(s.cluster.ScannedAt.UTC())}
	notify := func(level, text string) {
		invocation.ToolExecutionNotifications = append(invocation.ToolExecutionNotifications,
			&gosarif.Notification{Level: level, Message: gosarif.NewTextMessage(line(text))})
	}
	// By the specification, a notification of the level "error" means that the run failed.
	if s.cluster.Aborted {
		notify("error", "The scan did not finish, so the absence of a result means nothing.")
	}
	if omitted > 0 {
		notify("warning", fmt.Sprintf("This run holds the worst %d results and leaves out %d. The JSON report has them all.", b.results, omitted))
	}
	for _, note := range s.cluster.Scope.Notes {
		notify("note", note.Message)
	}
	return invocation
}
