package desired

import (
	"context"
	"errors"
	"slices"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/release/render"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// chartEffects returns the effects of each change to the chart, in order. It also returns what the desired chart renders with
// the release's values, which can be nil.
//
// The deployed chart cannot be rendered again, since a record has nothing of subcharts. So a change to the metadata is given
// all that differs from the stored manifest. A deployed file can be put into the desired chart, and so is measured by itself.
func (r *Release) chartEffects(ctx context.Context) ([]effects, render.Rendering) {
	if len(r.chartChanges) == 0 {
		return nil, nil
	}
	desired, combined := r.combinedChartEffects(ctx)
	canMeasureFiles := combined.err == nil && len(r.chartChanges) <= maxRankedApart

	byChange := make([]effects, len(r.chartChanges))
	for i, change := range r.chartChanges {
		byChange[i] = combined
		switch {
		case change.file.IsDefinition():
			// Helm applies the crds folder only on an install.
			byChange[i] = effects{err: errors.New("no upgrade applies a definition")}
		case change.isFile() && canMeasureFiles:
			if own := r.fileEffects(ctx, desired, i); own.err == nil {
				byChange[i] = own
			}
		}
	}
	return byChange, desired.Rendering
}

// combinedChartEffects renders the desired chart with the release's values. It returns that rendering, and how the stored
// manifest differs from it.
func (r *Release) combinedChartEffects(ctx context.Context) (render.Side, effects) {
	if err := r.Chart.CheckUnpatched(); err != nil {
		return render.Side{}, effects{err: err}
	}
	desired, err := r.Chart.Render(ctx, r.record.revision.Given())
	if err != nil {
		return desired, effects{err: err}
	}
	return desired, effectsBetween(desired, render.Side{Rendering: r.Stored()})
}

// fileEffects returns the effects of the change to one file, which has the given index. Like a key, the file is measured as
// the first to be changed in the desired chart, and as the last.
func (r *Release) fileEffects(ctx context.Context, desired render.Side, index int) effects {
	asFirst := r.effectsOfFiles(ctx, desired, r.chartChanges[index:index+1])

	others := slices.Delete(slices.Clone(r.chartChanges), index, index+1)
	if len(others) == 0 {
		return asFirst
	}
	withOthers, err := r.renderWithDeployedFiles(ctx, others)
	if err != nil {
		return union(asFirst, effects{err: err})
	}

	asLast := r.effectsOfFiles(ctx, withOthers, r.chartChanges)
	return union(asFirst, asLast)
}

// effectsOfFiles renders the desired chart with some files as they were deployed, and returns what changes from an earlier
// rendering.
func (r *Release) effectsOfFiles(ctx context.Context, before render.Side, changes []chartChange) effects {
	after, err := r.renderWithDeployedFiles(ctx, changes)
	if err != nil {
		return effects{err: err}
	}
	return effectsBetween(before, after)
}

// renderWithDeployedFiles renders the desired chart, with the files of some changes as they were deployed.
func (r *Release) renderWithDeployedFiles(ctx context.Context, changes []chartChange) (render.Side, error) {
	renderer, err := r.Chart.Renderer()
	if err != nil {
		return render.Side{}, err
	}

	mixed := *renderer.Chart
	for _, change := range changes {
		switch {
		case change.isDefaults():
			deployed := values.AsRead(field.Get[values.Table](change.Actual))
			mixed.Values = values.Take(mixed.Values, deployed, change.defaultKeys...)
		case change.isTemplate():
			mixed.Templates = change.applyTo(mixed.Templates)
		case change.isFile():
			mixed.Files = change.applyTo(mixed.Files)
		}
	}
	return renderer.WithChart(&mixed).Render(ctx, r.record.revision.Given())
}

// applyTo returns a copy of a chart's files in which the changed one is as it was deployed.
func (c chartChange) applyTo(files []*chart.File) []*chart.File {
	files = slices.DeleteFunc(slices.Clone(files), func(file *chart.File) bool { return file.Name == c.file.Name })
	if c.Type == report.TypeRemoved {
		return files
	}
	return append(files, &chart.File{Name: c.file.Name, Data: []byte(field.Get[string](c.Actual))})
}
