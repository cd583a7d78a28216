// Package diff finds the differences between two normalised objects, in both directions.
package diff

import (
	"maps"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/shape"
)

// Change is one difference. Expected is nil for an addition, and Actual for a removal.
type Change struct {
	Type             report.Type
	Path             field.Path
	Expected, Actual any
	// Moved is set when the change is one of order. It holds the list's items that both sides have, as declared.
	Moved []field.Step

	shape *shape.Shape
	// whole is Actual before its defaults were left out.
	whole any
}

// Value returns what the change is about: the live value, or the declared one that is gone.
func (c *Change) Value() any {
	if c.Type == report.TypeRemoved {
		return c.Expected
	}
	return c.Actual
}

// Undeclared is a value that the manifest leaves out.
type Undeclared struct {
	Path  field.Path
	Value any
	Shape *shape.Shape
	// Parent is the map that holds the value, and DeclaredParent its counterpart in the manifest. Either can be nil.
	Parent, DeclaredParent map[string]any
}

// Differ compares objects of one kind.
type Differ struct {
	Shape *shape.Shape
	// IsDefault knows the defaults that the shape does not. It can be nil.
	IsDefault func(Undeclared) bool
}

// Compare returns the changes that lead from the declared object to the live one, in a fixed order.
func (d Differ) Compare(declared, live map[string]any) []Change {
	w := walker{Differ: d}
	w.fields(make(field.Path, 0, 16), d.Shape, declared, live)
	return w.changes
}

// Split returns the parts of an added or removed map or list, so that rules can treat them one by one. An item of a
// list is not split: half a container is no container.
func (d Differ) Split(c Change) []Change {
	if c.Type == report.TypeChanged || c.Path.Last().IsItem {
		return nil
	}
	w := walker{Differ: d}
	w.descend(slices.Clip(c.Path), c.shape, c.Expected, c.whole)
	return w.changes
}

// walker appends to one path as it goes, and copies it only for a change.
type walker struct {
	Differ
	changes []Change
}

func (w *walker) report(c Change) {
	c.Path = slices.Clone(c.Path)
	w.changes = append(w.changes, c)
}

func (w *walker) fields(path field.Path, s *shape.Shape, declared, live map[string]any) {
	keys := slices.AppendSeq(make([]string, 0, len(declared)+len(live)), maps.Keys(declared))
	for key := range live {
		if _, shared := declared[key]; !shared {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	for _, key := range keys {
		at, inner := append(path, field.Step{Key: key}), s.Field(key) //nolint:gocritic // see walker
		expected, isDeclared := declared[key]
		actual, isLive := live[key]
		// In a custom resource, Helm stores a declared null when it creates the object, and deletes the field when it patches.
		isUnset := expected == nil && !s.IsBuiltin()
		switch {
		case isDeclared && isUnset && actual == nil:
		case isLive && actual == nil && expected == "" && s.IsBuiltin():
			// The server can return a Secret's empty value as null.
		case !isDeclared || isUnset:
			w.added(Undeclared{Path: at, Value: actual, Shape: inner, Parent: live, DeclaredParent: declared})
		case actual == nil && expected != nil:
			w.removed(at, inner, expected)
		case expected == nil && actual != nil:
			w.values(at, inner, inner.Blank(), actual)
		default:
			w.values(at, inner, expected, actual)
		}
	}
}

func (w *walker) values(path field.Path, s *shape.Shape, expected, actual any) {
	switch declared := expected.(type) {
	case map[string]any:
		if live, ok := actual.(map[string]any); ok {
			w.fields(path, s, declared, live)
			return
		}
	case []any:
		if live, ok := actual.([]any); ok {
			w.list(path, s, declared, live)
			return
		}
	default:
		if expected == actual || s.SameAmount(expected, actual) {
			return
		}
	}
	w.report(Change{Type: report.TypeChanged, Path: path, Expected: expected, Actual: actual})
}

func (w *walker) added(u Undeclared) {
	s := u.Shape
	actual, remains := w.withoutDefaults(u)
	switch {
	case !remains:
	case isReportedInParts(u.Path, s, u.Value):
		w.descend(u.Path, s, nil, u.Value)
	default:
		w.report(Change{Type: report.TypeAdded, Path: u.Path, Actual: actual, shape: s, whole: u.Value})
	}
}

func (w *walker) removed(path field.Path, s *shape.Shape, expected any) {
	switch {
	case s.EmptyIsAbsent() && !path.Last().IsItem && holdsOnlyNulls(expected):
	case isReportedInParts(path, s, expected):
		w.descend(path, s, expected, nil)
	default:
		w.report(Change{Type: report.TypeRemoved, Path: path, Expected: expected, shape: s})
	}
}

// holdsOnlyNulls is true of what is left of `limits: {cpu: null}`.
func holdsOnlyNulls(value any) bool {
	fields, ok := value.(map[string]any)
	for _, inner := range fields {
		ok = ok && (inner == nil || holdsOnlyNulls(inner))
	}
	return ok && len(fields) > 0
}

// descend compares a map or list that only one side has with an empty one.
func (w *walker) descend(path field.Path, s *shape.Shape, expected, actual any) {
	declaredFields, _ := expected.(map[string]any)
	liveFields, _ := actual.(map[string]any)
	w.fields(path, s, declaredFields, liveFields)
	declaredItems, _ := expected.([]any)
	liveItems, _ := actual.([]any)
	w.items(path, s, declaredItems, liveItems)
}

// isReportedInParts picks the values whose entries have nothing to do with each other, so that a finding is the same
// whether or not the entry was the first.
func isReportedInParts(path field.Path, s *shape.Shape, value any) bool {
	switch typed := value.(type) {
	case map[string]any:
		key := path.Last().Key
		return len(typed) > 0 && (key == "metadata" || key == "labels" || key == "annotations" ||
			(len(path) == 1 && (key == "data" || key == "binaryData")))
	case []any:
		return len(typed) > 0 && !path.Last().IsItem && len(s.Keys()) > 0
	default:
		return false
	}
}
