package policy

import (
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
)

// Excusing returns the rule that lowers a subject to info, or nil. No rule excuses a critical check or a person's edit,
// and a firm check yields only to a rule that names it.
func (s *Set) Excusing(subject *Subject, check *Rule, used Usage) *Rule {
	if check.Severity == report.Critical || check.Severity == report.Info {
		return nil
	}
	if cause, _ := subject.Evidence(); cause == report.CauseManual {
		return nil
	}
	return s.first(Excuse, used, func(r *Rule) bool {
		mayLower := !check.IsFirm() || len(r.Match.Check) > 0
		return mayLower && r.Match.matches(subject)
	})
}

// Tightens reports whether all of a change goes in a direction that the check lists as safer.
func (r *Rule) Tightens(subject Subject) bool {
	leaves := leavesOf(subject)
	for _, leaf := range leaves {
		if !slices.ContainsFunc(r.Safer, func(m Match) bool { return m.matches(&leaf) }) {
			return false
		}
	}
	return len(leaves) > 0
}

// leavesOf takes a change apart into those of single values. A list that changed as a whole gives its added and its
// removed items.
func leavesOf(whole Subject) (leaves []Subject) {
	add := func(kind report.Type, path field.Path, value any) {
		leaf := whole
		leaf.Type = kind
		leaf.Path = slices.Clone(path)
		leaf.Value = value
		leaves = append(leaves, leaf)
	}
	addMissing := func(kind report.Type, items, others []any) {
		for i, item := range items {
			if !slices.ContainsFunc(others, func(other any) bool { return sameValue(item, other) }) {
				add(kind, whole.Path.With(field.Item(i, item)), item)
			}
		}
	}

	live, isList := whole.Value.([]any)
	declared, wasList := whole.Expected.([]any)
	_, isScalar := scalarText(whole.Value)
	switch {
	case whole.Type == report.TypeChanged && isList && wasList:
		addMissing(report.TypeAdded, live, declared)
		addMissing(report.TypeRemoved, declared, live)
	case whole.Type == report.TypeChanged || isScalar:
		leaves = append(leaves, whole)
	default:
		whole.Path.Walk(whole.Value, func(path field.Path, value any) {
			if _, isScalar := scalarText(value); isScalar {
				add(whole.Type, path, value)
			}
		})
	}
	return leaves
}
