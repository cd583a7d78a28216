package policy

import (
	"strings"

	"github.com/gobwas/glob"
)

// Glob is a compiled shell-style pattern, in which * also matches a slash.
type Glob struct {
	// Source is the text that was compiled.
	Source  string
	pattern *glob.Pattern
}

// NewGlob compiles a pattern with *, ?, [a-z] and {this,that}.
func NewGlob(source string) (Glob, error) {
	pattern, err := glob.Compile(source)
	return Glob{Source: source, pattern: pattern}, err
}

// Match reports whether the whole text matches.
func (g Glob) Match(text string) bool {
	return g.pattern.Match(text)
}

// spells reports whether a text matches without a wildcard: it is the pattern, or one of its alternatives.
func (g Glob) spells(text string) bool {
	return !strings.ContainsAny(g.Source, "*?[") && g.Match(text)
}

// Globs holds the alternatives under one key of a rule. It is empty if the rule does not have that key.
type Globs []Glob

// match reports whether any of the globs matches, which none does if there are none.
func (g Globs) match(text string) bool {
	for _, one := range g {
		if one.Match(text) {
			return true
		}
	}
	return false
}

// allow reports whether a text passes an optional key: there are no globs, or one matches.
func (g Globs) allow(text string) bool {
	return len(g) == 0 || g.match(text)
}

// allowScalar is allow for a value of an object. No glob matches a map, a list or null.
func (g Globs) allowScalar(value any) bool {
	if len(g) == 0 {
		return true
	}
	text, isScalar := ScalarText(value)
	return isScalar && g.match(text)
}
