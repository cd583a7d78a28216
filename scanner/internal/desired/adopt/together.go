package adopt

import (
	"context"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// A rendering costs as much as the whole release, so one for each of many findings would be quadratic. Those findings that their
// first guess gives, and that have nothing to do with each other, are therefore proved and written in groups. All others are left to
// the search, which also gives each reason.

// minGroup is the least number of findings, or of keys, that are tried together.
const minGroup = 4

// proposal is a guess, worked out: given holds the values with only that guess, which changes keys.
type proposal struct {
	id    string
	given values.Table
	keys  []field.Path
}

func proposalOf(from *step, g guess) proposal {
	given := applyGuess(from.from.given, from.prepared.Values, g)
	return proposal{id: g.id(), given: given, keys: changedKeys(from.from.given, given)}
}

// overlaps reports whether a proposal changes any of some keys.
func (p proposal) overlaps(keys []field.Path) bool {
	return slices.ContainsFunc(p.keys, func(key field.Path) bool { return slices.ContainsFunc(keys, key.Overlaps) })
}

// member is a drifted field with its first guess.
type member struct {
	drift compare.Drift
	proposal
}

// adoptTogether adopts what it can of some drift in groups, and returns the comparison of the new draft.
func (a *adopter) adoptTogether(ctx context.Context, current *comparison, drifts []compare.Drift) *comparison {
	drifts = slices.DeleteFunc(slices.Clone(drifts), func(d compare.Drift) bool { return current.mismatchCount(d) == 0 })
	if len(drifts) < minGroup || a.release.Chart.CheckUnpatched() != nil {
		return current
	}
	from, err := a.stepFrom(current)
	if err != nil {
		return current
	}
	members, rivals := a.membersAmong(from, drifts)
	return a.adoptGroup(ctx, current, a.withoutRivalled(ctx, current, members, rivals), from.prepared.Values)
}

// membersAmong returns the drift whose first guesses change separate keys. rivals are the guesses that the search would try for
// several fields.
func (a *adopter) membersAmong(from *step, drifts []compare.Drift) (members []member, rivals []proposal) {
	uses := map[string]int{}
	var taken []field.Path
	for _, drift := range drifts {
		guesses, _ := guessesFor(from.index, from.from, drift) // the search reports the error
		if len(guesses) == 0 {
			continue
		}
		for _, g := range guesses[:min(len(guesses), 1+maxGuessesForBetter)] {
			if uses[g.id()]++; uses[g.id()] == 2 {
				rivals = append(rivals, proposalOf(from, g))
			}
		}
		if m := (member{drift, proposalOf(from, guesses[0])}); !m.overlaps(taken) && a.checkKeepsCommits(from.from.given, m.given, drift.ID) == nil {
			members, taken = append(members, m), append(taken, m.keys...)
		}
	}
	return members, rivals
}

// withoutRivalled removes the members whose field a rival brings nearer, since the search prefers one key that gives several fields,
// such as a registry for all images. Most rivals do nothing to any member, which one rendering shows.
func (a *adopter) withoutRivalled(ctx context.Context, current *comparison, members []member, rivals []proposal) []member {
	if len(members) < minGroup || len(rivals) == 0 || ctx.Err() != nil {
		return members
	}
	given, isRival, areSeparate := current.given, map[string]bool{}, true
	var taken []field.Path
	for _, rival := range rivals {
		areSeparate = areSeparate && !rival.overlaps(taken)
		given, taken, isRival[rival.id] = values.Take(given, rival.given, rival.keys...), append(taken, rival.keys...), true
	}

	if areSeparate {
		if tried, err := a.compareValues(ctx, given, current); err == nil {
			gain := func(m member) int { return current.mismatchCount(m.drift) - tried.mismatchCount(m.drift) }
			if len(rivals) == 1 || !slices.ContainsFunc(members, func(m member) bool { return gain(m) != 0 && !isRival[m.id] }) {
				return slices.DeleteFunc(members, func(m member) bool { return gain(m) > 0 && !isRival[m.id] })
			}
		}
	}
	if half := len(rivals) / 2; half > 0 {
		return a.withoutRivalled(ctx, current, a.withoutRivalled(ctx, current, members, rivals[:half]), rivals[half:])
	}
	return members
}

// adoptGroup adopts some members at once, or else each half of them, and returns the comparison of the new draft.
func (a *adopter) adoptGroup(ctx context.Context, current *comparison, members []member, defaults values.Table) *comparison {
	if len(members) < minGroup || ctx.Err() != nil {
		return current
	}
	if found, err := a.compareValues(ctx, withGuesses(current.given, members), current); err == nil {
		given := slices.DeleteFunc(slices.Clone(members), func(m member) bool {
			return found.mismatchCount(m.drift) > 0 || !found.keepsOrder(m.drift)
		})
		if len(given) < len(members) {
			return a.adoptGroup(ctx, current, given, defaults)
		}
		if a.isProved(ctx, current, found, members) {
			if written, err := a.writeFound(ctx, found, defaults); err == nil {
				for _, m := range members {
					a.recordDrift(a.wanted[m.drift.ID], current.given, withGuesses(current.given, []member{m}), nil)
				}
				return written
			}
		}
	}
	half := len(members) / 2
	return a.adoptGroup(ctx, a.adoptGroup(ctx, current, members[:half], defaults), members[half:], defaults)
}

// isProved reports whether the guesses of some members have no side effect, and each gives its own field and no other.
func (a *adopter) isProved(ctx context.Context, current, found *comparison, members []member) bool {
	tried := a.candidateOf(current, found)
	if tried == nil || tried.objection != "" || len(tried.restarts) > 0 || !a.givesOnly(current, found, members) {
		return false
	}

	// One guess could give another's field too, and a needless key would go into the patch. Any two indexes differ in some bit, so
	// splitting by each bit renders every guess once without every other.
	for bit := 1; bit < len(members); bit *= 2 {
		var halves [2][]member
		for i, m := range members {
			halves[i/bit%2] = append(halves[i/bit%2], m)
		}
		for _, half := range halves {
			if result, err := a.compareValues(ctx, withGuesses(current.given, half), current); err != nil || !a.givesOnly(current, result, half) {
				return false
			}
		}
	}
	return true
}

// givesOnly reports whether a comparison has the fields of some members as they are live, and all other drift as an earlier one.
func (a *adopter) givesOnly(before, after *comparison, members []member) bool {
	isMember := map[string]bool{}
	for _, m := range members {
		isMember[m.drift.ID] = true
	}
	return !slices.ContainsFunc(a.release.Drift, func(d compare.Drift) bool {
		if isMember[d.ID] {
			return after.mismatchCount(d) > 0
		}
		return after.mismatchCount(d) != before.mismatchCount(d)
	})
}

// withGuesses returns some values with the guess of each member.
func withGuesses(given values.Table, members []member) values.Table {
	for _, m := range members {
		given = values.Take(given, m.given, m.keys...)
	}
	return given
}
