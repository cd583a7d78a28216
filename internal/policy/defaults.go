package policy

import (
	"slices"

	"github.com/driftscan/driftscan/internal/field"
)

// HasBuiltinDefault reports whether the API server gives a field any value when the manifest leaves it out.
func (s *Set) HasBuiltinDefault(o *Object, path field.Path) bool {
	return s.anyBuiltinDefault(path, func(r *Rule) bool { return r.Match.matchesObject(o) })
}

// IsBuiltinDefault reports whether the API server gives a field this very value when the manifest leaves it out. For a
// rule that has no fixed value, compute is called with the rule's Computed, and gives the answer.
func (s *Set) IsBuiltinDefault(o *Object, path field.Path, value any, compute func(name string) bool) bool {
	return s.anyBuiltinDefault(path, func(r *Rule) bool {
		if r.Computed != "" {
			return r.Match.matchesObject(o) && compute(r.Computed)
		}
		return sameValue(r.Default, value) && r.Match.matchesObject(o)
	})
}

// anyBuiltinDefault reports whether any of the built-in defaults that name exactly this path fits.
func (s *Set) anyBuiltinDefault(path field.Path, fits func(*Rule) bool) bool {
	applies := func(r *Rule) bool { return r.Match.Field.Match(path) && fits(r) }
	return slices.ContainsFunc(s.builtinDefaults[path.Last().Key], applies) ||
		slices.ContainsFunc(s.builtinDefaults[""], applies)
}

// defaultsTo reports whether the defaults rule r gives this value to the field at path. The path can also lead into
// the rule's value, since a map's keys and a list's items can be findings of their own.
func (r *Rule) defaultsTo(path field.Path, value any) bool {
	for depth := len(path); depth > 0; depth-- {
		if r.Match.Field.Match(path[:depth]) && containsAt(r.Default, path[depth:], value) {
			return true
		}
	}
	return false
}

// containsAt reports whether container has value at a relative path. A step into a list can lead to any of its items.
func containsAt(container any, path field.Path, value any) bool {
	switch {
	case len(path) == 0:
		return sameValue(container, value)
	case path[0].IsItem:
		items, _ := container.([]any)
		return slices.ContainsFunc(items, func(item any) bool { return containsAt(item, path[1:], value) })
	default:
		inner := field.Get[any](container, path[0].Key)
		return inner != nil && containsAt(inner, path[1:], value)
	}
}
