package policy

import (
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
)

// fallbackCheck is code, and not an entry of rules/checks.yaml, so that `disable` cannot switch it off.
var fallbackCheck = &Rule{
	Section:  SectionChecks,
	ID:       "other-drift",
	Builtin:  true,
	Severity: report.Medium,
	Check: report.Check{
		ID:          "other-drift",
		Title:       "Live state differs from the release",
		Description: "Something in the cluster is not as the release's manifest declares it.",
		Help:        "Find out who made the change and why. If it should stay, put it in the chart's values; if not, revert it.",
	},
}

// FallbackCheck returns other-drift, the check for whatever no other check matches.
func FallbackCheck() *Rule {
	return fallbackCheck
}

// Check returns the check that classifies a subject, and never nil. Of the checks that match:
//
//   - One for the condition [NotStored] wins outright. A field that the server never stored is no drift, however
//     severe a change to it would be.
//   - Otherwise the first wins, and the user's come before the built-in ones. A later one takes its place only if it is
//     more severe, and is either the user's, or high or critical.
//   - A still more severe check wins if it matches anything inside the subject's value. So an added container is
//     container-added, but privileged-container if it is privileged.
func (s *Set) Check(subject Subject) *Rule {
	if check := s.notStoredCheck(&subject); check != nil {
		return check
	}

	check := s.directCheck(&subject)
	if subject.Type == report.TypeRelease {
		return check
	}
	return s.worstCheckInside(&subject, check)
}

// notStoredCheck returns the check for a declared field that the server does not store, or nil for any other subject.
func (s *Set) notStoredCheck(subject *Subject) *Rule {
	if !subject.Holds(NotStored) {
		return nil
	}

	for _, check := range s.sections[SectionChecks] {
		if slices.Contains(check.Match.When, NotStored) && check.Match.matches(subject) {
			return check
		}
	}
	return nil
}

// directCheck returns the best of the checks that match the subject itself, or else the fallback.
func (s *Set) directCheck(subject *Subject) *Rule {
	var best *Rule
	for _, check := range s.sections[SectionChecks] {
		// A chart's values can look like any object, so the built-in checks for objects must not see them. They are
		// ranked by what they render.
		if subject.Type == report.TypeRelease && check.isBuiltinForObjects() {
			continue
		}
		if (best == nil || check.outranks(best)) && check.Match.matches(subject) {
			best = check
		}
	}

	if best == nil {
		return fallbackCheck
	}
	return best
}

// worstCheckInside returns the most severe check that matches anything inside the subject's value, if that is more
// severe than worst. Otherwise it returns worst.
func (s *Set) worstCheckInside(subject *Subject, worst *Rule) *Rule {
	subject.Path.Walk(subject.Value, func(path field.Path, value any) {
		inner := *subject
		inner.Path = path
		inner.Value = value
		inner.Expected = nil
		inner.removedWithParent = subject.Type == report.TypeRemoved

		for _, check := range s.sections[SectionChecks] {
			if check.Severity.Rank() > worst.Severity.Rank() && check.Match.matches(&inner) {
				worst = check
			}
		}
	})
	return worst
}

func (r *Rule) isBuiltinForObjects() bool {
	return r.Builtin && !slices.Contains(r.Match.Type, report.TypeRelease)
}

// outranks reports whether the check r takes the place of an earlier one, if both match. A built-in check below high
// never does: the earlier one is the user's, or is the more specific of the two.
func (r *Rule) outranks(earlier *Rule) bool {
	return r.Severity.Rank() > earlier.Severity.Rank() && (!r.Builtin || r.isHighOrCritical())
}

func (r *Rule) isHighOrCritical() bool {
	return r.Severity.Rank() >= report.High.Rank()
}
