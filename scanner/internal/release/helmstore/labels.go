package helmstore

import (
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/driftscan/driftscan/report"
)

// helmLabels are those that Helm puts on each record.
var helmLabels = []string{"name", "owner", "status", "version", "createdAt", "modifiedAt"}

// Selects reports whether a release matches the store's selector. The history must not be empty.
func (s *Store) Selects(h History) bool {
	return s.selector.Empty() || s.selector.Matches(s.allLabels(h))
}

// Lacks reports whether a release is known not to be installed, although the scope and the selector would include it.
func (s *Store) Lacks(ctx context.Context, release report.ReleaseRef) bool {
	isSelected := s.selector.Matches(labels.Merge(s.givenLabels(release), labels.Set{"name": release.Name}))
	mayBeHidden := slices.ContainsFunc(s.gaps, func(gap Gap) bool {
		return !gap.IsTolerable && (gap.Namespace == "" || gap.Namespace == release.Namespace)
	})
	if !s.options.Scope.Includes(release) || !isSelected || mayBeHidden {
		return false
	}

	history, err := s.History(ctx, release)
	return err == nil && !history.IsInstalled()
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
	return labels.Merge(s.givenLabels(newest.Release), newest.Labels)
}

func (s *Store) givenLabels(release report.ReleaseRef) labels.Set {
	if s.options.Labels == nil {
		return nil
	}
	return s.options.Labels(release)
}
