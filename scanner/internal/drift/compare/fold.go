package compare

import (
	"maps"
	"slices"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
)

// maxFindingsPerField keeps a rewritten list of thousands from flooding the report.
const maxFindingsPerField = 100

// fold replaces the candidates inside any field that has too many with one candidate for that field. It begins with the
// innermost fields, so that as little as possible is folded.
func (c *comparison) fold(candidates []candidate) []candidate {
	if len(candidates) <= maxFindingsPerField {
		return candidates
	}

	deepest := slices.MaxFunc(candidates, func(a, b candidate) int { return len(a.change.Path) - len(b.change.Path) })
	for depth := len(deepest.change.Path) - 1; depth > 0; depth-- {
		candidates = c.foldAtDepth(candidates, depth)
	}
	return candidates
}

// foldAtDepth folds the fields whose paths have the given length.
func (c *comparison) foldAtDepth(candidates []candidate, depth int) []candidate {
	var kept []candidate
	byField := map[string][]candidate{}
	for _, cand := range candidates {
		if len(cand.change.Path) < depth {
			kept = append(kept, cand)
			continue
		}
		pointer := cand.change.Path[:depth].Pointer()
		byField[pointer] = append(byField[pointer], cand)
	}

	for _, pointer := range slices.Sorted(maps.Keys(byField)) {
		group := byField[pointer]
		if len(group) > maxFindingsPerField {
			kept = append(kept, c.foldIntoOne(group, depth))
		} else {
			kept = append(kept, group...)
		}
	}
	return kept
}

// foldIntoOne returns the candidate for the field at the given depth that holds all of a group. It has the check, the
// cause and the severity of the group's most severe member.
func (c *comparison) foldIntoOne(group []candidate, depth int) candidate {
	one := slices.MaxFunc(group, func(a, b candidate) int { return a.severity().Rank() - b.severity().Rank() })

	change := diff.Change{Type: report.TypeChanged, Path: one.change.Path[:depth]}
	change.Expected, _ = change.Path.Declared().Lookup(c.declared)
	change.Actual, _ = change.Path.Lookup(c.live)
	switch {
	case change.Expected == nil:
		change.Type = report.TypeAdded
	case change.Actual == nil:
		change.Type = report.TypeRemoved
	}
	one.change = change

	one.folded = nil
	for _, member := range group {
		one.folded = append(one.folded, member.members()...)
	}
	return one
}
