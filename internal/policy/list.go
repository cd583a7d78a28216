package policy

import (
	"slices"

	"github.com/driftscan/driftscan/report"
)

// Entry describes one rule, as `driftscan rules list` shows it.
type Entry struct {
	// Section is the top-level key that the rule stands under.
	Section string `json:"section"`
	// ID is the rule's `id`, or its Origin if it has none.
	ID string `json:"id"`
	// Origin is where the rule was written, as FILE:LINE.
	Origin string `json:"origin"`
	// Builtin is false for a rule from a user's file.
	Builtin bool `json:"builtin"`
	// Summary is the rule's reason, or a check's title.
	Summary string `json:"summary"`
	// Expires is the rule's last day as YYYY-MM-DD, or empty.
	Expires string `json:"expires,omitempty"`
	// Severity is set for checks and severity rules.
	Severity report.Severity `json:"severity,omitempty"`
	// Description and Help are set for checks. They say what a finding means, and what to do about it.
	Description string `json:"description,omitempty"`
	Help        string `json:"help,omitempty"`
}

// List describes the rules in force: the user's, then the built-in ones, and last the check other-drift.
func (s *Set) List() []Entry {
	var entries []Entry
	for _, r := range s.all {
		entries = append(entries, entryOf(r))
	}
	entries = append(entries, entryOf(fallbackCheck))

	// A default with several values, or an attachment with several kinds, was read as a rule for each.
	return slices.Compact(entries)
}

func entryOf(r *Rule) Entry {
	summary := r.Reason
	if r.Section == SectionChecks {
		summary = r.Check.Title
	}

	return Entry{
		Section:     string(r.Section),
		ID:          r.ID,
		Origin:      r.Origin,
		Builtin:     r.Builtin,
		Summary:     summary,
		Expires:     r.Expires,
		Severity:    r.Severity,
		Description: r.Check.Description,
		Help:        r.Check.Help,
	}
}
