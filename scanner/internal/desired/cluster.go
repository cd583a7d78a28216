package desired

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/release/render"
)

// Cluster is the desired state of one cluster. It is safe for concurrent use.
type Cluster struct {
	State *State
	// Entries holds the entries of State that apply to this cluster.
	Entries map[report.ReleaseRef]*Entry
	Charts  *Charts
	// Loaded, unless it is nil, stands for what Charts would load. It is for a caller that compares one release, and has its chart already.
	Loaded *chart.Chart
	// Templates is what a chart's templates see of the cluster.
	Templates render.Cluster
	// Store holds the cluster's records. It must have been opened with Labels and HasEntry.
	Store *helmstore.Store

	// Namespace and Names are the arguments by which [State.For] chose the entries.
	Namespace string
	Names     []string
	// Git, Baseline and Now, which is the time of the scan, serve to tell which side moved. Baseline can be nil.
	Git      *Git
	Baseline *Baseline
	Now      time.Time
}

// Labels returns the labels of a release's entry. They cannot be read from the release itself, since a deployer need not pass
// them on to Helm.
func (c *Cluster) Labels(ref report.ReleaseRef) map[string]string {
	if entry := c.Entries[ref]; entry != nil {
		return entry.Labels
	}
	return nil
}

// HasEntry reports whether a release is desired. The files in its record are then needed: to compare them with a local
// chart's, and to tell which values go into Secrets.
func (c *Cluster) HasEntry(ref report.ReleaseRef) bool { return c.Entries[ref] != nil }

// sourceOf returns the file and line of a release's entry, or nil.
func (c *Cluster) sourceOf(ref report.ReleaseRef) *report.Source {
	if entry := c.Entries[ref]; entry != nil {
		return entry.Source
	}
	return nil
}

// Complete adds to the report of the cluster's scan the releases that are missing, and gives each finding that has no line
// that of its release's entry.
func (c *Cluster) Complete(ctx context.Context, settings compare.Settings, scan *report.Report) {
	cluster := &scan.Clusters[0]

	scanned := scan.ReleasesByKey()
	var undecided []string
	for ref, entry := range c.Entries {
		key := report.ReleaseKey{Cluster: cluster.Name, Release: ref}
		_, isScanned := scanned[key]
		isLacking := !isScanned && !entry.Presence.IsAbsent() && !cluster.Aborted && c.Store.Lacks(ctx, ref)
		if entry.Presence == Undecided && entry.Err == nil && (isScanned || isLacking) {
			undecided = append(undecided, ref.String())
		}
		if !isLacking {
			continue
		}
		if entry.Presence == Installed {
			result := c.missing(ctx, settings, key, entry)
			result.AddTo(scan)
		}
		if entry.Err != nil {
			message := source.Sentence(fmt.Errorf("the desired state of release %s was not checked: %w", ref, entry.Err))
			scan.Errors = append(scan.Errors, report.Error{
				Code: report.CodeNotChecked, Topic: report.TopicDesired, Cluster: cluster.Name, Release: &ref, Message: message,
			})
		}
	}

	notes := append(slices.Clone(c.State.Notes), c.WhyIdle())
	if slices.Sort(undecided); len(undecided) > 0 {
		notes = append(notes, fmt.Sprintf("It was not checked whether %s should be installed, since only helmfile can evaluate a condition. "+
			"Give the output of `helmfile build` to --desired -.", display.JoinFirst(undecided, 3)))
	}
	for _, message := range notes {
		if message != "" {
			cluster.Scope.Notes = append(cluster.Scope.Notes, report.Note{Topic: report.TopicDesired, Message: message})
		}
	}

	for _, findings := range [][]report.Finding{scan.Findings, scan.Ignored} {
		for i := range findings {
			findings[i].Source = cmp.Or(findings[i].Source, c.sourceOf(findings[i].Release))
		}
	}
}

// WhyIdle returns a message if the desired state has entries, but all are for other clusters, and otherwise "".
func (c *Cluster) WhyIdle() string {
	if len(c.Entries) > 0 || len(c.State.Entries) == 0 {
		return ""
	}

	contexts := map[string]bool{}
	for _, entry := range c.State.Entries {
		contexts[entry.Context] = true
	}
	return fmt.Sprintf(
		"No release was compared with the desired state, which is for other contexts: %s. "+
			"If this cluster is one of them, give it that name with --cluster-name.",
		strings.Join(slices.Sorted(maps.Keys(contexts)), ", "))
}
