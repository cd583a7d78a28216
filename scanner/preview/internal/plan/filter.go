package plan

import (
	"regexp"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/report"
)

// Filter says which changes are left out, as helm-diff's flags do. What is left out does not count as a change.
type Filter struct {
	// Kinds holds the kinds whose objects and drift are left out, in any case of letters.
	Kinds []string
	// Lines matches the lines of YAML that are left out.
	Lines []*regexp.Regexp
	// StripCR ignores a carriage return at the end of a line.
	StripCR bool
	// NoHooks leaves out all hooks.
	NoHooks bool
	// IncludeTests shows the test hooks, though the operation does not run them.
	IncludeTests bool
	// Renames is the largest share of lines in which a renamed object may differ. Zero finds no renames.
	Renames float64
}

// suppresses reports whether an object's kind is left out.
func (f Filter) suppresses(resource report.Resource) bool {
	return slices.ContainsFunc(f.Kinds, func(kind string) bool { return strings.EqualFold(kind, resource.Kind) })
}

// excludesHook reports whether a hook with some events is left out, whatever the operation is.
func (f Filter) excludesHook(events []string) bool {
	isOnlyTest := !slices.ContainsFunc(events, func(event string) bool { return event != testEvent })
	return f.NoHooks || (isOnlyTest && !f.IncludeTests)
}
