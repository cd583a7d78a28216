package policy

import (
	"regexp"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
)

// IsSecretField reports whether a rule marks a place in an object as secret.
func (s *Set) IsSecretField(o *Object, path field.Path) bool {
	return slices.ContainsFunc(s.sections[Secrets], func(r *Rule) bool {
		return len(r.Keys) == 0 && r.Match.admitsPath(path) && r.Match.admitsObject(o)
	})
}

// IsHarmlessField reports whether a rule knows the text at a place in an object to be no secret.
func (s *Set) IsHarmlessField(o *Object, path field.Path) bool {
	return slices.ContainsFunc(s.sections[Harmless], func(r *Rule) bool { return r.Match.Field.Match(path) && r.Match.admitsObject(o) })
}

// IsSecretName reports whether a rule takes the name of a variable, key or flag for that of a credential.
func (s *Set) IsSecretName(o *Object, name string) bool {
	// The prefix of an annotation is a domain, and says nothing of the value.
	_, local, qualified := strings.Cut(name, "/")
	if !qualified {
		local = name
	}
	spellings := []string{words(local), strings.ToLower(name)}
	return slices.ContainsFunc(s.sections[Secrets], func(r *Rule) bool {
		return (r.Keys.match(spellings[0]) || (!r.Builtin && r.Keys.match(spellings[1]))) &&
			!slices.ContainsFunc(spellings, r.ExceptKeys.match) && r.Match.admitsObject(o)
	})
}

var (
	humps      = regexp.MustCompile(`([a-z0-9])([A-Z])|([A-Za-z])(\d+)$`)
	separators = regexp.MustCompile(`[^a-z0-9]+`)
)

// words spells dbPassword, DB-PASSWORD and db.password alike, as db_password. A number at the end is a word too.
func words(name string) string {
	lower := strings.ToLower(humps.ReplaceAllString(name, "${1}${3}_${2}${4}"))
	return strings.Trim(separators.ReplaceAllString(lower, "_"), "_")
}
