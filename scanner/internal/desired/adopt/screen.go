package adopt

import (
	"context"
	"iter"
	"maps"
	"runtime"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
	"github.com/driftscan/driftscan/scanner/internal/release/render"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// Most guesses do nothing to their field, which the template of the one object shows. So the whole chart is rendered only with
// the guesses that pass this screen.

// step is what is worked out once for all the guesses that start from one comparison.
type step struct {
	from *comparison
	// prepared is the chart with only the subcharts that the values enable, and with their defaults merged into its own.
	prepared *chart.Chart
	index    *keyIndex
	// screens holds a renderer for the template of each object, or nil if the object needs the whole chart.
	screens map[render.Key]*render.Renderer
}

// stepFrom returns the step from a comparison, which is mostly the one that the last field started from.
func (a *adopter) stepFrom(current *comparison) (*step, error) {
	if a.step != nil && a.step.from == current {
		return a.step, nil
	}
	renderer, err := a.release.Chart.Renderer()
	if err != nil {
		return nil, err
	}
	prepared, err := renderer.Prepare(current.given)
	if err != nil {
		return nil, err
	}
	index := newKeyIndex(desired.Computed(prepared.Values, current.given), render.Templates(prepared))
	a.step = &step{from: current, prepared: prepared, index: index, screens: map[render.Key]*render.Renderer{}}
	return a.step, nil
}

// screenFor returns the renderer of an object's template. It returns nil unless that gives the object as the whole chart does.
func (a *adopter) screenFor(ctx context.Context, s *step, key render.Key) *render.Renderer {
	if screen, isKnown := s.screens[key]; isKnown {
		return screen
	}
	s.screens[key] = nil

	whole, _ := a.release.Chart.Renderer() // it has rendered
	screen := whole.Only(s.prepared, s.from.rendered.Rendering[key].Template)
	alone, err := screen.Render(ctx, s.from.given)
	if err != nil || alone.Rendering[key] == nil {
		return nil
	}
	inChart := maps.Clone(alone.Rendering)
	inChart[key] = s.from.rendered.Rendering[key]
	if changes, err := render.ChangesBetween(alone, render.Side{Rendering: inChart}); err == nil && len(changes) == 0 {
		s.screens[key] = screen
	}
	return s.screens[key]
}

// promising returns, in order and by their index, the values of the guesses that may bring a drifted field nearer to what is live.
// It renders several side by side, but none at or past *limit, which the caller can lower meanwhile.
func (a *adopter) promising(ctx context.Context, s *step, guesses []guess, limit *int, drift compare.Drift) iter.Seq2[int, values.Table] {
	key := render.KeyOf(drift.Declared)
	return func(yield func(int, values.Table) bool) {
		// The first guess is often right, so it goes alone. It is not worth making a screen.
		for start, count := 0, 1; start < *limit && ctx.Err() == nil; start, count = start+count, runtime.GOMAXPROCS(0) {
			screen := s.screens[key]
			if start > 0 {
				screen = a.screenFor(ctx, s, key)
			}
			given := make([]values.Table, min(count, *limit-start))
			rendered := make([]render.Side, len(given))
			parallel.Each(count, len(given), func(i int) {
				given[i] = applyGuess(s.from.given, s.prepared.Values, guesses[start+i])
				if screen != nil {
					rendered[i], _ = screen.Render(ctx, given[i]) // a failure leaves no rendering
				}
			})

			for i := 0; i < len(given) && start+i < *limit; i++ {
				if (screen == nil || a.isNearer(rendered[i].Rendering, s.from, drift)) && !yield(start+i, given[i]) {
					return
				}
			}
		}
	}
}

// isNearer reports whether a rendering, which can be nil, leaves fewer mismatches in a drifted field than a comparison has.
func (a *adopter) isNearer(rendering render.Rendering, than *comparison, drift compare.Drift) bool {
	key := render.KeyOf(drift.Declared)
	if rendering == nil || isSameObject(rendering[key], than.rendered.Rendering[key]) {
		return false
	}
	if rendering[key] == nil {
		return true // another template may give it now
	}
	changes, err := a.release.ChangesToLive(rendering[key], drift)
	return err == nil && mismatchesOf(changes).countAt(drift.Change.Path) < than.mismatchCount(drift)
}
