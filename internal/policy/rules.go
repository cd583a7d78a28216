// Package policy applies rules to what a scan finds. Package rules reads them.
package policy

import (
	"github.com/gobwas/glob"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
)

// Section is a top-level key of a rule file.
type Section string

// The sections that hold rules.
const (
	Ignore      Section = "ignore"
	Excuse      Section = "excuse"
	Defaults    Section = "defaults"
	Severity    Section = "severity"
	Checks      Section = "checks"
	Attachments Section = "attachments"
	Appliers    Section = "appliers"
	Tools       Section = "tools"
	Secrets     Section = "secrets"
	Harmless    Section = "harmless"
	Acknowledge Section = "acknowledge"
)

// Rule is one entry of a section, which decides the fields that are set. Its JSON form feeds the digest, and so leaves
// out where the rule was written.
type Rule struct {
	Section Section
	// ID is the rule's own, or else its Origin.
	ID      string `json:"-"`
	Origin  string `json:"-"`
	Builtin bool
	Match   Match
	Reason  string
	Expires string

	// Default is the value of a default, unless Computed names the code that knows it.
	Default  any
	Computed string

	Severity report.Severity
	Check    report.Check
	// Firm keeps a check's severity whatever the evidence about the author. High and critical checks always are.
	Firm bool
	// Safer lists the changes to single values that tighten what a check guards.
	Safer []Match

	Relation *Relation

	// Keys and ExceptKeys make a secrets rule one about names, wherever they stand.
	Keys, ExceptKeys Globs
	Codes            []report.Code
}

// Waiver returns how a report names the rule.
func (r *Rule) Waiver() *report.Waiver {
	return &report.Waiver{Rule: r.ID, Reason: r.Reason, Expires: r.Expires}
}

// Match selects subjects. Every part that is set must hold; within a part, any one entry.
type Match struct {
	Cluster, Namespace, Release, Chart Globs
	// Kind is in lower case.
	Group, Kind, Name Globs
	Labels            map[string]Globs
	Field             field.Patterns
	// Exact keeps Field from matching what lies inside the fields that it names.
	Exact          bool
	Manager, Check Globs
	// Value is matched against the live value, and Expected against the declared one.
	Value, Expected Globs
	// Mirror holds the registries under which the declared image may stand.
	Mirror           Globs
	Digest, Revision Globs
	Annotations      []Annotation
	TargetOf         *Targeter
	Cause            []report.Cause
	Type             []report.Type
	// Origin holds "" for the manifest.
	Origin []report.Origin
	When   []Condition
	AnyOf  []Match
}

// Annotation selects objects by an annotation in their manifest.
type Annotation struct {
	Key    Glob
	Values Globs
}

// Globs is a list of alternatives.
type Globs []Glob

// Glob is a compiled shell-style pattern in which * also matches a slash.
type Glob struct {
	Source  string
	pattern *glob.Pattern
}

// NewGlob compiles a pattern.
func NewGlob(source string) (Glob, error) {
	pattern, err := glob.Compile(source)
	return Glob{Source: source, pattern: pattern}, err
}

// Match reports whether the whole text matches.
func (g Glob) Match(text string) bool { return g.pattern.Match(text) }

func (g Globs) match(text string) bool {
	for _, one := range g {
		if one.Match(text) {
			return true
		}
	}
	return false
}

func (g Globs) admit(text string) bool { return len(g) == 0 || g.match(text) }

// admitScalar is admit for a value of an object. No glob matches a map, a list or null.
func (g Globs) admitScalar(value any) bool {
	if len(g) == 0 {
		return true
	}
	text, isScalar := scalarText(value)
	return isScalar && g.match(text)
}
