package adopt

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/effect"
	"github.com/driftscan/driftscan/scanner/internal/values"
)

// adoptValues gives git the values that only the release has. One key can need another, so they are tried together first.
// If the chart then fails, as when one that it requires is masked, each is tried by itself.
func (a *adopter) adoptValues(ctx context.Context) {
	chosen := slices.DeleteFunc(slices.Clone(a.outcomes), func(o *Outcome) bool {
		return a.ValuePaths[o.Finding.ID] == nil || a.open[o.Finding.ID] == nil
	})
	if len(chosen) == 0 {
		return
	}

	start := a.edition
	couldRender := a.refuseUnrendered(ctx, start) == nil
	a.adoptKeys(ctx, chosen, false)
	if couldRender && a.refuseUnrendered(ctx, a.edition) != nil {
		a.edition = start
		a.adoptKeys(ctx, chosen, true)
	}
}

// refuseUnrendered returns an error if the chart does not render the values of an edition.
func (a *adopter) refuseUnrendered(ctx context.Context, e edition) error {
	given, err := a.valuesIn(e)
	if err == nil {
		_, err = a.Render(ctx, given)
	}
	return err
}

func (a *adopter) adoptKeys(ctx context.Context, chosen []*Outcome, rendersEach bool) {
	for _, outcome := range chosen {
		key := values.Key(a.ValuePaths[outcome.Finding.ID])
		next, err := a.withKey(ctx, key)
		if err == nil && rendersEach {
			err = a.refuseUnrendered(ctx, next)
		}
		*outcome = Outcome{Finding: outcome.Finding, IsAdopted: err == nil}
		if err != nil {
			outcome.Remark = err.Error()
			continue
		}

		a.edition = next
		shown, _ := a.presenter.Masker.Path(a.Deployed.Values, key)
		outcome.Keys = []string{shown.String()}
		if _, err := a.Renderer(); err != nil {
			outcome.Remark = fmt.Sprintf("what it does is not known, and may be critical, since %v", err)
		}
	}
}

// withKey returns an edition in which a key is as the release has it.
func (a *adopter) withKey(ctx context.Context, key field.Path) (edition, error) {
	// A file gives a list as a whole.
	for id, other := range a.ValuePaths {
		if key.Holds(other) && a.open[id] == nil {
			return edition{}, errors.New("its list has another difference, which is not adopted")
		}
	}

	given, err := a.valuesIn(a.edition)
	if err != nil {
		return edition{}, err
	}
	wanted := values.Take(given, a.Deployed.Values, key)
	value, _ := key.Lookup(wanted)
	field.Path{}.Walk([]any{value}, func(inside field.Path, leaf any) {
		path := slices.Concat(key, inside[1:])
		if number, isWhole := leaf.(int64); isWhole && max(number, -number) >= largeNumber && a.needsQuotes(ctx, wanted, path, number) {
			wanted = values.Set(wanted, path, fmt.Sprint(number))
		}
	})
	return a.write(a.edition, wanted, a.Defaults)
}

// From largeNumber on, a template prints a number with an exponent if it came from a file, and not if from --set.
const largeNumber = 1_000_000

// needsQuotes reports whether a large number renders more like the stored manifest as a text. Without the chart, it does
// where the default is one.
func (a *adopter) needsQuotes(ctx context.Context, wanted values.Table, path field.Path, number int64) bool {
	var distances []int
	for _, spelling := range []any{float64(number), fmt.Sprint(number)} {
		side, err := a.Render(ctx, values.Set(wanted, path, spelling))
		if err != nil {
			standard, _ := path.Lookup(a.Defaults)
			_, isText := standard.(string)
			return isText
		}
		moves, _ := effect.Between(side, effect.Side{Rendering: a.Stored()}) // it has just rendered
		distances = append(distances, len(moves))
	}
	return distances[1] < distances[0]
}

// noteSuperseded marks the values that were adopted from the record, and then again from an object.
func (a *adopter) noteSuperseded(afterValues edition) {
	// Each edition has been resolved before.
	before, _ := a.valuesIn(afterValues)
	after, _ := a.valuesIn(a.edition)
	moved := changedKeys(desired.Computed(a.Defaults, before), desired.Computed(a.Defaults, after))
	for id, path := range a.ValuePaths {
		if outcome := a.open[id]; outcome != nil && outcome.IsAdopted && slices.ContainsFunc(moved, values.Key(path).Holds) {
			outcome.Remark = "the cluster has moved on from the release's value, and the patch goes by what is live"
		}
	}
}
