// Package desired compares Helm's record of a release with what git says of it, and finds the line behind each of the
// release's findings. It renders a chart only for a release that has a finding.
package desired

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/compare"
	"github.com/driftscan/driftscan/scanner/internal/declared"
	"github.com/driftscan/driftscan/scanner/internal/diff"
	"github.com/driftscan/driftscan/scanner/internal/helmfile"
	"github.com/driftscan/driftscan/scanner/internal/present"
	"github.com/driftscan/driftscan/scanner/internal/render"
)

// Cluster is the desired state of one cluster. It is safe for concurrent use.
type Cluster struct {
	State *helmfile.State
	// Entries holds the releases of the state that are for this cluster.
	Entries map[report.ReleaseRef]*helmfile.Release
	Charts  *Charts
	// Templates is what a chart sees of the cluster.
	Templates render.Cluster
	// KeepsReleases has each release kept for Compared, with all its values and objects. No drift is then traced to its line.
	KeepsReleases bool

	compared sync.Map
}

// Compared returns the latest comparison of a release, or nil.
func (c *Cluster) Compared(ref report.ReleaseRef) *Release {
	found, _ := c.compared.Load(ref)
	release, _ := found.(*Release)
	return release
}

// Labels returns those of a release's entry. helmfile passes them on to the release only under syncReleaseLabels.
func (c *Cluster) Labels(ref report.ReleaseRef) map[string]string {
	if entry := c.Entries[ref]; entry != nil {
		return entry.Labels
	}
	return nil
}

// HasLocalChart reports whether a release's chart is to be compared file by file.
func (c *Cluster) HasLocalChart(ref report.ReleaseRef) bool {
	return c.Entries[ref] != nil && c.Entries[ref].Chart.IsLocal
}

// Source returns where a release is listed, or nil.
func (c *Cluster) Source(ref report.ReleaseRef) *report.Source {
	if entry := c.Entries[ref]; entry != nil {
		return entry.Entry
	}
	return nil
}

// Missing returns the finding for a release that is listed and has no record. cluster is the cluster's name.
func (c *Cluster) Missing(settings compare.Settings, cluster string, ref report.ReleaseRef) compare.Result {
	entry := report.Release{Cluster: cluster, Namespace: ref.Namespace, Name: ref.Name, Chart: c.Entries[ref].Chart.Name}
	release := compare.Release{Settings: settings, Release: &declared.Release{Entry: entry}}

	difference := presence(report.FieldInstalled, fmt.Sprintf("Release %s is desired in namespace %s, and is not installed.", ref.Name, ref.Namespace))
	difference.Source = c.Source(ref)
	result, _ := release.Differs(difference, nil)
	return result
}

// undeclared returns the difference of a release that is installed, and should not be.
func (c *Cluster) undeclared(ref report.ReleaseRef) compare.Difference {
	if c.Entries[ref] != nil {
		difference := presence(report.FieldDeclared, fmt.Sprintf("Release %s is installed, and the desired state says that it is not.", ref))
		difference.Source = c.Source(ref)
		return difference
	}

	difference := presence(report.FieldDeclared, fmt.Sprintf("Release %s is installed, and the desired state does not list it.", ref))
	difference.Severity = report.Info
	for listed := range c.Entries {
		if listed.Namespace == ref.Namespace {
			difference.Severity = ""
			break
		}
	}
	return difference
}

// presence returns a difference in which something should be true of a release, and is not.
func presence(name, message string) compare.Difference {
	return compare.Difference{
		Change:   diff.Change{Path: field.Keys(name), Expected: true, Actual: false},
		Shown:    present.Values{Expected: present.JSON(true), Actual: present.JSON(false)},
		Describe: func(string) string { return message },
	}
}

// Notes says so if the state has releases, and none for this cluster.
func (c *Cluster) Notes() []report.Note {
	if len(c.Entries) > 0 || len(c.State.Releases) == 0 {
		return nil
	}
	contexts := map[string]bool{}
	for _, release := range c.State.Releases {
		contexts[release.Context] = true
	}
	return []report.Note{{Topic: report.TopicDesired, Message: fmt.Sprintf(
		"No release was compared with the desired state, which is for other contexts: %s. If this cluster is one of them, give it that name with --cluster-name.",
		strings.Join(slices.Sorted(maps.Keys(contexts)), ", "))}}
}
