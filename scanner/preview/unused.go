package preview

import (
	"context"
	"runtime"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/release/render"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
	"github.com/driftscan/driftscan/scanner/preview/internal/plan"
)

const (
	// maxTriedKeys bounds the keys that are tried for an effect, since each takes a rendering.
	maxTriedKeys = 40
	// maxTrialsAtOnce bounds the memory of those renderings.
	maxTrialsAtOnce = 4
)

// warnOfUnusedValues warns of each changed value that has no effect, such as one under a misspelt key. It finds them by
// rendering the chart again with one change undone.
func (u *upgrade) warnOfUnusedValues(ctx context.Context, r *rendering, presenter mask.Presenter) error {
	keys := u.keysChangedByUser(r, presenter)
	if len(keys) == 0 {
		return nil
	}
	if len(keys) > maxTriedKeys {
		u.recorder.Warn("Of the %d keys that change in the values, only %d were tried for whether they change any object.",
			len(keys), maxTriedKeys)
		keys = keys[:maxTriedKeys]
	}

	expected, err := r.trial()
	if err != nil {
		u.recorder.Warn("The chart failed to render a second time, " +
			"so the values were not tried for whether they change any object.")
		return ctx.Err()
	}

	isUnused := make([]bool, len(keys))
	parallel.Each(min(maxTrialsAtOnce, runtime.GOMAXPROCS(0)), len(keys), func(i int) {
		// A key that had no value is set to null, which also removes a new default.
		oldValue, _ := keys[i].Lookup(r.before)
		undone := values.Set(r.job.Given, keys[i], oldValue)
		isUnused[i] = ctx.Err() == nil && rendersSame(expected, func() (render.Rendering, error) { return r.renderWith(undone) })
	})
	if ctx.Err() != nil {
		return plan.ErrInterrupted
	}

	for i, key := range keys {
		if isUnused[i] {
			shown, _ := presenter.View.Path(presenter.After, key)
			u.recorder.Warn("The value %s changes no object and no hook. "+
				"Check its spelling, and whether what reads it is switched on.", shown)
		}
	}
	return nil
}

// rendersSame reports whether renderOther succeeds and gives the expected objects, apart from what the chart randomises.
func rendersSame(expected render.Side, renderOther func() (render.Rendering, error)) bool {
	other, err := renderOther()
	if err != nil {
		return false
	}

	differences, err := render.ChangesBetween(expected, render.Side{Rendering: other, Again: renderOther})
	return err == nil && len(differences) == 0
}

// keysChangedByUser returns the keys that get a new value from the user: through the given values, or through the defaults
// of a chart whose version stays the same. Keys that the chart has no default for come first, as the likeliest mistakes.
func (u *upgrade) keysChangedByUser(r *rendering, presenter mask.Presenter) []field.Path {
	from := u.out.From
	isSameChart := from != nil && from.Chart == u.out.To.Chart && from.ChartVersion == u.out.To.ChartVersion

	var withoutDefault, withDefault []field.Path
	seen := map[string]bool{}
	differ := values.Differ{Computed: true}
	for _, change := range differ.Compare(presenter.Before, presenter.After) {
		key := values.Key(change.Path)
		if seen[key.Pointer()] {
			continue
		}
		seen[key.Pointer()] = true

		if value, _ := key.Lookup(presenter.After); value == nil {
			continue
		}
		_, isGiven := key.Lookup(r.job.Given)
		isChangedByUser := isGiven || (isSameChart && !isSubchartGlobal(key))
		if !isChangedByUser {
			continue
		}

		if _, hasDefault := key.Lookup(r.job.Chart.Values); hasDefault {
			withDefault = append(withDefault, key)
		} else {
			withoutDefault = append(withoutDefault, key)
		}
	}
	return append(withoutDefault, withDefault...)
}

// isSubchartGlobal reports whether a key is a subchart's copy of a global value. Helm writes the parent's value over it,
// so undoing the copy alone never has an effect.
func isSubchartGlobal(key field.Path) bool {
	return slices.ContainsFunc(key[1:], func(step field.Step) bool { return step.Key == "global" })
}
