package effect

import (
	"bytes"
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/diff"
	"github.com/driftscan/driftscan/scanner/internal/shape"
)

// Move is a field that two renderings give otherwise. With an empty path it is an object that only one has: the type is
// then added or missing, and Before or After is nil.
type Move struct {
	Key           Key
	Before, After *Object
	diff.Change
}

// Object returns the object as either rendering has it.
func (m Move) Object() *Object { return cmp.Or(m.Before, m.After) }

// Moves returns all that differs between two renderings, in a fixed order.
func Moves(before, after Rendering) (moves []Move) {
	all := maps.Clone(before)
	maps.Copy(all, after)
	for _, key := range slices.SortedFunc(maps.Keys(all), compareKeys) {
		move := Move{Key: key, Before: before[key], After: after[key]}
		var changes []diff.Change
		switch {
		case move.Before == nil:
			changes = []diff.Change{{Type: report.TypeAdded, Actual: move.After.Fields()}}
		case move.After == nil:
			changes = []diff.Change{{Type: report.TypeMissing}}
		case !bytes.Equal(move.Before.JSON, move.After.JSON):
			changes = diff.Differ{Shape: shape.Of(move.After.Kind)}.Compare(move.Before.Fields(), move.After.Fields())
		}
		for _, move.Change = range changes {
			moves = append(moves, move)
		}
	}
	return moves
}

func compareKeys(a, b Key) int {
	return slices.Compare([]string{a.Kind, a.Namespace, a.Name, a.Group, string(a.Origin)}, []string{b.Kind, b.Namespace, b.Name, b.Group, string(b.Origin)})
}

// Side is one rendering, with the means to make it again.
type Side struct {
	Rendering
	// Again is nil for a manifest that Helm stored.
	Again func() (Rendering, error)
}

// Between is Moves without what a chart randomises or takes from the clock. before must have been rendered first.
//
// Each side is rendered again, in the same order, so that a tick of the clock between the two shows in one of them. A
// field that only one side randomises has moved: that is how a generated password is replaced by a given one.
func Between(before, after Side) ([]Move, error) {
	moves := Moves(before.Rendering, after.Rendering)
	if len(moves) == 0 {
		return nil, nil
	}
	beforeAgain, err := before.Again()
	if err != nil {
		return nil, err
	}
	noise := Moves(before.Rendering, beforeAgain)
	isNoisy := func(m Move) bool { return slices.ContainsFunc(noise, m.Overlaps) }
	if after.Again == nil || !slices.ContainsFunc(moves, isNoisy) {
		return slices.DeleteFunc(moves, isNoisy), nil
	}

	afterAgain, err := after.Again()
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(moves, func(m Move) bool {
		if !isNoisy(m) || len(m.Path) == 0 {
			return isNoisy(m)
		}
		old, oldAgain := before.At(m.Key, m.Path.Declared()), beforeAgain.At(m.Key, m.Path.Declared())
		now, nowAgain := after.At(m.Key, m.Path), afterAgain.At(m.Key, m.Path)
		return reflect.DeepEqual(oldAgain, now) || reflect.DeepEqual(steady(old, oldAgain), steady(now, nowAgain)) || m.Path.Last().IsItem
	}), nil
}

// At returns the value of an object's field, or nil.
func (r Rendering) At(key Key, path field.Path) (value any) {
	if o := r[key]; o != nil {
		value, _ = path.Lookup(o.Fields())
	}
	return value
}

// Overlaps reports whether two moves are about the same thing. Whole objects go by their template, since a name can be random.
func (m Move) Overlaps(other Move) bool {
	if len(m.Path) == 0 || len(other.Path) == 0 {
		return len(m.Path) == len(other.Path) && m.Key.Kind == other.Key.Kind && m.Object().Template == other.Object().Template
	}
	return m.Key == other.Key && m.Path.Overlaps(other.Path)
}

// steady returns what two renderings of a value have in common, down to the lines of a text, with nil for the rest.
func steady(a, b any) any {
	if reflect.DeepEqual(a, b) {
		return a
	}
	switch typed := a.(type) {
	case map[string]any:
		common := map[string]any{}
		for key, inner := range typed {
			common[key] = steady(inner, field.Get[any](b, key))
		}
		return common
	case []any:
		common := make([]any, len(typed))
		for i, item := range field.Get[[]any](b)[:min(len(typed), len(field.Get[[]any](b)))] {
			common[i] = steady(typed[i], item)
		}
		return common
	case string:
		others := strings.Split(field.Get[string](b), "\n")
		return slices.DeleteFunc(strings.Split(typed, "\n"), func(line string) bool { return !slices.Contains(others, line) })
	default:
		return nil
	}
}
