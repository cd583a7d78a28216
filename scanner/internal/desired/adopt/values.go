package adopt

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/release/render"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// adoptValues edits the draft so that it gives the values that Helm's record has, such as those of a --set.
//
// One key can need another, so all are adopted together first. If the chart then no longer renders, as when a key that it
// requires is masked, adoptValues starts over and keeps only the keys with which it does.
func (a *adopter) adoptValues(ctx context.Context) {
	var outcomes []*Outcome
	for _, outcome := range a.outcomes {
		id := outcome.Finding.ID
		if a.wanted[id] != nil && a.release.ValuePaths[id] != nil && !outcome.IsAdopted {
			outcomes = append(outcomes, outcome)
		}
	}
	if len(outcomes) == 0 {
		return
	}

	defer a.sought.add(len(outcomes))

	start := a.draft
	renderedBefore := a.checkRenders(ctx, start) == nil
	for _, outcome := range outcomes {
		draft, err := a.withDeployedValue(ctx, a.keyOf(outcome))
		a.recordValue(outcome, draft, err)
	}
	if !renderedBefore || a.checkRenders(ctx, a.draft) == nil {
		return
	}

	a.draft = start
	for _, outcome := range outcomes {
		draft, err := a.withDeployedValue(ctx, a.keyOf(outcome))
		if err == nil {
			err = a.checkRenders(ctx, draft)
		}
		a.recordValue(outcome, draft, err)
	}
}

// keyOf returns the key that a finding about a value is in.
func (a *adopter) keyOf(outcome *Outcome) field.Path {
	return values.Key(a.release.ValuePaths[outcome.Finding.ID])
}

// checkRenders returns an error if the chart does not render with the values of a draft.
func (a *adopter) checkRenders(ctx context.Context, draft parsedDraft) error {
	given, err := a.valuesIn(draft)
	if err != nil {
		return err
	}
	_, err = a.release.Chart.Render(ctx, given)
	return err
}

// recordValue records the result of adopting one value, in place of any earlier one. Without an error, it keeps the draft.
func (a *adopter) recordValue(outcome *Outcome, draft parsedDraft, err error) {
	if err != nil {
		*outcome = Outcome{Finding: outcome.Finding, Remark: err.Error()}
		return
	}

	a.draft = draft
	a.changedPaths[outcome] = []field.Path{a.release.ValuePaths[outcome.Finding.ID]}
	masked, _ := a.presenter.View.Path(a.release.Deployed.Values, a.keyOf(outcome))
	*outcome = Outcome{Finding: outcome.Finding, IsAdopted: true, Keys: []string{masked.String()}}
	outcome.Remark = describeUnknownEffect(a.release, outcome.Finding.ID)
}

// withDeployedValue returns a draft in which a key has the value that it has in Helm's record.
func (a *adopter) withDeployedValue(ctx context.Context, key field.Path) (parsedDraft, error) {
	// A file gives a list as a whole, so all differences inside one are adopted or none.
	for id, path := range a.release.ValuePaths {
		if key.Contains(path) && a.wanted[id] == nil {
			return parsedDraft{}, errors.New("its list has another difference, which is not adopted")
		}
	}

	given, err := a.valuesIn(a.draft)
	if err != nil {
		return parsedDraft{}, err
	}
	target := values.Take(given, a.release.Deployed.Values, key)
	target = a.quoteLargeNumbers(ctx, target, key)
	return a.write(a.draft, target, a.release.Defaults())
}

// largeNumber is the least number that a template prints differently if it comes from a values file and not from --set.
// Helm reads it from a file as a float, which comes out as 1e+06: https://github.com/helm/helm/issues/12195.
const largeNumber = 1_000_000

// quoteLargeNumbers returns the given values, with those large numbers under a key turned into strings that need to be.
func (a *adopter) quoteLargeNumbers(ctx context.Context, given values.Table, key field.Path) values.Table {
	quoteIfNeeded := func(path field.Path, value any) {
		number, isInteger := value.(int64)
		isLarge := isInteger && max(number, -number) >= largeNumber
		if isLarge && a.needsQuotes(ctx, given, path, number) {
			given = values.Set(given, path, fmt.Sprint(number))
		}
	}

	value, _ := key.Lookup(given)
	quoteIfNeeded(key, value)
	key.Walk(value, quoteIfNeeded)
	return given
}

// needsQuotes reports whether the chart renders closer to the stored manifest with a large number given as a string. If the
// chart cannot be rendered, it reports whether the key's default is a string.
func (a *adopter) needsQuotes(ctx context.Context, given values.Table, path field.Path, number int64) bool {
	defaultValue, _ := path.Lookup(a.release.Defaults())
	_, defaultIsString := defaultValue.(string)

	asNumber, err := a.countChangesToStored(ctx, values.Set(given, path, float64(number)))
	if err != nil {
		return defaultIsString
	}
	asString, err := a.countChangesToStored(ctx, values.Set(given, path, fmt.Sprint(number)))
	if err != nil {
		return defaultIsString
	}
	return asString < asNumber
}

// countChangesToStored renders the chart with some values, and counts the fields in which the stored manifest differs.
func (a *adopter) countChangesToStored(ctx context.Context, given values.Table) (int, error) {
	rendered, err := a.release.Chart.Render(ctx, given)
	if err != nil {
		return 0, err
	}
	changes, _ := render.ChangesBetween(rendered, render.Side{Rendering: a.release.Stored()}) // it has just rendered
	return len(changes), nil
}

// remarkOnSupersededValues adds a remark to each value that was adopted from Helm's record, and was then changed again to
// adopt an object's drift. afterValues is the draft between those two steps.
func (a *adopter) remarkOnSupersededValues(afterValues parsedDraft) {
	// Both drafts have been resolved before.
	before, _ := a.valuesIn(afterValues)
	after, _ := a.valuesIn(a.draft)
	defaults := a.release.Defaults()
	changedAgain := changedKeys(desired.Computed(defaults, before), desired.Computed(defaults, after))

	for id, path := range a.release.ValuePaths {
		outcome := a.wanted[id]
		isAdopted := outcome != nil && outcome.IsAdopted
		if isAdopted && slices.ContainsFunc(changedAgain, values.Key(path).Contains) {
			outcome.Remark = "the cluster has moved on from the release's value, and the patch goes by what is live"
		}
	}
}
