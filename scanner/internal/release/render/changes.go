package render

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
)

// ObjectChange is one change to an object between two renderings. An empty Path stands for the whole object, which only one
// rendering has: the Type is then added or missing, and Before or After is nil.
type ObjectChange struct {
	Key           Key
	Before, After *Object
	diff.Change
}

// Object returns the changed object from the first rendering that has it.
func (c ObjectChange) Object() *Object {
	return cmp.Or(c.Before, c.After)
}

// Overlaps reports whether two changes are about the same field, or one is about a part of the other's. Changes to whole
// objects are matched by kind and template, since a chart can randomise an object's name.
func (c ObjectChange) Overlaps(other ObjectChange) bool {
	if c.isWholeObject() != other.isWholeObject() {
		return false
	}
	if c.isWholeObject() {
		return c.Key.Kind == other.Key.Kind && c.Object().Template == other.Object().Template
	}
	return c.Key == other.Key && c.Path.Overlaps(other.Path)
}

func (c ObjectChange) isWholeObject() bool {
	return len(c.Path) == 0
}

// AllChanges returns every change from one rendering to another, sorted by object. Unlike [ChangesBetween], it includes the fields
// that the chart randomises.
func AllChanges(before, after Rendering) []ObjectChange {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.SortFunc(keys, compareKeys)

	var changes []ObjectChange
	for _, key := range slices.Compact(keys) {
		for _, change := range compareObjects(before[key], after[key]) {
			changes = append(changes, ObjectChange{Key: key, Before: before[key], After: after[key], Change: change})
		}
	}
	return changes
}

// compareObjects returns the changes between two renderings of an object, one of which can be nil.
func compareObjects(before, after *Object) []diff.Change {
	switch {
	case before == nil:
		return []diff.Change{{Type: report.TypeAdded, Actual: after.Fields()}}
	case after == nil:
		return []diff.Change{{Type: report.TypeMissing}}
	case bytes.Equal(before.JSON, after.JSON):
		return nil
	default:
		return diff.Differ{Shape: shape.Of(after.Kind)}.Compare(before.Fields(), after.Fields())
	}
}
