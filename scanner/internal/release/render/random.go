package render

import (
	"reflect"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
)

// Side is one side of a comparison: a rendering, and the means to repeat it.
type Side struct {
	Rendering
	// Again renders the same chart with the same values once more. It is nil for a manifest that Helm stored, which can
	// only be the second side of ChangesBetween.
	Again func() (Rendering, error)
}

// ChangesBetween returns the changes from one side to another, leaving out what the chart randomises or takes from the
// clock. The side before must be the one that was rendered first.
//
// To find the random fields, it renders the sides again in the same order, so that a tick of the clock between the first two
// renderings also shows between the two of one side. A field that only one side randomises counts as changed: that is how
// a generated password is replaced by a given one.
func ChangesBetween(before, after Side) ([]ObjectChange, error) {
	changes := AllChanges(before.Rendering, after.Rendering)
	if len(changes) == 0 {
		return nil, nil
	}

	beforeAgain, err := before.Again()
	if err != nil {
		return nil, err
	}
	random := AllChanges(before.Rendering, beforeAgain)
	isInRandomField := func(change ObjectChange) bool { return slices.ContainsFunc(random, change.Overlaps) }
	if after.Again == nil || !slices.ContainsFunc(changes, isInRandomField) {
		return slices.DeleteFunc(changes, isInRandomField), nil
	}

	// A random field can hold a real change as well, which it takes a second rendering of the other side to see.
	afterAgain, err := after.Again()
	if err != nil {
		return nil, err
	}
	twice := renderedTwice{before: before.Rendering, beforeAgain: beforeAgain, after: after.Rendering, afterAgain: afterAgain}
	return slices.DeleteFunc(changes, func(change ObjectChange) bool {
		return isInRandomField(change) && !twice.showsRealChange(change)
	}), nil
}

// renderedTwice holds two renderings of each side of a comparison.
type renderedTwice struct {
	before, beforeAgain Rendering
	after, afterAgain   Rendering
}

// showsRealChange reports whether a field that the first side randomises has also changed in a part that is not random.
// It is false for a whole object or list item, which cannot be paired across renderings if its name is random.
func (r renderedTwice) showsRealChange(change ObjectChange) bool {
	if change.isWholeObject() || change.Path.Last().IsItem {
		return false
	}

	before := r.before.At(change.Key, change.Path.Declared())
	beforeAgain := r.beforeAgain.At(change.Key, change.Path.Declared())
	after := r.after.At(change.Key, change.Path)
	afterAgain := r.afterAgain.At(change.Key, change.Path)

	// The clock ticked after the very first rendering, and the sides have agreed since.
	if reflect.DeepEqual(beforeAgain, after) {
		return false
	}
	return !reflect.DeepEqual(stablePart(before, beforeAgain), stablePart(after, afterAgain))
}

// stablePart returns what two renderings of a value have in common, with nil in place of each part that differs. Of two
// different texts it returns the lines that both have.
func stablePart(first, second any) any {
	if reflect.DeepEqual(first, second) {
		return first
	}

	switch typed := first.(type) {
	case map[string]any:
		common := map[string]any{}
		for key, inner := range typed {
			common[key] = stablePart(inner, field.Get[any](second, key))
		}
		return common
	case []any:
		secondItems := field.Get[[]any](second)
		common := make([]any, len(typed))
		for i := range min(len(typed), len(secondItems)) {
			common[i] = stablePart(typed[i], secondItems[i])
		}
		return common
	case string:
		firstLines := strings.Split(typed, "\n")
		secondLines := strings.Split(field.Get[string](second), "\n")
		return slices.DeleteFunc(firstLines, func(line string) bool { return !slices.Contains(secondLines, line) })
	default:
		return nil
	}
}
