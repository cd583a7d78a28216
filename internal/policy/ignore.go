package policy

import (
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
)

// Ignoring returns the rule that ignores a subject, or nil. A user's defaults count here and not during the diff, so
// that what they hide is listed.
func (s *Set) Ignoring(subject *Subject, used Usage) *Rule {
	ignore := s.first(Ignore, used, func(r *Rule) bool { return r.Match.matches(subject) })
	filled := s.first(Defaults, used, func(r *Rule) bool {
		return subject.Type == report.TypeAdded && r.Match.matches(subject) && r.defaultsTo(subject.Path, subject.Value)
	})
	if ignore != nil {
		return ignore
	}
	return filled
}

// MayIgnoreAt is false where no rule could ignore what stands at a path inside the subject.
func (s *Set) MayIgnoreAt(subject *Subject, path field.Path) bool {
	may := func(r *Rule) bool { return r.Match.mayMatchAt(subject, path) }
	return slices.ContainsFunc(s.sections[Ignore], may) || slices.ContainsFunc(s.sections[Defaults], may)
}

// defaultsTo also looks inside the rule's value, since the keys of a map and the items of a list are findings of their own.
func (r *Rule) defaultsTo(path field.Path, value any) bool {
	for depth := len(path); depth > 0; depth-- {
		if r.Match.Field.Match(path[:depth]) && holdsAt(r.Default, path[depth:], value) {
			return true
		}
	}
	return false
}

func holdsAt(given any, rest field.Path, value any) bool {
	switch {
	case len(rest) == 0:
		return sameValue(given, value)
	case rest[0].IsItem:
		items, _ := given.([]any)
		return slices.ContainsFunc(items, func(item any) bool { return holdsAt(item, rest[1:], value) })
	default:
		inner := field.Get[any](given, rest[0].Key)
		return inner != nil && holdsAt(inner, rest[1:], value)
	}
}

// HasBuiltinDefault reports whether the API server gives a field any value when it is left out.
func (s *Set) HasBuiltinDefault(o *Object, path field.Path) bool {
	return slices.ContainsFunc(slices.Concat(s.builtinDefaults[path.Last().Key], s.builtinDefaults[""]), func(r *Rule) bool {
		return r.Match.Field.Match(path) && r.Match.admitsObject(o)
	})
}

// IsBuiltinDefault reports whether the API server gives this value to a field that is left out. Where a rule names
// code, compute runs it.
func (s *Set) IsBuiltinDefault(o *Object, path field.Path, value any, compute func(name string) bool) bool {
	fits := func(r *Rule) bool {
		if r.Computed != "" {
			return r.Match.Field.Match(path) && r.Match.admitsObject(o) && compute(r.Computed)
		}
		return r.Match.Field.Match(path) && sameValue(r.Default, value) && r.Match.admitsObject(o)
	}
	return slices.ContainsFunc(s.builtinDefaults[path.Last().Key], fits) || slices.ContainsFunc(s.builtinDefaults[""], fits)
}
