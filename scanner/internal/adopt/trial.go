package adopt

import (
	"context"
	"fmt"
	"reflect"
	"regexp"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/compare"
	"github.com/driftscan/driftscan/scanner/internal/diff"
	"github.com/driftscan/driftscan/scanner/internal/effect"
	"github.com/driftscan/driftscan/scanner/internal/object"
	"github.com/driftscan/driftscan/scanner/internal/present"
	"github.com/driftscan/driftscan/scanner/internal/source"
	"github.com/driftscan/driftscan/scanner/internal/values"
)

// trial is the chart rendered with some values, and held against the objects that have drifted.
type trial struct {
	given values.Table
	effect.Side
	changes map[effect.Key][]diff.Change
	gaps    map[effect.Key]gap
}

// try renders the chart. An object that it renders as an earlier trial did, which can be nil, is not compared again.
func (a *adopter) try(ctx context.Context, given values.Table, earlier *trial) (*trial, error) {
	side, err := a.Render(ctx, given)
	if err != nil {
		return nil, err
	}

	t := &trial{given: given, Side: side, changes: map[effect.Key][]diff.Change{}, gaps: map[effect.Key]gap{}}
	for _, drift := range a.Drift {
		key := effect.KeyOf(drift.Declared)
		rendered := side.Rendering[key]
		switch {
		case t.gaps[key] != nil:
			continue
		case earlier != nil && rendered != nil && earlier.Rendering[key] != nil && slices.Equal(rendered.JSON, earlier.Rendering[key].JSON):
			t.changes[key] = earlier.changes[key]
		default:
			if t.changes[key], err = a.changesToLive(drift, rendered); err != nil {
				return nil, err
			}
		}
		t.gaps[key] = gapOf(t.changes[key])
	}
	return t, nil
}

// changesToLive returns how a drifted object differs from a rendering of it, which can be nil.
func (a *adopter) changesToLive(drift compare.Drift, rendered *effect.Object) ([]diff.Change, error) {
	isLive := drift.Live.JSON != nil
	switch {
	case rendered == nil && !isLive:
		return nil, nil
	case rendered == nil || !isLive:
		return []diff.Change{{Type: report.TypeMissing}}, nil
	}

	// A comparison changes the object that it is given.
	live := drift.Live
	var err error
	if live.Object, err = object.Decode(live.JSON); err != nil {
		return nil, err
	}
	return a.Changes(drift.Resource, rendered.Object, live)
}

// left counts the parts of a drift that a trial does not render as they are live.
func (t *trial) left(drift compare.Drift) int {
	return t.gaps[effect.KeyOf(drift.Declared)].countAt(drift.Change.Path)
}

// keepsOrder reports whether a trial renders an added item at its live position. Where the order means nothing, the scan
// does not compare it; but the next deploy would restart the pods for it.
func (t *trial) keepsOrder(drift compare.Drift) bool {
	path := drift.Change.Path
	if drift.Change.Type != report.TypeAdded || !path.Last().IsItem {
		return true
	}
	rendered := t.At(effect.KeyOf(drift.Declared), path.Parent().Declared().With(path.Last()))
	name := field.Get[string](rendered, "name")
	return reflect.DeepEqual(rendered, drift.Change.Actual) || (name != "" && name == field.Get[string](drift.Change.Actual, "name"))
}

// sideEffects is what a change of the values does beside giving the live fields that are wanted.
type sideEffects struct {
	// harm says what forbids the change, in words that follow "it". It is empty if nothing does.
	harm string
	// restarts names the workloads whose checksum of their configuration moves with it.
	restarts []report.Resource
	moves    int
}

// sideEffectsOf holds a trial against the one before it.
func (a *adopter) sideEffectsOf(before, after *trial) (found sideEffects, err error) {
	moves, err := effect.Between(before.Side, after.Side)
	if err != nil {
		return found, err
	}
	found.moves = len(moves)

	// What the chart randomises differs from the live object in a new way each time, and so does a checksum.
	excused := slices.DeleteFunc(effect.Moves(before.Rendering, after.Rendering), func(raw effect.Move) bool {
		return slices.ContainsFunc(moves, raw.Overlaps)
	})
	for _, move := range moves {
		switch {
		case isChecksum(move, moves):
			excused = append(excused, move)
			found.restarts = append(found.restarts, resourceOf(move))
		case after.gaps[move.Key] == nil:
			found.harm = "also " + a.describe(move)
			return found, nil
		}
	}

	for _, move := range moves {
		isExcused := func(path field.Path) bool {
			return slices.ContainsFunc(excused, func(m effect.Move) bool { return m.Key == move.Key && m.Path.Overlaps(path) })
		}
		opened := slices.DeleteFunc(after.gaps[move.Key].without(before.gaps[move.Key]), isExcused)
		closed := slices.DeleteFunc(before.gaps[move.Key].without(after.gaps[move.Key]), isExcused)
		unwanted := slices.DeleteFunc(closed, func(path field.Path) bool { return a.mayClose(move.Key, path) })
		if harmed := slices.Concat(opened, unwanted); len(harmed) > 0 {
			move.Change = diff.Change{Type: move.Type, Path: harmed[0]}
			found.harm = "also " + a.describe(move)
			return found, nil
		}
	}
	return found, nil
}

// mayClose reports whether a change may take on a live field: a finding must have it, and none that is withheld.
func (a *adopter) mayClose(key effect.Key, path field.Path) (may bool) {
	for _, drift := range a.Drift {
		if effect.KeyOf(drift.Declared) != key || !drift.Change.Path.Overlaps(path) {
			continue
		}
		if a.withheld[drift.ID] {
			return false
		}
		may = true
	}
	return may
}

var hexDigest = regexp.MustCompile(`^[0-9a-f]{32,}$`)

// isChecksum reports whether a move is that of a pod's annotation which hashes a ConfigMap that moves too. Charts have
// those so that pods restart with new configuration, and no value could change the one without the other.
func isChecksum(move effect.Move, all []effect.Move) bool {
	path := move.Path
	isAnnotation := len(path) > 3 && path.Parent().Last().Key == "annotations" && path[len(path)-4].Key == "template"
	areDigests := hexDigest.MatchString(field.Get[string](move.Expected)) && hexDigest.MatchString(field.Get[string](move.Actual))
	return isAnnotation && areDigests && slices.ContainsFunc(all, func(other effect.Move) bool { return other.Key.Kind == "ConfigMap" })
}

func resourceOf(move effect.Move) report.Resource {
	o := move.Object()
	return o.Resource(source.IsLikelyNamespaced(o.Kind.GroupKind()))
}

// describe says what a move is, in words that follow "it". It shows no value.
func (a *adopter) describe(move effect.Move) string {
	described := report.Effect{Resource: resourceOf(move), Type: move.Type}
	if len(move.Path) > 0 {
		described.Field, _, _ = present.Place(diff.Change{Path: move.Path}, nil, nil, a.presenter.Masker)
	}
	return fmt.Sprint(described)
}
