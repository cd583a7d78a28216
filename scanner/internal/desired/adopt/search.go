package adopt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/release/render"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

const (
	// maxGuesses is the most guesses that are rendered for one step towards a field.
	maxGuesses = 40
	// maxGuessesForBetter is the most that are rendered after one that works, but leaves other drift or a list out of order.
	maxGuessesForBetter = 10
)

var errNoValue = errors.New("no value that was tried gives it")

// candidate is a guess that has been rendered, and removes at least one mismatch from the drifted field.
type candidate struct {
	result *comparison
	sideEffects
	// driftLeft counts the mismatches that are left in all of the release's adoptable drift above info.
	driftLeft int
	// isOutOfOrder says that an added item is rendered at another index than it has live.
	isOutOfOrder bool
	// changeCount counts the rendered fields that the guess changes.
	changeCount int
}

// isBetterThan reports whether a candidate leaves less drift than another, or else keeps the live order, or else changes
// fewer fields. Any candidate is better than nil.
func (c *candidate) isBetterThan(other *candidate) bool {
	switch {
	case other == nil:
		return true
	case c.driftLeft != other.driftLeft:
		return c.driftLeft < other.driftLeft
	case c.isOutOfOrder != other.isOutOfOrder:
		return other.isOutOfOrder
	default:
		return c.changeCount < other.changeCount
	}
}

// search finds values with which the chart renders a drifted field as it is live. It returns their comparison, and the
// workloads that they restart. It can take several steps, as for two lines of one text that come from two keys.
func (a *adopter) search(
	ctx context.Context, current *comparison, drift compare.Drift,
) (*comparison, []report.Resource, error) {
	var restarts []report.Resource
	for current.mismatchCount(drift) > 0 {
		best, err := a.bestCandidate(ctx, current, drift)
		if err != nil {
			return nil, nil, err
		}
		current = best.result
		restarts = append(restarts, best.restarts...)
	}
	return current, restarts, nil
}

// bestCandidate returns the best guess that brings a drifted field nearer to what is live, and has no side effect. If there
// is none, its error names the first guess that gave the whole field, and what spoke against that one.
func (a *adopter) bestCandidate(ctx context.Context, current *comparison, drift compare.Drift) (*candidate, error) {
	from, err := a.stepFrom(current)
	if err != nil {
		return nil, err
	}
	guesses, err := guessesFor(from.index, current, drift)
	if err != nil {
		return nil, err
	}

	var best *candidate
	var nearMiss error
	limit := min(len(guesses), maxGuesses)
	for i, given := range a.promising(ctx, from, guesses, &limit, drift) {
		tried := a.tryValues(ctx, given, current, drift)
		if tried == nil {
			continue
		}

		if tried.objection != "" {
			if nearMiss == nil && tried.result.mismatchCount(drift) == 0 {
				keys := strings.Join(a.changedKeyNames(current.given, given), " with ")
				nearMiss = fmt.Errorf("%s gives it, but %s", keys, tried.objection)
			}
			continue
		}

		if tried.driftLeft == 0 && !tried.isOutOfOrder {
			return tried, nil
		}
		if tried.isBetterThan(best) {
			best = tried
			limit = min(limit, i+1+maxGuessesForBetter)
		}
	}

	if best == nil || ctx.Err() != nil {
		return nil, cmp.Or(ctx.Err(), nearMiss, errNoValue)
	}
	return best, nil
}

// guessesFor returns the guesses for what is left of a drifted field, the likeliest first.
func guessesFor(index *keyIndex, current *comparison, drift compare.Drift) ([]guess, error) {
	key := render.KeyOf(drift.Declared)
	rendered := current.rendered.Rendering[key]
	if rendered == nil {
		return nil, errors.New("the desired state does not render the object")
	}

	var changes []diff.Change
	for _, change := range current.changes[key] {
		if change.Path.Overlaps(drift.Change.Path) {
			changes = append(changes, change)
		}
	}

	// A finding can be about one key of a map that the changes above add or remove as a whole. So the finding's own change
	// is guessed at too, as long as no part of it has been adopted.
	isUntouched := current.mismatchCount(drift) == len(mismatchesOf([]diff.Change{drift.Change}))
	if drift.Change.Type != report.TypeChanged && isUntouched {
		changes = append(changes, drift.Change)
	}

	object := renderedObject{Resource: rendered.Resource(true), Fields: rendered.Fields()}
	return index.Guesses(object, changes), nil
}

// applyGuess returns the values to give Helm, so that templates see what a guess proposes. It sets only the keys that must
// change, and sets a key to null where a default has to go.
func applyGuess(given, defaults values.Table, g guess) values.Table {
	// Only the top-level key that the guess is about needs to be computed.
	section := g.Settings[0].Path[:1]
	computed := desired.Computed(values.Take(nil, defaults, section), values.Take(nil, given, section))

	proposed := computed
	for _, setting := range g.Settings {
		proposed = values.Set(proposed, setting.Path, setting.Value)
	}

	for _, change := range desired.CompareComputed(computed, proposed) {
		key := values.Key(change.Path)
		value, _ := key.Lookup(proposed)
		_, hasDefault := key.Lookup(defaults)
		if value == nil && !hasDefault {
			given = values.Delete(given, key)
		} else {
			given = values.Set(given, key, values.AsRead(value))
		}
	}
	return given
}

// tryValues renders the chart with some values, and returns them as a candidate. It returns nil if the chart fails, or if
// they remove no mismatch from the drifted field.
func (a *adopter) tryValues(ctx context.Context, given values.Table, current *comparison, drift compare.Drift) *candidate {
	result, err := a.compareValues(ctx, given, current)
	if err != nil || result.mismatchCount(drift) >= current.mismatchCount(drift) {
		return nil
	}
	tried := a.candidateOf(current, result)
	if tried != nil {
		tried.isOutOfOrder = !result.keepsOrder(drift)
	}
	return tried
}

// candidateOf judges the step from one comparison to another. It returns nil if the chart fails.
func (a *adopter) candidateOf(current, result *comparison) *candidate {
	changes, err := render.ChangesBetween(current.rendered, result.rendered)
	if err != nil {
		return nil
	}

	tried := &candidate{
		result:      result,
		sideEffects: a.sideEffectsOf(changes, current, result),
		driftLeft:   a.countDriftLeft(result),
		changeCount: len(changes),
	}
	if tried.objection == "" && a.breaksSchema(current.given, result.given) {
		tried.objection = "breaks the chart's schema"
	}
	return tried
}

// breaksSchema reports whether values that matched the chart's schema no longer do after a change.
func (a *adopter) breaksSchema(before, after values.Table) bool {
	renderer, _ := a.release.Chart.Renderer() // it has rendered both
	return !renderer.MatchesSchema(after) && renderer.MatchesSchema(before)
}

// countDriftLeft counts the mismatches in all of the release's drift that is above info and not excluded.
func (a *adopter) countDriftLeft(c *comparison) int {
	count := 0
	for _, drift := range a.release.Drift {
		if drift.Severity != report.Info && !a.excluded[drift.ID] {
			count += c.mismatchCount(drift)
		}
	}
	return count
}
