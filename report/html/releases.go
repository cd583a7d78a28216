package html

import (
	"maps"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/view"
)

// release is the row of a release that any list of the report mentions. The filters by cluster, namespace, release,
// label and state test these rows.
type release struct {
	Cluster   string   `json:"cluster"`
	Namespace string   `json:"namespace"`
	Name      string   `json:"name"`
	Target    string   `json:"target,omitempty"`
	Labels    []string `json:"labels,omitempty"`
	// HasKnownLabels tells a release that has no labels from one of which no record is known.
	HasKnownLabels bool `json:"hasKnownLabels,omitempty"`
	// States is empty if the report does not list the release, as after an uninstall. One that has drift and was not fully
	// checked has both states, since the verdict counts it as both.
	States []string `json:"states,omitempty"`
	// About gives the chart, the revision and the number of objects.
	About   string `json:"about,omitempty"`
	Scanned string `json:"scanned,omitempty"`
}

// notScanned is the state of a release that only an earlier scan read.
const notScanned = "not-scanned"

// releaseTable holds each release once, so that 20,000 rows need not repeat its names and labels.
type releaseTable struct {
	rows  []release
	index map[report.ReleaseKey]int
}

func newReleaseTable(r *report.Report) *releaseTable {
	t := &releaseTable{index: map[report.ReleaseKey]int{}}
	hasDrift := map[report.ReleaseKey]bool{}
	for i := range r.Findings {
		if f := &r.Findings[i]; f.IsDrift() {
			for _, key := range f.ReleaseKeys() {
				hasDrift[key] = true
			}
		}
	}

	for _, scanned := range r.Releases {
		row := t.describe(scanned)
		if scanned.State == report.Incomplete && hasDrift[scanned.Key()] {
			row.States = []string{string(report.Drifted)}
		}
		row.States = append(row.States, escape(scanned.State))
		row.Scanned = timeOrEmpty(r.ScanOf(scanned.Key()).ScannedAt)
	}

	// A release whose record could not be read is in both lists. It keeps the state from this scan.
	for _, earlier := range r.Unscanned {
		row := t.describe(earlier)
		row.Scanned = timeOrEmpty(earlier.LastScanned)
		if row.States == nil {
			row.States = []string{notScanned}
		}
	}
	return t
}

// describe fills the row of a release from Releases or Unscanned, and returns it. The pointer holds until a row is added.
func (t *releaseTable) describe(listed report.Release) *release {
	i := t.indexOf(listed.Key(), nil)
	row := &t.rows[i]
	row.Target = escape(listed.TargetNamespace)
	if listed.Labels != nil {
		row.Labels = labelPairs(*listed.Labels)
	}
	row.HasKnownLabels = true

	parts := view.Origin(listed, listed.Revision)
	if listed.Status != "" {
		parts = append(parts, listed.Status)
	}
	parts = append(parts, view.Count(listed.Resources, "object"))
	row.About = escape(strings.Join(parts, " · "))
	return row
}

// indexOf returns the index of a release's row, and adds the row if it is new. The labels are used only if the report does
// not list the release, since its current labels take precedence over those that a finding or an event carries.
func (t *releaseTable) indexOf(key report.ReleaseKey, labels report.Labels) int {
	i, isKnown := t.index[key]
	if !isKnown {
		i = len(t.rows)
		t.index[key] = i
		ref := key.Release
		t.rows = append(t.rows, release{Cluster: escape(key.Cluster), Namespace: escape(ref.Namespace), Name: escape(ref.Name)})
	}

	row := &t.rows[i]
	if row.States == nil && row.Labels == nil && labels != nil {
		row.Labels, row.HasKnownLabels = labelPairs(labels), true
	}
	return i
}

// labelPairs returns each label as key=value, in order.
func labelPairs(labels report.Labels) []string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		pairs = append(pairs, escape(key+"="+labels[key]))
	}
	return pairs
}
