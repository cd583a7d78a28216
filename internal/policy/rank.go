package policy

import (
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
)

// Check returns the check that names a subject. The most severe one wins, also where it matches only something inside
// an added or removed value.
func (s *Set) Check(subject Subject) *Rule {
	// A field that was never stored is no drift, however grave a change to it would be.
	if subject.Holds(NotStored) {
		for _, r := range s.sections[Checks] {
			if slices.Contains(r.Match.When, NotStored) && r.Match.matches(&subject) {
				return r
			}
		}
	}
	best := s.checkAt(&subject)
	if best == nil {
		best = lastResort
	}
	if subject.Type == report.TypeRelease {
		return best
	}
	subject.Path.Walk(subject.Value, func(path field.Path, value any) {
		inner := subject
		inner.Path = path
		inner.Value = value
		inner.Expected = nil
		inner.carried = subject.Type == report.TypeRemoved
		for _, r := range s.sections[Checks] {
			if r.Severity.Rank() > best.Severity.Rank() && r.Match.matches(&inner) {
				best = r
			}
		}
	})
	return best
}

func (s *Set) checkAt(subject *Subject) (best *Rule) {
	for _, r := range s.sections[Checks] {
		// A chart's values can look like any object, and are ranked by what they render.
		isForObjects := subject.Type == report.TypeRelease && r.Builtin && !slices.Contains(r.Match.Type, report.TypeRelease)
		if !isForObjects && (best == nil || r.outranks(best)) && r.Match.matches(subject) {
			best = r
		}
	}
	return best
}

// outranks decides between two checks that match, of which r is the later. A user's check stands against all built-in
// ones but a more severe high or critical one, and among built-in ones below high the first is the more specific.
func (r *Rule) outranks(earlier *Rule) bool {
	return r.Severity.Rank() > earlier.Severity.Rank() && (!r.Builtin || r.Severity.Rank() >= report.High.Rank())
}

// lastResort names whatever no check matches. It is not a rule, so that nothing can switch it off.
var lastResort = &Rule{Section: Checks, ID: "other-drift", Builtin: true, Severity: report.Medium, Check: report.Check{
	ID:          "other-drift",
	Title:       "Live state differs from the release",
	Description: "Something in the cluster is not as the release's manifest declares it.",
	Help:        "Find out who made the change and why. If it should stay, put it in the chart's values; if not, revert it.",
}}

// LastResort returns the check for whatever no other matches.
func LastResort() *Rule { return lastResort }

// IsFirm reports whether the check keeps its severity whatever the evidence about the author.
func (r *Rule) IsFirm() bool { return r.Firm || r.Severity.Rank() >= report.High.Rank() }

// Reranking returns the rule that gives a subject another severity, or nil.
func (s *Set) Reranking(subject *Subject, used Usage) *Rule {
	return s.first(Severity, used, func(r *Rule) bool { return r.Match.matches(subject) })
}
