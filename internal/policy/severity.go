package policy

import (
	"slices"

	"github.com/driftscan/driftscan/report"
)

// This file holds the two ways in which a finding comes by another severity than its check's.

// Reranking returns the first severity rule that matches a subject with the given check, or nil. It can raise or lower any
// finding, but like an ignore rule it hides a critical one, as info, only if it names that check or field.
func (s *Set) Reranking(subject *Subject, check *Rule, used Usage) *Rule {
	return s.firstRule(SectionSeverity, used, func(r *Rule) bool {
		hidesCritical := r.Severity == report.Info && check.Severity == report.Critical
		return r.Match.matches(subject) && (!hidesCritical || r.Match.names(subject))
	})
}

// Excusing returns the first excuse rule that lowers a subject with the given check to info, or nil.
//
// No rule excuses a critical check, or an edit that a person made. A firm check is excused only by a rule whose `check`
// key matches it. Pausing is never a default, so a built-in rule excuses that only if its `when` is about pauses.
func (s *Set) Excusing(subject *Subject, check *Rule, used Usage) *Rule {
	if check.Severity == report.Critical || check.Severity == report.Info {
		return nil
	}
	if cause, _ := subject.Evidence(); cause == report.CauseManual {
		return nil
	}

	return s.firstRule(SectionExcuse, used, func(r *Rule) bool {
		if check.isFirm() && len(r.Match.Check) == 0 {
			return false
		}
		isForPauses := slices.Contains(r.Match.When, Pauses) || slices.Contains(r.Match.When, Asleep)
		return r.Match.matches(subject) && (!r.Builtin || isForPauses || !subject.Holds(Pauses))
	})
}

// isFirm reports whether the check r is out of reach of the excuse rules that have no `check` key. Every high or
// critical check is, and any other that says `firm: true`.
func (r *Rule) isFirm() bool {
	return r.Firm || r.isHighOrCritical()
}
