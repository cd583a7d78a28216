package prometheus

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/driftscan/driftscan/report"
)

// releaseLabels builds the Prometheus labels of the metrics about single releases.
type releaseLabels struct {
	// keys names the release's own labels that are exported, in order.
	keys     []string
	labelsOf map[report.ReleaseKey]report.Labels
}

// newReleaseLabels returns an error if two of the keys would get the same name in Prometheus.
func newReleaseLabels(r *report.Report, keys []string) (releaseLabels, error) {
	l := releaseLabels{
		keys:     slices.Compact(slices.Sorted(slices.Values(keys))),
		labelsOf: r.LabelsByRelease(),
	}

	names := l.names()
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return releaseLabels{}, fmt.Errorf("two of the release's labels would both become %s; choose one", name)
		}
	}
	return l, nil
}

var notInLabelName = regexp.MustCompile(`\W`)

// names returns the names of the labels that follow "cluster". It avoids "namespace", which Prometheus would rename
// where the scraped target has a label of that name.
func (l releaseLabels) names() []string {
	names := []string{"release_namespace", "release"}
	for _, key := range l.keys {
		names = append(names, "label_"+notInLabelName.ReplaceAllString(key, "_"))
	}
	return names
}

// values returns the label values for a finding's release: the cluster, and then one for each of names.
func (l releaseLabels) values(f *report.Finding) []string {
	labels := l.labelsOf[f.ReleaseKey()]
	if labels == nil {
		labels = f.Labels
	}

	values := []string{f.Cluster, f.Release.Namespace, f.Release.Name}
	for _, key := range l.keys {
		values = append(values, labels[key])
	}
	return values
}
