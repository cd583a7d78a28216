package policy

import (
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
)

// Ignoring returns the rule that ignores a subject, or nil: the first ignore rule that matches, or else the first of the
// user's defaults that gives an added field this very value. A user's ignore rule hides what is critical only if it names
// its check or its field, since a key that was forgotten makes a rule wide.
//
// isCritical is called only if such a rule matches. A user's defaults are applied here, and not during the diff as the
// built-in ones are, so that the report lists what they hide.
func (s *Set) Ignoring(subject *Subject, isCritical func() bool, used Usage) *Rule {
	// Both sections are always searched, so that each rule that matches counts as used.
	ignoreRule := s.firstRule(SectionIgnore, used, func(r *Rule) bool {
		if !r.Match.matches(subject) {
			return false
		}
		used.add(r)
		return r.Builtin || r.Match.names(subject) || !isCritical()
	})
	defaultRule := s.firstRule(SectionDefaults, used, func(r *Rule) bool {
		return subject.Type == report.TypeAdded && r.Match.matches(subject) && r.defaultsTo(subject.Path, subject.Value)
	})

	if ignoreRule != nil {
		return ignoreRule
	}
	return defaultRule
}

// names reports whether a match that selects a subject spells out its check or its field. A glob does not name a check, and
// neither a wildcard nor a field further out names a field.
func (m *Match) names(s *Subject) bool {
	if slices.ContainsFunc(m.Check, func(g Glob) bool { return g.spells(s.Check) }) || m.Field.Name(s.Path) {
		return true
	}
	return slices.ContainsFunc(m.AnyOf, func(other Match) bool { return other.names(s) && other.matches(s) })
}

// IsWide reports whether a match has neither a check nor a field, and so selects any drift of its objects.
func (m *Match) IsWide() bool {
	if len(m.Check) > 0 || len(m.Field) > 0 {
		return false
	}
	return len(m.AnyOf) == 0 || slices.ContainsFunc(m.AnyOf, func(other Match) bool { return other.IsWide() })
}

// MayIgnoreAt reports whether some rule might ignore the part of a subject's value that stands at path. It is a cheap
// test of whether the change is worth splitting into its parts, and only false is certain.
func (s *Set) MayIgnoreAt(subject *Subject, path field.Path) bool {
	mayMatch := func(r *Rule) bool { return r.Match.mayMatchAt(subject, path) }
	return slices.ContainsFunc(s.sections[SectionIgnore], mayMatch) ||
		slices.ContainsFunc(s.sections[SectionDefaults], mayMatch)
}

// Acknowledgement returns the first rule that accepts an error of this code about a release or an object, or nil.
func (s *Set) Acknowledgement(code report.Code, o *Object, used Usage) *Rule {
	return s.firstRule(SectionAcknowledge, used, func(r *Rule) bool {
		return slices.Contains(r.Codes, code) && r.Match.matchesObject(o)
	})
}
