package desired

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/declared"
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
	side.Again = func() (effect.Rendering, error) { return renderer.Render(ctx, given) }
	side.Rendering, err = side.Again()
	return side, err
}

// valueEffects returns what each key that differs does, and the rendering of the entry's values, which can be nil. A key
// is given to the entry's values, and taken from the release's: it can need another to have any effect, or have none
// beside another.
func (r *Release) valueEffects(ctx context.Context) (map[string]outcome, effect.Rendering) {
	var keys []field.Path
	for _, change := range r.valueChanges {
		key := values.Key(change.Path)
		if !slices.ContainsFunc(keys, key.Holds) {
			keys = append(keys, key)
		}
	}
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

// chartEffect returns how the stored manifest differs from what the entry's chart renders with the release's values, and
// that rendering, which can be nil. A record has nothing of subcharts, so the deployed chart cannot be rendered again.
func (r *Release) chartEffect(ctx context.Context) (outcome, effect.Rendering) {
	if len(r.chartChanges) == 0 {
		return outcome{}, nil
	}
	if r.Desired.Chart.IsPostRendered || r.Desired.Chart.IsRebuilt {
		return outcome{err: errors.New("helmfile changes what the chart renders")}, nil
	}
	wanted, err := r.Render(ctx, r.revision.Given())
	if err != nil {
		return outcome{err: err}, nil
	}

	stored := effect.NewRendering(slices.DeleteFunc(slices.Clone(r.objects), func(o declared.Object) bool { return o.Origin != "" }))
	maps.Copy(stored, effect.NewRendering(r.hooks))
	moves, err := effect.Between(wanted, effect.Side{Rendering: stored})
	return outcome{moves: moves, err: err}, wanted.Rendering
}

// shareOf returns the part of the chart's effect that one change is behind. A template that renders objects has those.
// The rest is shared by all that any template can draw on.
func (r *Release) shareOf(change chartChange, whole outcome) outcome {
	if change.file.IsDefinition() {
		return outcome{err: errors.New("Helm never upgrades a definition")} //nolint:staticcheck // Helm is a name
	}
	if change.file.Name == "" {
		return whole
	}

	moves := slices.DeleteFunc(slices.Clone(whole.moves), func(move effect.Move) bool {
		_, template, _ := strings.Cut(move.Object().Template, "/")
		isClaimed := slices.ContainsFunc(r.chartChanges, func(other chartChange) bool { return other.file.Name == template })
		return template != change.file.Name && (isClaimed || !change.isShared())
	})
	return outcome{moves: moves, err: whole.err}
}

// isShared reports whether other templates can draw on the file that differs.
func (c chartChange) isShared() bool {
	return !c.isTemplate() || strings.Contains(field.Get[string](c.Expected)+field.Get[string](c.Actual), "define ")
}
