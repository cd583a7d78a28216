package diff

import (
	"maps"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
)

// walker goes through two objects side by side, and collects their differences.
//
// Its methods all append to the same path as they descend, so a path is valid only until the method returns. Most
// fields are equal, and this way they cost no allocation.
type walker struct {
	Differ
	changes []Change
}

// record keeps a change, with a copy of its path.
func (w *walker) record(c Change) {
	c.Path = slices.Clone(c.Path)
	w.changes = append(w.changes, c)
}

// compareMaps compares every key that either map has.
func (w *walker) compareMaps(path field.Path, s *shape.Shape, declared, live map[string]any) {
	for _, key := range sortedKeys(declared, live) {
		keyPath := append(path, field.Step{Key: key}) //nolint:gocritic // paths share their memory; see walker
		keyShape := s.Field(key)
		expected, isDeclared := declared[key]
		actual, isLive := live[key]

		// In a custom resource, a declared null asks for no value. Helm stores the null when it creates or applies the
		// object, and deletes the field when it patches.
		isUnset := expected == nil && !s.IsBuiltin()

		switch {
		case isUnset && !isLive && w.KeepsNulls:
			w.record(Change{Type: report.TypeRemoved, Path: keyPath})
		case isDeclared && isUnset && actual == nil:
			// No value was asked for, and there is none.
		case isLive && actual == nil && expected == "" && s.IsBuiltin():
			// The API server can return a Secret's empty value as null.
		case !isDeclared || isUnset:
			w.recordAdded(Undeclared{Path: keyPath, Value: actual, Shape: keyShape, Parent: live, DeclaredParent: declared})
		case actual == nil && expected != nil:
			w.recordRemoved(keyPath, keyShape, expected)
		case expected == nil && actual != nil:
			w.compareValues(keyPath, keyShape, keyShape.Blank(), actual)
		default:
			w.compareValues(keyPath, keyShape, expected, actual)
		}
	}
}

// sortedKeys returns the keys of both maps, each once.
func sortedKeys(declared, live map[string]any) []string {
	keys := make([]string, 0, len(declared)+len(live))
	keys = slices.AppendSeq(keys, maps.Keys(declared))
	for key := range live {
		if _, isDeclared := declared[key]; !isDeclared {
			keys = append(keys, key)
		}
	}

	slices.Sort(keys)
	return keys
}

// compareValues compares a value that both sides have. Values of different types are one change.
func (w *walker) compareValues(path field.Path, s *shape.Shape, expected, actual any) {
	switch declared := expected.(type) {
	case map[string]any:
		if live, ok := actual.(map[string]any); ok {
			w.compareMaps(path, s, declared, live)
			return
		}
	case []any:
		if live, ok := actual.([]any); ok {
			w.compareLists(path, s, declared, live)
			return
		}
	default:
		if expected == actual || s.SameAmount(expected, actual) {
			return
		}
	}

	w.record(Change{Type: report.TypeChanged, Path: path, Expected: expected, Actual: actual})
}

// compareWithEmpty compares a map or list that only one side has with an empty one. The other side's value is nil.
func (w *walker) compareWithEmpty(path field.Path, s *shape.Shape, expected, actual any) {
	declaredFields, _ := expected.(map[string]any)
	liveFields, _ := actual.(map[string]any)
	w.compareMaps(path, s, declaredFields, liveFields)

	declaredItems, _ := expected.([]any)
	liveItems, _ := actual.([]any)
	w.compareItems(path, s, declaredItems, liveItems)
}

// recordAdded records a value that only the live object has, unless it is all defaults.
func (w *walker) recordAdded(u Undeclared) {
	actual, remains := w.withoutDefaults(u)
	if !remains {
		return
	}

	if isReportedInParts(u.Path, u.Shape, u.Value) {
		w.compareWithEmpty(u.Path, u.Shape, nil, u.Value)
		return
	}
	w.record(Change{Type: report.TypeAdded, Path: u.Path, Actual: actual, shape: u.Shape, withDefaults: u.Value})
}

// recordRemoved records a value that only the declared object has, unless the API server would not have stored it.
func (w *walker) recordRemoved(path field.Path, s *shape.Shape, expected any) {
	if s.EmptyIsAbsent() && !path.Last().IsItem && containsOnlyNulls(expected) {
		return
	}

	if isReportedInParts(path, s, expected) {
		w.compareWithEmpty(path, s, expected, nil)
		return
	}
	w.record(Change{Type: report.TypeRemoved, Path: path, Expected: expected, shape: s})
}

// containsOnlyNulls reports whether a value is a map with nothing but nulls in it, such as `limits: {cpu: null}`.
func containsOnlyNulls(value any) bool {
	fields, _ := value.(map[string]any)
	for _, inner := range fields {
		if inner != nil && !containsOnlyNulls(inner) {
			return false
		}
	}
	return len(fields) > 0
}

// isReportedInParts reports whether each entry of an added or removed value is a change of its own. That is so where
// the entries have nothing to do with each other, as labels do. A finding is then the same whether or not its entry was
// the first.
func isReportedInParts(path field.Path, s *shape.Shape, value any) bool {
	switch typed := value.(type) {
	case map[string]any:
		key := path.Last().Key
		isMetadata := key == "metadata" || key == "labels" || key == "annotations"
		isData := len(path) == 1 && (key == "data" || key == "binaryData")
		return len(typed) > 0 && (isMetadata || isData)
	case []any:
		return len(typed) > 0 && !path.Last().IsItem && len(s.Keys()) > 0
	default:
		return false
	}
}

// isEmpty reports whether a value is a map or a list with nothing in it.
func isEmpty(value any) bool {
	switch typed := value.(type) {
	case map[string]any:
		return len(typed) == 0
	case []any:
		return len(typed) == 0
	default:
		return false
	}
}
