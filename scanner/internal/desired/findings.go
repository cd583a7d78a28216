package desired

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/release/render"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// maxEffects is the most effects that one finding lists.
const maxEffects = 20

// differsFormat takes a release and a field.
const differsFormat = "In release %s, %s differs from the desired state."

// Findings turns the differences into findings. Those in the values, the chart and the manifest get the severity of their worst effect,
// for which it renders the chart. It also fills in ValuePaths.
func (r *Release) Findings(ctx context.Context) compare.Result {
	if r.Entry == nil {
		return r.undeclared(ctx)
	}

	// All rendering comes first, so that the presenter knows the secrets that it brings to light.
	manifestChanges, asDeployed := r.manifestChanges(ctx)
	if len(r.valuesDiff.changes)+len(r.chartChanges)+len(manifestChanges) == 0 {
		return compare.Result{}
	}
	keys := values.KeysOf(r.valuesDiff.changes)
	valueEffects, withDesiredValues := r.Chart.valueEffects(ctx, r.resolved.Values, r.Deployed.Values, keys)
	chartEffects, withDesiredChart := r.chartEffects(ctx)
	presenter := r.Presenter(withDesiredValues, withDesiredChart, asDeployed)

	var result compare.Result
	r.ValuePaths, r.unknownEffects = map[string]field.Path{}, map[string]error{}
	add := func(difference compare.Difference, found effects) (id string) {
		live := r.alreadyLive(ctx, found)
		r.addEffects(&difference, found)
		isOfWriteOnly := r.explainWriteOnly(&difference)
		if !isOfWriteOnly {
			r.addMotion(ctx, &difference, live)
		}
		finding, id := r.Comparer.Differs(difference)
		for i := range finding.Findings {
			finding.Findings[i].WriteOnly = isOfWriteOnly
		}
		r.unknownEffects[id] = found.err
		result.Add(finding)

		// A rule that ignores the difference must not hide the drift too.
		if len(finding.Findings) > 0 {
			r.Comparer.Desired = append(r.Comparer.Desired, live...)
		}
		return id
	}
	if len(manifestChanges) > 0 {
		r.past.comparesCharts, r.past.compareManifest = true, r.manifestComparer(ctx)
	}

	for _, change := range r.valuesDiff.changes {
		id := add(r.valueDifference(change, presenter), valueEffects[values.Key(change.Path).String()])
		r.ValuePaths[id] = change.Path
	}
	for i, change := range r.chartChanges {
		if !isUnusedFile(change, chartEffects[i]) {
			add(r.chartDifference(change, presenter), chartEffects[i])
		}
	}
	if len(manifestChanges) > 0 {
		add(r.manifestDifference(manifestChanges), effects{changes: manifestChanges})
	}
	if r.past.gap != "" && r.past.isInDoubt {
		result.Notes = append(result.Notes, report.Note{Topic: report.TopicDesired, Message: r.past.gap})
	}
	return result
}

// isUnusedFile reports whether a change is to a plain file that is shown to have no effect. That is no finding, since a
// chart's folder also holds its tests and tools.
func isUnusedFile(change chartChange, found effects) bool {
	isPlainFile := change.isFile() && !change.isTemplate() && !change.isDefaults()
	return isPlainFile && found.err == nil && len(found.changes) == 0
}

// valuesField returns the field of the finding about a path in the values.
func valuesField(path field.Path) field.Path {
	return slices.Concat(field.Keys(report.FieldValues), path)
}

// valueDifference returns the difference for a changed value, without its effects.
func (r *Release) valueDifference(change diff.Change, presenter mask.Presenter) compare.Difference {
	difference := compare.Difference{
		Change: change,
		Source: r.Entry.Line(change.Path.Declared(), r.Deployed),
		Reused: r.Entry.reuses(r.past.given, change.Path),
	}
	difference.Change.Path = valuesField(change.Path)

	path := difference.Change.Path
	difference.Show = func(mode mask.Mode) mask.Shown {
		// A rule can also mask the finding by its field, which begins with "values".
		if mode.Hides() && presenter.View.IsSecretField(path) {
			return mask.ShowSizes(change)
		}
		return presenter.In(mode).Show(change)
	}

	format := differsFormat
	if !decides(r.resolved.Values, change.Path) {
		format = "Release %s sets %s, which the desired state leaves to the chart."
	}
	difference.Describe = func(at string) string { return fmt.Sprintf(format, r.Entry.Name, at) }
	return difference
}

// chartDifference returns the difference for a change to the chart, without its effects.
func (r *Release) chartDifference(change chartChange, presenter mask.Presenter) compare.Difference {
	return compare.Difference{
		Change:   change.Change,
		Show:     func(mode mask.Mode) mask.Shown { return showChartChange(change, presenter.In(mode)) },
		Source:   r.Chart.lineOfChange(change),
		Describe: func(at string) string { return fmt.Sprintf(differsFormat, r.Entry.Name, at) },
	}
}

// showChartChange returns the two sides of a change to the chart, masked for a report.
func showChartChange(change chartChange, presenter mask.Presenter) mask.Shown {
	// Without its path, a file is masked for what it holds, whatever it is called.
	content := change.Change
	content.Path = nil

	switch {
	case !change.isFile():
		return mask.Shown{Expected: object.JSON(change.Expected), Actual: object.JSON(change.Actual)}
	case change.isDefaults():
		presenter.Before = field.Get[values.Table](change.Expected)
		presenter.After = field.Get[values.Table](change.Actual)
		presenter.Defaults = nil
		presenter.ReadBySecrets = nil
		return presenter.Show(content)
	case presenter.View.Mode.Hides() && mayHoldSecrets(change):
		return mask.ShowSizes(content)
	default:
		content.Path = field.Keys("template")
		return mask.ShowChange(content, nil, nil, presenter.View, presenter.Context)
	}
}

// mayHoldSecrets reports whether a changed file is the template of a Secret, or is no template and so could hold anything.
func mayHoldSecrets(change chartChange) bool {
	return !change.isTemplate() || mask.DeclaresSecret(fmt.Sprint(change.Expected, change.Actual))
}

// addEffects gives a difference its effects and the severity of the worst, and adds a sentence about them to its message. A
// difference without any effect is low. One that cannot be rendered is high, since it may do anything.
func (r *Release) addEffects(difference *compare.Difference, found effects) {
	ranked := r.rankEffects(found.changes)

	var sentence string
	switch {
	case found.err != nil:
		sentence = fmt.Sprintf("Its effect is not known, since %v.", found.err)
		if !errors.Is(found.err, errDefinition) {
			difference.Severity = report.High
		}
	case len(ranked) == 0:
		sentence = "The chart renders the same either way."
		difference.Severity = report.Low
	default:
		sentence = describeEffects(ranked)
		difference.Severity = ranked[0].Severity
		difference.Effects = ranked[:min(len(ranked), maxEffects)]
	}

	describe := difference.Describe
	difference.Describe = func(at string) string { return describe(at) + " " + sentence }
}

// rankEffects gives each change the check and the severity that it would have as drift, and returns the worst first.
func (r *Release) rankEffects(changes []render.ObjectChange) []report.Effect {
	var ranked []report.Effect
	for _, change := range changes {
		before := fieldsOf(change.Before)
		after := fieldsOf(change.After)
		ranked = append(ranked, r.Comparer.Rank(change.Object().Object, before, after, change.Change))
	}

	slices.SortStableFunc(ranked, func(a, b report.Effect) int { return b.Severity.Rank() - a.Severity.Rank() })
	return ranked
}

// fieldsOf returns the fields of an object that can be nil.
func fieldsOf(o *render.Object) map[string]any {
	if o == nil {
		return nil
	}
	return o.Fields()
}

// describeEffects returns a sentence that names the first of some ranked effects, and counts them.
func describeEffects(ranked []report.Effect) string {
	if len(ranked) == 1 {
		return fmt.Sprintf("It %s.", ranked[0])
	}
	return fmt.Sprintf("It %s, the worst of %d effects.", ranked[0], len(ranked))
}
