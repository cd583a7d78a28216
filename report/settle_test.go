package report_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/scenario"
)

func TestSettleGivesEachReleaseItsState(t *testing.T) {
	r := scenario.Scan("prod", "a-clean", "b-info", "c-stale", "d-low", "e-error")
	stale := scenario.Edit(r.Releases[2], report.High, "f")
	stale.Baseline = report.Stale
	r.Findings = []report.Finding{
		scenario.Edit(r.Releases[1], report.Info, "f"), stale,
		scenario.Edit(r.Releases[3], report.Low, "f"), scenario.Edit(r.Releases[4], report.High, "f"),
		scenario.Edit(scenario.Release("other", "shop", "a-clean"), report.Critical, "f"),
	}
	r.Errors = []report.Error{{Code: report.CodeForbidden, Cluster: "prod", Release: new(r.Releases[4].Ref())}}
	r.Settle()

	for i, want := range []report.State{report.InSync, report.InSync, report.InSync, report.Drifted, report.Incomplete} {
		if got := r.Releases[i]; got.State != want {
			t.Errorf("%s is %s, want %s", got.Name, got.State, want)
		}
	}

	want := report.Summary{
		Releases: 5, Drifted: 1, Resources: 30, Findings: 5, Errors: 1,
		BySeverity: report.SeverityCounts{Critical: 1, High: 2, Low: 1, Info: 1},
	}
	if r.Summary != want || r.Complete || r.Clusters[0].Complete {
		t.Errorf("got %+v and complete %t, want %+v and false", r.Summary, r.Complete, want)
	}
}

func TestAnAcknowledgedErrorLeavesTheScanCompleteButNotItsRelease(t *testing.T) {
	r := scenario.Acknowledged()
	if !r.Complete || !r.Clusters[0].Complete || r.Releases[0].State != report.Incomplete {
		t.Errorf("complete %t, cluster %+v, release %s", r.Complete, r.Clusters[0], r.Releases[0].State)
	}
}

func TestAnErrorSpoilsOnlyItsOwnCluster(t *testing.T) {
	for _, c := range scenario.Fleet().Clusters {
		if c.Complete != (c.Name == "eu") {
			t.Errorf("%s is complete: %t", c.Name, c.Complete)
		}
	}
}

func TestSettleFixesTheOrderAndLeavesNoNull(t *testing.T) {
	for name, r := range scenario.All() {
		want := render(t, asJSON, r)
		slices.Reverse(r.Clusters)
		slices.Reverse(r.Releases)
		slices.Reverse(r.Findings)
		slices.Reverse(r.Errors)
		slices.Reverse(r.Patches)
		slices.Reverse(r.Checks)
		r.Settle()
		same(t, name, render(t, asJSON, r), want)
		if strings.Contains(want, ": null") {
			t.Errorf("%s holds a null", name)
		}
	}
}

func TestFails(t *testing.T) {
	for _, c := range []struct {
		severity  report.Severity
		baseline  report.Novelty
		threshold report.Severity
		want      bool
	}{
		{report.Low, "", report.Low, true},
		{report.Info, "", report.Low, false},
		{report.Info, "", report.Info, true},
		{report.High, "", report.Critical, false},
		{report.High, report.New, report.Low, true},
		{report.High, report.Changed, report.Low, true},
		{report.High, report.Unchanged, report.Low, false},
		{report.High, report.Stale, report.Low, false},
		{report.Critical, report.Unchanged, report.Low, true},
		{report.Critical, report.Stale, report.Critical, true},
	} {
		r := report.Report{Findings: []report.Finding{{Severity: c.severity, Baseline: c.baseline}}}
		if r.Fails(c.threshold) != c.want {
			t.Errorf("%+v: got the opposite", c)
		}
	}
}

// Dashboards and baselines hold on to ids, so a new way to make them would reopen every alert.
func TestIdentity(t *testing.T) {
	f := scenario.Edit(scenario.Release("prod", "tools", "ci"), report.Low, "spec.template.spec.hostNetwork")
	f.Type = report.TypeAdded
	f.Resource.APIVersion = "apps/v2"
	f.Actual = []byte("7")
	f.Path = "/elsewhere"
	f.ChangedBy = nil
	if got, want := f.Identity(), "f245166a120edbf0"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestSettleClearsAStateWhoseCauseIsGone(t *testing.T) {
	r := scenario.Scan("prod", "app")
	for _, c := range []struct {
		cause func()
		want  report.State
	}{
		{func() { r.Errors = []report.Error{{Cluster: "prod", Release: new(r.Releases[0].Ref())}} }, report.Incomplete},
		{func() { r.Errors = nil }, report.InSync},
		{func() { r.Errors = []report.Error{{Cluster: "prod", Topic: report.TopicUnlisted}} }, report.Incomplete},
		{func() { r.Errors[0].Namespace = "another" }, report.InSync},
		{func() {
			r.Clusters[0].Aborted = true
			r.Releases[0].State = report.Incomplete
		}, report.Incomplete},
		{func() { r.Clusters[0].Aborted = false }, report.InSync},
	} {
		c.cause()
		r.Settle()
		if got := r.Releases[0].State; got != c.want {
			t.Errorf("with the errors %+v, the release is %s, want %s", r.Errors, got, c.want)
		}
	}
}
