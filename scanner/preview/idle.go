package preview

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/declared"
	"github.com/driftscan/driftscan/scanner/internal/effect"
	"github.com/driftscan/driftscan/scanner/internal/manifest"
	"github.com/driftscan/driftscan/scanner/internal/render"
	"github.com/driftscan/driftscan/scanner/internal/values"
)

// maxTrials bounds the keys that are tried, since each takes a rendering.
const maxTrials = 40

// warnOfIdleValues warns of each changed key without which the chart renders the same, as it does for a misspelt one.
func (u *upgrade) warnOfIdleValues(ctx context.Context, r rendering, presenter values.Presenter) error {
	keys := u.editedKeys(r, presenter)
	if len(keys) == 0 {
		return nil
	}
	if len(keys) > maxTrials {
		u.plan.Warn("Of the %d keys that change in the values, only %d were tried for whether they change any object.", len(keys), maxTrials)
		keys = keys[:maxTrials]
	}

	renderWith := r.trials(report.ReleaseRef{Namespace: u.plan.Namespace(), Name: u.Release.Name})
	whole, err := renderWith(r.job.Given)
	if err != nil {
		u.plan.Warn("The chart failed to render a second time, so the values were not tried for whether they change any object.")
		return ctx.Err()
	}
	wanted := effect.Side{Rendering: whole, Again: sync.OnceValues(func() (effect.Rendering, error) { return renderWith(r.job.Given) })}
	for _, key := range keys {
		if ctx.Err() != nil {
			return errors.New("the preview was interrupted")
		}
		// A key that had no value gets a null, which also takes a new default away.
		old, _ := key.Lookup(r.before)
		undone := values.Set(r.job.Given, key, old)
		if isSameAs(wanted, func() (effect.Rendering, error) { return renderWith(undone) }) {
			shown, _ := u.masker.Path(presenter.After, key)
			u.plan.Warn("The value %s changes no object and no hook. Check its spelling, and whether what reads it is switched on.", shown)
		}
	}
	return nil
}

// isSameAs reports whether a chart renders what is wanted, but for what it randomises. One that fails does not.
func isSameAs(wanted effect.Side, renderOther func() (effect.Rendering, error)) bool {
	other, err := renderOther()
	if err != nil {
		return false
	}
	moves, err := effect.Between(wanted, effect.Side{Rendering: other, Again: renderOther})
	return err == nil && len(moves) == 0
}

// editedKeys returns the keys that get a new value from the user: through the given values, or through the defaults of a
// chart whose version stays the same. Those that the chart has no default for come first, as the likeliest mistakes.
func (u *upgrade) editedKeys(r rendering, presenter values.Presenter) []field.Path {
	out := u.plan.Out
	isOwnChart := out.From != nil && out.From.Chart == out.To.Chart && out.From.ChartVersion == out.To.ChartVersion

	var unknown, known []field.Path
	seen := map[string]bool{}
	for _, change := range (values.Differ{Computed: true}).Compare(presenter.Before, presenter.After) {
		key := values.Key(change.Path)
		value, _ := key.Lookup(presenter.After)
		_, isGiven := key.Lookup(r.job.Given)
		_, hasDefault := key.Lookup(r.job.Chart.Values)
		switch {
		case value == nil || seen[key.Pointer()] || (!isGiven && (!isOwnChart || isCopiedGlobal(key))):
		case hasDefault:
			known = append(known, key)
		default:
			unknown = append(unknown, key)
		}
		seen[key.Pointer()] = true
	}
	return append(unknown, known...)
}

// isCopiedGlobal reports whether a key is a subchart's copy of a global one, which Helm writes over.
func isCopiedGlobal(key field.Path) bool {
	return slices.ContainsFunc(key[1:], func(step field.Step) bool { return step.Key == "global" })
}

// trials returns a function that renders the chart with other values. It leaves out the schema, which an undone key can
// break, and the post-renderer, which sees no values.
func (r rendering) trials(owner report.ReleaseRef) func(given values.Table) (effect.Rendering, error) {
	job := r.job
	job.SkipSchemaValidation = true
	job.PostRenderer = ""
	job.Parser = new(manifest.Parser)
	if job.Helm4 != nil {
		job.Helm4 = &render.Helm4{Deployed: job.Helm4.Deployed}
	}

	return func(given values.Table) (_ effect.Rendering, err error) {
		job.Given = given
		job.Chart, err = render.Prepare(r.chart, given)
		if err != nil {
			return nil, err
		}
		parsed, hooks, err := job.Run(r.cluster)
		objects := declared.Objects(parsed, "", owner)
		for _, hook := range hooks {
			found, _ := declared.HookObjects(hook, owner) // the plan has reported one that is no object
			objects = append(objects, found...)
		}
		for _, definition := range job.Chart.CRDObjects() {
			// A key can switch on a subchart that holds only definitions.
			objects = append(objects, declared.Object{Object: manifest.Object{Name: definition.Filename, JSON: []byte("{}")}, Origin: report.OriginCRDs})
		}
		return effect.NewRendering(objects), err
	}
}
