package helmstore

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/driftscan/driftscan/report"
)

// helmLabels are those that Helm puts on each record.
var helmLabels = []string{"name", ownerLabel, "status", "version", "createdAt", "modifiedAt"}

// Selects reports whether a release matches the store's selector. The history must not be empty.
func (s *Store) Selects(h History) bool {
	return s.options.Selector.Empty() || s.options.Selector.Matches(s.allLabels(h))
}

// LabelsOf returns the labels that users gave a release, or nil if there are none. The history must not be empty.
func (s *Store) LabelsOf(h History) *report.Labels {
	own := report.Labels(s.allLabels(h))
	maps.DeleteFunc(own, func(key, _ string) bool { return slices.Contains(helmLabels, key) })
	if len(own) == 0 {
		return nil
	}
	return &own
}

// allLabels returns a new map with the labels of a release's newest record, over those that the options give it.
func (s *Store) allLabels(h History) labels.Set {
	newest := h.Newest()
	var given map[string]string
	if s.options.Labels != nil {
		given = s.options.Labels(newest.Release)
	}
	return labels.Merge(given, newest.Labels)
}
