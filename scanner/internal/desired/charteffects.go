package desired

import (
	"context"
	"errors"
	"maps"
	"slices"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/declared"
	"github.com/driftscan/driftscan/scanner/internal/effect"
	"github.com/driftscan/driftscan/scanner/internal/values"
)

// Stored returns the objects of the compared revision's manifest. It has the hooks too if the chart differs.
func (r *Release) Stored() effect.Rendering {
	stored := effect.NewRendering(slices.DeleteFunc(slices.Clone(r.objects), func(o declared.Object) bool { return o.Origin != "" }))
	maps.Copy(stored, effect.NewRendering(r.hooks))
	return stored
}

// chartEffects returns what each of the chart's changes does, and what the entry's chart renders with the release's values,
// which can be nil.
//
// A record has nothing of subcharts, so the deployed chart cannot be rendered again. A change to the metadata therefore has
// all that differs from the stored manifest. A file can be put into the entry's chart, and is ranked by itself.
func (r *Release) chartEffects(ctx context.Context) ([]outcome, effect.Rendering) {
	if len(r.chartChanges) == 0 {
		return nil, nil
	}
	var whole outcome
	var wanted effect.Side
	if r.Desired.Chart.IsPostRendered || r.Desired.Chart.IsRebuilt {
		whole.err = errors.New("helmfile changes what the chart renders")
	} else {
		wanted, whole.err = r.Render(ctx, r.revision.Given())
	}
	if whole.err == nil {
		whole.moves, whole.err = effect.Between(wanted, effect.Side{Rendering: r.Stored()})
	}

	outcomes := make([]outcome, len(r.chartChanges))
	for i, change := range r.chartChanges {
		outcomes[i] = whole
		switch {
		case change.file.IsDefinition():
			outcomes[i] = outcome{err: errors.New("no upgrade applies a definition")}
		case change.file.Name != "" && whole.err == nil && len(r.chartChanges) <= maxRankedApart:
			if own := r.fileEffect(ctx, wanted, i); own.err == nil {
				outcomes[i] = own
			}
		}
	}
	return outcomes, wanted.Rendering
}

// fileEffect returns what one file's change does: to the entry's chart, and to that with all the other files as deployed.
func (r *Release) fileEffect(ctx context.Context, wanted effect.Side, index int) outcome {
	own := r.chartChanges[index : index+1]
	others := slices.Delete(slices.Clone(r.chartChanges), index, index+1)
	between := func(before effect.Side, changes []chartChange) (found outcome) {
		after, err := r.renderDeployed(ctx, changes)
		if err != nil {
			return outcome{err: err}
		}
		found.moves, found.err = effect.Between(before, after)
		return found
	}

	found := between(wanted, own)
	if len(others) == 0 {
		return found
	}
	withOthers, err := r.renderDeployed(ctx, others)
	if err != nil {
		return join(found, outcome{err: err})
	}
	return join(found, between(withOthers, r.chartChanges))
}

// renderDeployed renders the entry's chart with some of its files as they were deployed.
func (r *Release) renderDeployed(ctx context.Context, changes []chartChange) (effect.Side, error) {
	renderer, err := r.Renderer()
	if err != nil {
		return effect.Side{}, err
	}

	mixed := *renderer.Chart
	for _, change := range changes {
		switch {
		case change.keys != nil:
			mixed.Values = take(mixed.Values, values.AsRead(field.Get[values.Table](change.Actual)), change.keys)
		case change.isTemplate():
			mixed.Templates = change.applyTo(mixed.Templates)
		case change.file.Name != "":
			mixed.Files = change.applyTo(mixed.Files)
		}
	}
	return renderer.WithChart(&mixed).Side(ctx, r.revision.Given())
}

// applyTo returns a chart's files with the changed one as it was deployed.
func (c chartChange) applyTo(files []*chart.File) []*chart.File {
	files = slices.DeleteFunc(slices.Clone(files), func(file *chart.File) bool { return file.Name == c.file.Name })
	if c.Type == report.TypeRemoved {
		return files
	}
	return append(files, &chart.File{Name: c.file.Name, Data: []byte(field.Get[string](c.Actual))})
}
