package diff

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/shape"
)

func (w *walker) list(path field.Path, s *shape.Shape, declared, live []any) {
	scalars := !slices.ContainsFunc(declared, isComposite) && !slices.ContainsFunc(live, isComposite)
	if scalars && slices.Equal(declared, live) {
		return
	}
	before := len(w.changes)
	shared := w.items(path, s, declared, live)
	moved := isReordered(s.Order(), shared, live)
	whole := Change{Type: report.TypeChanged, Path: path, Expected: declared, Actual: live}
	switch {
	case len(w.changes) > before && s.SameEffect(declared, live):
		w.changes = w.changes[:before]
	case scalars && (moved || isOneEdit(path, s, w.changes[before:])):
		w.changes = w.changes[:before]
		w.report(whole)
	case moved:
		whole.Moved = shared
		whole.Expected, whole.Actual = w.withoutInnerDefaults(path, s, declared), w.withoutInnerDefaults(path, s, live)
		w.report(whole)
	}
}

// isOneEdit reports whether changes to a list of words read better as one. A command line is one thing, and so are a
// rule's verbs; but each finalizer is another controller's, and a set that only lost words has gained no power.
func isOneEdit(path field.Path, s *shape.Shape, changes []Change) bool {
	return len(changes) > 1 && (s.Order() == shape.Ordered || (path.Last().Key != "finalizers" &&
		slices.ContainsFunc(changes, func(c Change) bool { return c.Type != report.TypeRemoved })))
}

func isComposite(value any) bool {
	switch value.(type) {
	case map[string]any, []any:
		return true
	default:
		return false
	}
}

// items compares the items that belong together, and returns the steps to them in their declared order.
func (w *walker) items(path field.Path, s *shape.Shape, declared, live []any) (shared []field.Step) {
	if len(declared)+len(live) == 0 {
		return nil
	}
	a := w.align(path, s, declared, live)
	for i, step := range a.declared.steps {
		j := a.declared.partner[i]
		if j < 0 {
			w.removed(append(path, step), s.Item(), declared[i])
			continue
		}
		step.Index = j
		shared = append(shared, step)
		w.values(append(path, step), s.Item(), declared[i], live[j])
	}
	for j, step := range a.live.steps {
		if a.live.partner[j] < 0 {
			w.added(Undeclared{Path: append(path, step), Value: live[j], Shape: s.Item()})
		}
	}
	return shared
}

func isReordered(order shape.Order, shared []field.Step, live []any) bool {
	if order == shape.Unordered || slices.IsSortedFunc(shared, func(a, b field.Step) int { return cmp.Compare(a.Index, b.Index) }) {
		return false
	}
	switch order {
	case shape.OrderedByReference:
		return crossesReference(shared, live)
	case shape.OrderedByController:
		return slices.ContainsFunc(shared, func(step field.Step) bool {
			return isImplementationSpecific(live[step.Index]) && slices.ContainsFunc(shared, crosses(step))
		})
	default:
		return true
	}
}

// crosses returns a test for the items that have changed sides with the given one.
func crosses(step field.Step) func(other field.Step) bool {
	return func(other field.Step) bool {
		return (other.Index < step.Index) != (other.DeclaredIndex < step.DeclaredIndex)
	}
}

// isImplementationSpecific reports whether a path of an Ingress, or one of a rule's, leaves its matching to the controller.
func isImplementationSpecific(item any) bool {
	return field.Get[string](item, "pathType") == "ImplementationSpecific" ||
		slices.ContainsFunc(field.Get[[]any](item, "http", "paths"), isImplementationSpecific)
}

var variableReference = regexp.MustCompile(`\$\(([^()]+)\)`)

// crossesReference reports whether a variable has moved past one that it refers to, or that has the same name.
func crossesReference(shared []field.Step, live []any) bool {
	byName := map[string][]field.Step{}
	for _, step := range shared {
		name := field.Get[string](live[step.Index], "name")
		byName[name] = append(byName[name], step)
	}
	for _, step := range shared {
		related := slices.Clip(byName[field.Get[string](live[step.Index], "name")])
		for _, found := range variableReference.FindAllStringSubmatch(field.Get[string](live[step.Index], "value"), -1) {
			related = append(related, byName[found[1]]...)
		}
		if slices.ContainsFunc(related, crosses(step)) {
			return true
		}
	}
	return false
}
