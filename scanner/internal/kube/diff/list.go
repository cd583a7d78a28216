package diff

import (
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
)

// compareLists compares a list that both sides have. It goes item by item, and then takes those changes back if the
// list means the same, or reads better as one change.
func (w *walker) compareLists(path field.Path, s *shape.Shape, declared, live []any) {
	areScalars := !slices.ContainsFunc(declared, field.IsComposite) && !slices.ContainsFunc(live, field.IsComposite)
	if areScalars && slices.Equal(declared, live) {
		return
	}

	start := len(w.changes)
	shared := w.compareItems(path, s, declared, live)
	itemChanges := w.changes[start:]
	reordered := isReordered(s.Order(), shared, live)

	switch {
	case len(itemChanges) > 0 && s.SameEffect(declared, live):
		w.changes = w.changes[:start]

	case areScalars && (reordered || isOneEdit(path, s, itemChanges)):
		w.changes = w.changes[:start]
		w.record(Change{Type: report.TypeChanged, Path: path, Expected: declared, Actual: live})

	case reordered:
		w.record(Change{
			Type:     report.TypeChanged,
			Path:     path,
			Expected: w.withoutInnerDefaults(path, s, declared),
			Actual:   w.withoutInnerDefaults(path, s, live),
			Moved:    shared,
		})
	}
}

// compareItems pairs the items of two lists, compares each pair, and records the rest as removed or added. It returns
// the steps to the pairs, in their declared order.
func (w *walker) compareItems(path field.Path, s *shape.Shape, declared, live []any) []field.Step {
	if len(declared)+len(live) == 0 {
		return nil
	}
	pairs := w.pairItems(path, s, declared, live)

	var shared []field.Step
	for i, step := range pairs.declared.steps {
		j := pairs.declared.partner[i]
		if j == noPartner {
			w.recordRemoved(append(path, step), s.Item(), declared[i])
			continue
		}

		step.Index = j
		shared = append(shared, step)
		w.compareValues(append(path, step), s.Item(), declared[i], live[j])
	}

	for j, step := range pairs.live.steps {
		if !pairs.live.isPaired(j) {
			w.recordAdded(Undeclared{Path: append(path, step), Value: live[j], Shape: s.Item()})
		}
	}
	return shared
}

// isOneEdit reports whether several changes to a list of scalars read better as one change of the whole list.
func isOneEdit(path field.Path, s *shape.Shape, changes []Change) bool {
	switch {
	case len(changes) < 2:
		return false
	case s.Order() == shape.Ordered:
		// A command line is one thing.
		return true
	case path.Last().Key == "finalizers":
		// Each finalizer is another controller's.
		return false
	default:
		// A set, such as a rule's verbs, is one thing too. But one that only lost items has gained no power, and its
		// removals are ranked as such.
		return slices.ContainsFunc(changes, func(c Change) bool { return c.Type != report.TypeRemoved })
	}
}
