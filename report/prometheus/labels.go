package prometheus

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/driftscan/driftscan/report"
)

// releaseLabels gives the labels of the metrics about single releases.
type releaseLabels struct {
	keys []string
	of   func(cluster string, release report.ReleaseRef) report.Labels
}

func newReleaseLabels(r *report.Report, keys []string) (releaseLabels, error) {
	l := releaseLabels{keys: slices.Compact(slices.Sorted(slices.Values(keys))), of: r.LabelsByRelease()}
	names := l.names()
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			return l, fmt.Errorf("two of the release's labels would both become %s; choose one", name)
		}
	}
	return l, nil
}

var notInLabelName = regexp.MustCompile(`\W`)

// names returns those that follow the cluster. It avoids "namespace", which a scrape's own target labels would rename.
func (l releaseLabels) names() []string {
	names := []string{"release_namespace", "release"}
	for _, key := range l.keys {
		names = append(names, "label_"+notInLabelName.ReplaceAllString(key, "_"))
	}
	return names
}

// values returns those of a finding's release, its cluster first.
func (l releaseLabels) values(f *report.Finding) []string {
	labels := l.of(f.Cluster, f.Release)
	if labels == nil {
		labels = f.Labels
	}
	values := []string{f.Cluster, f.Release.Namespace, f.Release.Name}
	for _, key := range l.keys {
		values = append(values, labels[key])
	}
	return values
}
