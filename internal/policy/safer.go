package policy

import (
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
)

// Tightens reports whether every part of a change matches an entry under the `safer` key of the check r. It decides the
// condition [Tightens]. A change with no parts, such as an added empty map, does not tighten anything.
//
// inherited returns the value that applied at a path before the field was set, or nil. A field that is added in place of
// another such value counts as changed from it.
func (r *Rule) Tightens(subject Subject, inherited func(field.Path) any) bool {
	parts := splitChange(subject)
	for _, part := range parts {
		before := inherited(part.Path)
		if part.Type == report.TypeAdded && before != nil && !sameValue(before, part.Value) {
			part.Type = report.TypeChanged
			part.Expected = before
		}

		if !slices.ContainsFunc(r.Safer, func(m Match) bool { return m.matches(&part) }) {
			return false
		}
	}
	return len(parts) > 0
}

// splitChange takes a change apart. A list that changed as a whole gives its added and its removed items. An added or
// removed map or list gives each scalar in it. Any other change is its own only part.
func splitChange(whole Subject) []Subject {
	live, isList := whole.Value.([]any)
	declared, wasList := whole.Expected.([]any)

	switch {
	case whole.Type == report.TypeChanged && isList && wasList:
		added := whole.itemsNotIn(report.TypeAdded, live, declared)
		removed := whole.itemsNotIn(report.TypeRemoved, declared, live)
		return append(added, removed...)
	case whole.Type == report.TypeChanged || isScalar(whole.Value):
		return []Subject{whole}
	}

	var parts []Subject
	whole.Path.Walk(whole.Value, func(path field.Path, value any) {
		if isScalar(value) {
			parts = append(parts, whole.part(whole.Type, slices.Clone(path), value))
		}
	})
	return parts
}

// itemsNotIn returns a part of the given type for each of items that others lacks. Both are sides of the list at s.Path.
func (s Subject) itemsNotIn(partType report.Type, items, others []any) []Subject {
	var parts []Subject
	for i, item := range items {
		if !slices.ContainsFunc(others, func(other any) bool { return sameValue(item, other) }) {
			parts = append(parts, s.part(partType, s.Path.With(field.Item(i, item)), item))
		}
	}
	return parts
}

// part returns a copy of s that is about one value inside it.
func (s Subject) part(partType report.Type, path field.Path, value any) Subject {
	s.Type = partType
	s.Path = path
	s.Value = value
	return s
}
