package desired

import (
	"context"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/effect"
	"github.com/driftscan/driftscan/scanner/internal/values"
)

// maxRankedApart bounds the renderings of one release. Keys past that many are ranked as one.
const maxRankedApart = 50

// outcome is what a difference does: the fields that it moves, or why that is not known, in words that follow "since".
type outcome struct {
	moves []effect.Move
	err   error
}

// Render renders the entry's chart with some values.
func (r *Release) Render(ctx context.Context, given values.Table) (side effect.Side, err error) {
	renderer, err := r.Renderer()
	if err != nil {
		return side, err
	}
	return renderer.Side(ctx, given)
}

// valueEffects returns what each key that differs does, and the rendering of the entry's values, which can be nil. A key
// is given to the entry's values, and taken from the release's: it can need another to have any effect, or have none
// beside another.
func (r *Release) valueEffects(ctx context.Context) (map[string]outcome, effect.Rendering) {
	keys := values.KeysOf(r.valueChanges)
	if len(keys) == 0 {
		return nil, nil
	}
	groups := slices.Collect(slices.Chunk(keys[:min(len(keys), maxRankedApart)], 1))
	if len(keys) > maxRankedApart {
		groups = append(groups, keys[maxRankedApart:])
	}

	wanted := r.resolved.Values
	given := take(wanted, r.Deployed.Values, keys)
	first, errFirst := r.Render(ctx, wanted)

	outcomes := map[string]outcome{}
	for _, group := range groups {
		found := outcome{err: errFirst}
		if errFirst == nil {
			found = r.movesFrom(ctx, first, take(wanted, given, group))
		}
		if len(groups) > 1 {
			last := outcome{}
			var without effect.Side
			if without, last.err = r.Render(ctx, take(given, wanted, group)); last.err == nil {
				last = r.movesFrom(ctx, without, given)
			}
			found = join(found, last)
		}
		for _, key := range group {
			outcomes[key.String()] = found
		}
	}
	return outcomes, first.Rendering
}

// take returns a table in which some keys are as another has them.
func take(table, from values.Table, keys []field.Path) values.Table {
	for _, key := range keys {
		table = values.Take(table, from, key)
	}
	return table
}

func (r *Release) movesFrom(ctx context.Context, before effect.Side, given values.Table) (found outcome) {
	after, err := r.Render(ctx, given)
	if err != nil {
		return outcome{err: err}
	}
	found.moves, found.err = effect.Between(before, after)
	return found
}

// join returns all that either of two trials has shown. That one showed nothing counts only if the other did not fail.
func join(a, b outcome) outcome {
	moves := a.moves
	for _, move := range b.moves {
		isRepeated := func(other effect.Move) bool {
			return other.Key == move.Key && other.Path.String() == move.Path.String()
		}
		if !slices.ContainsFunc(a.moves, isRepeated) {
			moves = append(moves, move)
		}
	}
	if len(moves) == 0 && a.err != nil {
		return a
	}
	if len(moves) == 0 {
		return b
	}
	return outcome{moves: moves}
}
