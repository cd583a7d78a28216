package desired

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/compare"
	"github.com/driftscan/driftscan/scanner/internal/diff"
	"github.com/driftscan/driftscan/scanner/internal/effect"
	"github.com/driftscan/driftscan/scanner/internal/present"
	"github.com/driftscan/driftscan/scanner/internal/values"
)

// maxEffects is how many of the fields that a difference moves are listed.
const maxEffects = 20

// findings ranks the differences by their effects, and has the rules judge them.
func (r *Release) findings(ctx context.Context) (result compare.Result) {
	valueOutcomes, withWantedValues := r.valueEffects(ctx)
	chartOutcomes, withWantedChart := r.chartEffects(ctx)
	presenter := r.Presenter(withWantedValues, withWantedChart)

	r.ValuePaths = map[string]field.Path{}
	for _, change := range r.valueChanges {
		difference := r.valueDifference(change, presenter)
		r.rank(&difference, valueOutcomes[values.Key(change.Path).String()], presenter)
		found, id := r.Differs(difference, presenter.Masker.Copies)
		r.ValuePaths[id] = change.Path
		result.Add(found)
	}

	for i, change := range r.chartChanges {
		share := chartOutcomes[i]
		// A chart's folder also holds its tests and tools.
		isOtherFile := change.file.Name != "" && !change.isTemplate() && change.keys == nil
		if isOtherFile && share.err == nil && len(share.moves) == 0 {
			continue
		}
		difference := r.chartDifference(change, presenter)
		r.rank(&difference, share, presenter)
		found, _ := r.Differs(difference, presenter.Masker.Copies)
		result.Add(found)
	}
	return result
}

func (r *Release) valueDifference(change diff.Change, presenter values.Presenter) compare.Difference {
	difference := compare.Difference{Change: change, Shown: presenter.Show(change), Source: r.Desired.Line(change.Path.Declared(), r.Deployed)}
	difference.Change.Path = inValues(change.Path)
	if presenter.Masker.Mode.Hides() && presenter.Masker.IsSecretField(difference.Change.Path) {
		difference.Shown = values.Sizes(change)
	}

	format := "Release %s has another %s than is desired."
	if _, isSet := values.Divergence(r.resolved.Values, nil, values.Key(change.Path)).Lookup(r.resolved.Values); !isSet {
		format = "Release %s sets %s, which the desired state leaves to the chart."
	}
	difference.Describe = func(at string) string { return fmt.Sprintf(format, r.Entry.Name, at) }
	return difference
}

var secretKind = regexp.MustCompile(`kind["']?: *["']?Secret\b`)

func (r *Release) chartDifference(change chartChange, presenter values.Presenter) compare.Difference {
	difference := compare.Difference{Change: change.Change, Source: r.lineInChart(change)}
	difference.Describe = func(at string) string {
		return fmt.Sprintf("Release %s was deployed with another %s than is desired.", r.Entry.Name, at)
	}

	// The sides are masked for what they hold, whatever the file is called.
	content := change.Change
	content.Path = nil
	switch {
	case change.file.Name == "":
		difference.Shown = present.Values{Expected: present.JSON(change.Expected), Actual: present.JSON(change.Actual)}
	case change.keys != nil:
		presenter.Before = field.Get[values.Table](change.Expected)
		presenter.After = field.Get[values.Table](change.Actual)
		presenter.Defaults = nil
		difference.Shown = presenter.Show(content)
	case presenter.Masker.Mode.Hides() && (!change.isTemplate() || secretKind.MatchString(fmt.Sprint(change.Expected, change.Actual))):
		difference.Shown = values.Sizes(content)
	default:
		content.Path = field.Keys("template")
		difference.Shown = present.Change(content, nil, nil, presenter.Masker, r.DiffContext)
	}
	return difference
}

// rank gives a difference the severity of its worst effect, and says what that is. One that moves nothing is low.
func (r *Release) rank(difference *compare.Difference, found outcome, presenter values.Presenter) {
	var effects []report.Effect
	for _, move := range found.moves {
		effects = append(effects, r.Rank(move.Object().Object, fieldsOf(move.Before), fieldsOf(move.After), move.Change, presenter.Masker.Copies))
	}
	slices.SortStableFunc(effects, func(a, b report.Effect) int { return b.Severity.Rank() - a.Severity.Rank() })

	var sentence string
	switch {
	case found.err != nil:
		sentence = fmt.Sprintf("Its effect is not known, since %v.", found.err)
	case len(effects) == 0:
		sentence = "The chart renders the same either way."
		difference.Severity = report.Low
	default:
		sentence = describeEffects(effects)
		difference.Severity = effects[0].Severity
		difference.Effects = effects[:min(len(effects), maxEffects)]
	}

	describe := difference.Describe
	difference.Describe = func(at string) string { return describe(at) + " " + sentence }
}

func fieldsOf(o *effect.Object) map[string]any {
	if o == nil {
		return nil
	}
	return o.Fields()
}

// describeEffects names the worst, and counts them.
func describeEffects(effects []report.Effect) string {
	if len(effects) == 1 {
		return fmt.Sprintf("It %s.", effects[0])
	}
	return fmt.Sprintf("It %s, the worst of %d effects.", effects[0], len(effects))
}
