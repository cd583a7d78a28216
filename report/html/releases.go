package html

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/view"
)

// release is one that any list of the report names. The filters by cluster, namespace, release and label go by it.
type release struct {
	Cluster   string   `json:"cluster"`
	Namespace string   `json:"namespace"`
	Name      string   `json:"name"`
	Target    string   `json:"target,omitempty"`
	Labels    []string `json:"labels,omitempty"`
	// State is empty if the report does not list the release, as after an uninstall.
	State string `json:"state,omitempty"`
	// About gives the chart, the revision and the number of objects.
	About   string `json:"about,omitempty"`
	Scanned string `json:"scanned,omitempty"`
}

// notScanned is the state of a release that only an earlier scan read.
const notScanned = "not-scanned"

type releaseKey struct {
	cluster string
	ref     report.ReleaseRef
}

// releaseTable holds each release once, so that 20,000 rows need not repeat its names and labels.
type releaseTable struct {
	rows  []release
	index map[releaseKey]int
}

func newReleaseTable(r *report.Report) *releaseTable {
	t := &releaseTable{index: map[releaseKey]int{}}
	for _, scanned := range r.Releases {
		row := t.describe(scanned)
		row.State = show(scanned.State)
		for _, c := range r.Clusters {
			if c.Name == scanned.Cluster && c.Scope.Includes(scanned.Ref()) {
				row.Scanned = timeOrNothing(c.ScannedAt)
				break
			}
		}
	}

	// A release whose record could not be read is in both lists. It keeps tonight's state.
	for _, earlier := range r.Unscanned {
		row := t.describe(earlier)
		row.Scanned = timeOrNothing(earlier.LastScanned)
		if row.State == "" {
			row.State = notScanned
		}
	}
	return t
}

// describe fills the row of a listed release, and returns it.
func (t *releaseTable) describe(listed report.Release) *release {
	i := t.indexOf(listed.Cluster, listed.Ref(), nil)
	row := &t.rows[i]
	row.Target = show(listed.TargetNamespace)
	if listed.Labels != nil {
		row.Labels = labelPairs(*listed.Labels)
	}

	parts := []string{strings.TrimSpace(fmt.Sprint("revision ", listed.Revision, " ", listed.Status)), view.Count(listed.Resources, "object")}
	if listed.Chart != "" {
		parts = slices.Insert(parts, 0, strings.TrimSpace("chart "+listed.Chart+" "+listed.ChartVersion))
	}
	row.About = show(strings.Join(parts, " · "))
	return row
}

// indexOf returns the row of a release, which it adds if need be. The labels count only if the report does not list the
// release, since those of today go before those that a finding ended with.
func (t *releaseTable) indexOf(cluster string, ref report.ReleaseRef, labels report.Labels) int {
	key := releaseKey{cluster, ref}
	i, isKnown := t.index[key]
	if !isKnown {
		i = len(t.rows)
		t.index[key] = i
		t.rows = append(t.rows, release{Cluster: show(cluster), Namespace: show(ref.Namespace), Name: show(ref.Name)})
	}
	if row := &t.rows[i]; row.State == "" && row.Labels == nil {
		row.Labels = labelPairs(labels)
	}
	return i
}

// labelPairs writes each label as key=value.
func labelPairs(labels report.Labels) (pairs []string) {
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		pairs = append(pairs, show(key+"="+labels[key]))
	}
	return pairs
}
