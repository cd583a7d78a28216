package adopt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/compare"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/diff"
	"github.com/driftscan/driftscan/scanner/internal/effect"
	"github.com/driftscan/driftscan/scanner/internal/guess"
	"github.com/driftscan/driftscan/scanner/internal/render"
	"github.com/driftscan/driftscan/scanner/internal/values"
)

const (
	// maxProbes bounds the guesses that are rendered for one step towards a field.
	maxProbes = 40
	// maxProbesForBetter bounds those that follow one that works, and leaves other drift or another order.
	maxProbesForBetter = 10
)

// step is a guess that has been proved.
type step struct {
	*trial
	sideEffects
	// open counts the parts of all the release's drift that are left.
	open         int
	isOutOfOrder bool
}

func (s *step) isBetterThan(other *step) bool {
	if other == nil {
		return true
	}
	if s.open == other.open && s.isOutOfOrder != other.isOutOfOrder {
		return other.isOutOfOrder
	}
	return cmp.Or(s.open-other.open, s.moves-other.moves) < 0
}

// search returns a trial that renders a drifted field as it is live. It can take several steps, as for two lines of one
// text. Its errors say why there is none, in words that follow "since".
func (a *adopter) search(ctx context.Context, from *trial, drift compare.Drift) (*trial, []report.Resource, error) {
	var restarts []report.Resource
	for from.left(drift) > 0 {
		next, err := a.nextStep(ctx, from, drift)
		if err != nil {
			return nil, nil, err
		}
		from = next.trial
		restarts = append(restarts, next.restarts...)
	}
	return from, restarts, nil
}

var errNoValue = errors.New("no value that was tried gives it")

// nextStep returns the best of the guesses that bring a field nearer to what is live, and do nothing else.
func (a *adopter) nextStep(ctx context.Context, from *trial, drift compare.Drift) (*step, error) {
	defaults, guesses, err := a.guesses(from, drift)
	if err != nil {
		return nil, err
	}

	var best *step
	var nearMiss error
	budget := maxProbes
	for i, guessed := range guesses {
		if i == budget {
			break
		}
		given := withGuess(from.given, defaults, guessed)
		next, err := a.prove(ctx, from, given, drift)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil || next == nil:
			continue
		case next.harm != "" && nearMiss == nil && next.left(drift) == 0:
			nearMiss = fmt.Errorf("%s gives it, but %s", strings.Join(a.keysBetween(from.given, given), " with "), next.harm)
		case next.harm != "" || !next.isBetterThan(best):
		case next.open == 0 && !next.isOutOfOrder:
			return next, nil
		default:
			best = next
			budget = min(budget, i+1+maxProbesForBetter)
		}
	}
	if best == nil {
		return nil, cmp.Or(nearMiss, errNoValue)
	}
	return best, nil
}

// guesses returns the chart's defaults, and what might give the rest of a drifted field.
func (a *adopter) guesses(from *trial, drift compare.Drift) (defaults values.Table, _ []guess.Guess, err error) {
	prepared, err := a.prepare(from.given)
	if err != nil {
		return nil, nil, err
	}

	key := effect.KeyOf(drift.Declared)
	rendered := from.Rendering[key]
	if rendered == nil {
		return nil, nil, errors.New("the desired state does not render the object")
	}
	changes := slices.DeleteFunc(slices.Clone(from.changes[key]), func(c diff.Change) bool { return !c.Path.Overlaps(drift.Change.Path) })
	// A finding can be about one key of a map that was added as a whole.
	if drift.Change.Type != report.TypeChanged && from.left(drift) == len(gapOf([]diff.Change{drift.Change})) {
		changes = append(changes, drift.Change)
	}

	index := guess.NewChart(desired.Computed(prepared.Values, from.given), render.Templates(prepared))
	object := guess.Object{Resource: rendered.Resource(true), Fields: rendered.Fields()}
	return prepared.Values, index.For(object, changes), nil
}

// prepare returns the chart with the subcharts that some values enable, and their defaults among its own.
func (a *adopter) prepare(given values.Table) (*chart.Chart, error) {
	renderer, err := a.Renderer()
	if err != nil {
		return nil, err
	}
	return render.Prepare(renderer.Chart, given)
}

// withGuess returns the values to give Helm, so that templates see what a guess proposes. It sets no more keys than differ.
func withGuess(given, defaults values.Table, g guess.Guess) values.Table {
	computed := desired.Computed(values.Take(nil, defaults, g.Settings[0].Path[:1]), values.Take(nil, given, g.Settings[0].Path[:1]))
	proposed := computed
	for _, setting := range g.Settings {
		proposed = values.Set(proposed, setting.Path, setting.Value)
	}

	for _, change := range (values.Differ{Computed: true}).Compare(computed, proposed) {
		key := values.Key(change.Path)
		value, _ := key.Lookup(proposed)
		if _, hasDefault := key.Lookup(defaults); value == nil && !hasDefault {
			given = values.Delete(given, key)
		} else {
			given = values.Set(given, key, values.AsRead(value))
		}
	}
	return given
}

// prove renders some values, and returns nil unless they bring a field nearer to what is live.
func (a *adopter) prove(ctx context.Context, from *trial, given values.Table, drift compare.Drift) (*step, error) {
	probe, err := a.try(ctx, given, from)
	if err != nil || probe.left(drift) >= from.left(drift) {
		return nil, err
	}

	next := &step{trial: probe, isOutOfOrder: !probe.keepsOrder(drift)}
	if next.sideEffects, err = a.sideEffectsOf(from, probe); err != nil {
		return nil, err
	}
	if renderer, _ := a.Renderer(); next.harm == "" && !renderer.Accepts(given) && renderer.Accepts(from.given) {
		next.harm = "breaks the chart's schema"
	}
	for _, other := range a.Drift {
		if other.Severity != report.Info && !a.withheld[other.ID] {
			next.open += probe.left(other)
		}
	}
	return next, nil
}

// keysBetween names the keys in which two sets of values differ.
func (a *adopter) keysBetween(before, after values.Table) (names []string) {
	for _, key := range changedKeys(before, after) {
		shown, _ := a.presenter.Masker.Path(after, key)
		names = append(names, shown.String())
	}
	return names
}

// changedKeys returns the keys to set or to take away, so that one set of values becomes another.
func changedKeys(before, after values.Table) []field.Path {
	return values.KeysOf(values.Differ{}.Compare(values.Plain(before), values.Plain(after)))
}
