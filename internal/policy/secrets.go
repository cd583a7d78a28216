package policy

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/driftscan/driftscan/internal/field"
)

// IsSecretField reports whether a secrets rule names this field of an object, or a field that it lies inside.
func (s *Set) IsSecretField(o *Object, path field.Path) bool {
	return slices.ContainsFunc(s.sections[SectionSecrets], func(r *Rule) bool {
		isAboutFields := len(r.Keys) == 0
		return isAboutFields && r.Match.matchesPath(path) && r.Match.matchesObject(o)
	})
}

// IsHarmlessField reports whether a harmless rule names exactly this field of an object, whose text is then no secret.
func (s *Set) IsHarmlessField(o *Object, path field.Path) bool {
	return slices.ContainsFunc(s.sections[SectionHarmless], func(r *Rule) bool {
		return r.Match.Field.Match(path) && r.Match.matchesObject(o)
	})
}

// IsHarmlessByBuiltin is IsHarmlessField for the built-in rules alone.
func (s *Set) IsHarmlessByBuiltin(o *Object, path field.Path) bool {
	return slices.ContainsFunc(s.sections[SectionHarmless], func(r *Rule) bool {
		return r.Builtin && r.Match.Field.Match(path) && r.Match.matchesObject(o)
	})
}

// NamesNothing reports whether a match has a field that is all wildcards, and neither a kind nor a name that is not.
func (m *Match) NamesNothing() bool {
	hasName := func(pattern string) bool { return strings.ContainsFunc(pattern, unicode.IsLetter) }
	for _, glob := range slices.Concat(m.Kind, m.Name) {
		if hasName(glob.Source) {
			return false
		}
	}
	return slices.ContainsFunc(m.Field, func(pattern field.Pattern) bool { return !hasName(pattern.String()) })
}

// IsSecretName reports whether a secrets rule takes the name of a variable, key or flag for that of a credential.
//
// A rule's `key` is matched against the name in snake case. A user's `key`, and any rule's `except`, is also matched
// against the whole name in lower case.
func (s *Set) IsSecretName(o *Object, name string) bool {
	snake := snakeCase(withoutPrefix(name))
	lower := strings.ToLower(name)

	return slices.ContainsFunc(s.sections[SectionSecrets], func(r *Rule) bool {
		isListed := r.Keys.match(snake) || (!r.Builtin && r.Keys.match(lower))
		if !isListed || r.ExceptKeys.match(snake) || r.ExceptKeys.match(lower) {
			return false
		}
		return r.Match.matchesObject(o)
	})
}

// withoutPrefix drops the domain from a name such as example.com/owner. It says nothing about the value.
func withoutPrefix(name string) string {
	if _, local, hasPrefix := strings.Cut(name, "/"); hasPrefix {
		return local
	}
	return name
}

var (
	// wordBoundary matches the two sides of a boundary that has no separator: that in dbPassword, and that in key2.
	wordBoundary = regexp.MustCompile(`([a-z0-9])([A-Z])|([A-Za-z])(\d+)$`)
	separators   = regexp.MustCompile(`[^a-z0-9]+`)
)

// snakeCase turns dbPassword, DB-PASSWORD and db.password alike into db_password. A number at the end is a word too.
func snakeCase(name string) string {
	separated := wordBoundary.ReplaceAllString(name, "${1}${3}_${2}${4}")
	joined := separators.ReplaceAllString(strings.ToLower(separated), "_")
	return strings.Trim(joined, "_")
}

// OwnMasking names the user's rules on masking that apply to an object. Where it is the same, the object is masked alike.
func (s *Set) OwnMasking(o *Object) (ids string) {
	for _, section := range []Section{SectionSecrets, SectionHarmless} {
		for _, r := range s.sections[section] {
			if !r.Builtin && r.Match.matchesObject(o) {
				ids += r.Origin + "\n"
			}
		}
	}
	return ids
}
