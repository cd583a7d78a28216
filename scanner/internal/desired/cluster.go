package desired

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/helmfile"
	"github.com/driftscan/driftscan/scanner/internal/render"
)

// Cluster is the desired state of one cluster. It is safe for concurrent use.
type Cluster struct {
	State *helmfile.State
	// Entries holds the entries of State that apply to this cluster.
	Entries map[report.ReleaseRef]*helmfile.Release
	Charts  *Charts
	// Templates is what a chart's templates see of the cluster.
	Templates render.Cluster
	// KeepsReleases keeps each finished release in memory for Compared, with all its values and objects. Finish then looks
	// for no line behind a drifted field.
	KeepsReleases bool

	// compared maps a report.ReleaseRef to its *Release.
	compared sync.Map
}

// Compared returns the last finished comparison of a release with its entry. It returns nil if there was none, or if
// KeepsReleases is not set.
func (c *Cluster) Compared(ref report.ReleaseRef) *Release {
	found, _ := c.compared.Load(ref)
	release, _ := found.(*Release)
	return release
}

// Labels returns the labels of a release's entry. They cannot be read from the release itself, since helmfile passes them
// on to Helm only under syncReleaseLabels.
func (c *Cluster) Labels(ref report.ReleaseRef) map[string]string {
	if entry := c.Entries[ref]; entry != nil {
		return entry.Labels
	}
	return nil
}

// HasEntry reports whether a release is desired. The files in its record are then needed: to compare them with a local
// chart's, and to tell which values go into Secrets.
func (c *Cluster) HasEntry(ref report.ReleaseRef) bool { return c.Entries[ref] != nil }

// Source returns the file and line of a release's entry, or nil.
func (c *Cluster) Source(ref report.ReleaseRef) *report.Source {
	if entry := c.Entries[ref]; entry != nil {
		return entry.Entry
	}
	return nil
}

// Notes returns a note for the report if the desired state has entries, but all are for other clusters.
func (c *Cluster) Notes() []report.Note {
	if len(c.Entries) > 0 || len(c.State.Releases) == 0 {
		return nil
	}

	contexts := map[string]bool{}
	for _, entry := range c.State.Releases {
		contexts[entry.Context] = true
	}
	message := fmt.Sprintf(
		"No release was compared with the desired state, which is for other contexts: %s. "+
			"If this cluster is one of them, give it that name with --cluster-name.",
		strings.Join(slices.Sorted(maps.Keys(contexts)), ", "))
	return []report.Note{{Topic: report.TopicDesired, Message: message}}
}
