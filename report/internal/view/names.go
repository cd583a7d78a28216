package view

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/driftscan/driftscan/report"
)

// Names names things as briefly as one report allows.
type Names struct{ withCluster bool }

// NewNames leaves the cluster out where there is only one.
func NewNames(r *report.Report) Names {
	clusters := map[string]bool{}
	for _, c := range r.Clusters {
		clusters[c.Name] = true
	}
	for i := range r.Findings {
		clusters[r.Findings[i].Cluster] = true
	}
	return Names{withCluster: len(clusters) > 1}
}

// Release names a release.
func (n Names) Release(cluster string, release report.ReleaseRef) string {
	if n.withCluster {
		return cluster + ": " + release.String()
	}
	return release.String()
}

// Finding names a finding in a list that is not grouped.
func (n Names) Finding(f *report.Finding) string {
	what := cmp.Or(f.Field, string(f.Type))
	if f.Resource == nil && Field(f) == "" {
		what = f.Check
	}
	return strings.Join([]string{n.Release(f.Cluster, f.Release), Subject(f), what}, " · ")
}

// Ended names a finding of the history, and says what ended it.
func (n Names) Ended(f *report.Finding) string {
	if f.Resolution == "" {
		return n.Finding(f)
	}
	return n.Finding(f) + " · " + string(f.Resolution)
}

// Event says what Helm did to a release.
func (n Names) Event(e report.Event) string {
	text := n.Release(e.Cluster, e.Release) + " was " + strings.ReplaceAll(string(e.Type), "-", " ")
	if e.Type != report.Uninstalled {
		text += fmt.Sprintf(" (revision %d)", e.Revision)
	}
	if !e.Time.IsZero() {
		text += ", " + Time(e.Time)
	}
	return text
}

// Error names what an error kept from being checked.
func (n Names) Error(e report.Error) string {
	where := "cluster " + e.Cluster
	switch {
	case e.Release != nil:
		where = n.Release(e.Cluster, *e.Release)
	case e.Cluster == "":
		where = "a share of the fleet"
	}
	if e.Resource != nil {
		where += " · " + e.Resource.String()
	}
	return where
}

func about(release *report.Release, f *report.Finding) string {
	switch {
	case release == nil && f.Baseline == report.Stale:
		return "not scanned this time"
	case release == nil:
		return "no release record"
	}
	parts := []string{stateWords[release.State]}
	if release.Chart != "" {
		parts = append(parts, strings.TrimSpace("chart "+release.Chart+" "+release.ChartVersion))
	}
	if release.ComparedRevision != 0 {
		parts = append(parts, fmt.Sprint("revision ", release.ComparedRevision))
	}
	return strings.Join(parts, " · ")
}

// Only the summary says "in sync", since only it knows whether the scan was whole.
var stateWords = map[report.State]string{
	report.Drifted: "drifted", report.Incomplete: "not fully checked", report.InSync: "nothing current above info",
}
