// Package prometheus writes a report's counts as Prometheus metrics, in the text format that node_exporter's textfile
// collector and a Pushgateway read.
//
// Every series has a cluster label, so that the files of several scans can lie side by side. The metrics hold no
// objects, fields or values. [Write] neither serves nor pushes them.
package prometheus

import (
	"cmp"
	"io"
	"strconv"

	client "github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
)

// noBaseline is the value of the label "baseline" in a report that was not compared with one.
const noBaseline report.Novelty = "none"

// Write writes the metrics, all of which are gauges.
//
// Those about single releases also get the release's labels with the given keys. The key team becomes label_team, and any
// character that Prometheus does not allow becomes an underscore. It is an error if two keys get the same name.
func Write(w io.Writer, r *report.Report, labelKeys ...string) error {
	releases, err := newReleaseLabels(r, labelKeys)
	if err != nil {
		return err
	}

	registry := client.NewRegistry()
	countScans(registry, r)
	countReleases(registry, r)
	countFindings(registry, r, releases)
	measureAges(registry, r, releases)
	countErrors(registry, r)

	families, err := registry.Gather()
	if err != nil {
		return err
	}
	for _, family := range families {
		if _, err := expfmt.MetricFamilyToText(w, family); err != nil {
			return err
		}
	}
	return nil
}

// gauge is a metric whose first label is the cluster.
type gauge struct {
	*client.GaugeVec
}

// newGauge registers the gauge driftscan_NAME, with the label "cluster" and then the given ones.
func newGauge(registry *client.Registry, name, help string, labels ...string) gauge {
	options := client.GaugeOpts{Namespace: "driftscan", Name: name, Help: help}
	vec := client.NewGaugeVec(options, append([]string{"cluster"}, labels...))
	registry.MustRegister(vec)
	return gauge{vec}
}

// add adds n to the series with the given label values, and creates that series if need be. It escapes the values, since
// the library panics on invalid UTF-8, and alerts end up in terminals and chat rooms.
func (g gauge) add(n int64, labels ...string) {
	for i, label := range labels {
		labels[i] = display.Escape(label)
	}
	g.WithLabelValues(labels...).Add(float64(n))
}

// countScans registers when each cluster was scanned, and whether completely.
func countScans(registry *client.Registry, r *report.Report) {
	scannedAt := newGauge(registry, "scan_timestamp_seconds", "When the cluster was scanned; if in parts, the oldest.")
	complete := newGauge(registry, "scan_complete", "1 if everything in the cluster's scope was checked, else 0.")
	completeAt := newGauge(registry, "complete_scan_timestamp_seconds",
		"When the cluster was scanned; absent unless the scan was complete.")

	// A cluster that was scanned in parts is as old as its oldest part, and complete only if all are.
	oldest := map[string]int64{}
	incomplete := map[string]bool{}
	for _, c := range r.Clusters {
		if at, seen := oldest[c.Name]; !seen || c.ScannedAt.Unix() < at {
			oldest[c.Name] = c.ScannedAt.Unix()
		}
		incomplete[c.Name] = incomplete[c.Name] || !c.Complete || c.Aborted
	}

	for name, at := range oldest {
		scannedAt.add(at, name)
		if incomplete[name] {
			complete.add(0, name)
		} else {
			complete.add(1, name)
			completeAt.add(at, name)
		}
	}
}

func countReleases(registry *client.Registry, r *report.Report) {
	releases := newGauge(registry, "releases", "Releases scanned, by state.", "state")
	objects := newGauge(registry, "objects", "Objects that the releases declare.")

	// Zeros keep a graph from breaking off when no release is in some state.
	for _, c := range r.Clusters {
		objects.add(0, c.Name)
		for _, state := range []report.State{report.InSync, report.Drifted, report.Incomplete} {
			releases.add(0, c.Name, string(state))
		}
	}

	for _, release := range r.Releases {
		releases.add(1, release.Cluster, string(release.State))
		objects.add(int64(release.Resources), release.Cluster)
	}
}

func countFindings(registry *client.Registry, r *report.Report, releases releaseLabels) {
	findings := newGauge(registry, "findings", "Findings, by severity and baseline state, which is none without a baseline.",
		"severity", "baseline")
	byRelease := newGauge(registry, "release_findings",
		"Findings of each release that has any. An object that acts on several releases counts for each.",
		append(releases.names(), "severity", "baseline")...)
	resolved := newGauge(registry, "resolved_findings", "With a baseline, its findings that were checked again and are gone.")

	// Zeros keep a graph from breaking off when there is no finding.
	for _, c := range r.Clusters {
		states := []report.Novelty{noBaseline}
		if r.Summary.Baseline != nil {
			states = []report.Novelty{report.New, report.Changed, report.Unchanged, report.Stale}
			resolved.add(0, c.Name)
		}
		for _, severity := range report.Severities() {
			for _, state := range states {
				findings.add(0, c.Name, string(severity), string(state))
			}
		}
	}

	for _, f := range r.Findings {
		findings.add(1, f.Cluster, string(f.Severity), string(cmp.Or(f.Baseline, noBaseline)))
		for part := range f.Parts() {
			byRelease.add(1, append(releases.values(&part), string(f.Severity), string(cmp.Or(part.Baseline, noBaseline)))...)
		}
	}
	for _, f := range r.Resolved {
		resolved.add(1, f.Cluster)
	}
}

// measureAges registers the age of each release's oldest finding of each severity. Findings have an age only in a report
// that was compared with a baseline.
func measureAges(registry *client.Registry, r *report.Report, releases releaseLabels) {
	ages := newGauge(registry, "release_finding_age_seconds",
		"With a baseline, the age of a release's oldest finding of each severity at the time of the scan.",
		append(releases.names(), "severity")...)

	type group struct {
		release  report.ReleaseKey
		severity report.Severity
	}
	oldest := map[group]*report.Finding{}
	for i := range r.Findings {
		for f := range r.Findings[i].Parts() {
			key := group{release: f.ReleaseKey(), severity: f.Severity}
			if !f.FirstSeen.IsZero() && (oldest[key] == nil || f.FirstSeen.Before(oldest[key].FirstSeen)) {
				oldest[key] = &f
			}
		}
	}

	for _, f := range oldest {
		age := r.StartedAt.Sub(f.FirstSeen)
		ages.add(int64(age.Seconds()), append(releases.values(f), string(f.Severity))...)
	}
}

func countErrors(registry *client.Registry, r *report.Report) {
	errors := newGauge(registry, "errors", "Things that could not be checked, by code; absent if there are none.", "code", "acknowledged")
	for _, e := range r.Errors {
		errors.add(1, e.Cluster, string(e.Code), strconv.FormatBool(e.Acknowledged != nil))
	}
}
