package report

import (
	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/placeholder"
)

// This file tells which findings are about the same place, although an item has moved or a key is hidden differently.

// path returns the finding's field. It is empty for a finding about a whole object or release.
func (f *Finding) path() field.Path {
	return field.Parse(f.Field)
}

// IsWithin reports whether a finding is about a field, or about something inside it. The field is written as in
// [Finding.Field].
func (f *Finding) IsWithin(outer string) bool {
	return field.Parse(outer).Contains(f.path())
}

// encloses reports whether inner lies strictly inside the field outer. A whole object is no field, and encloses none.
func encloses(outer, inner field.Path) bool {
	return len(outer) > 0 && len(outer) < len(inner) && outer.Contains(inner)
}

// identityAt returns the id that a finding would have with another text as its field.
func identityAt(f *Finding, printed string) string {
	moved := *f
	moved.Field = printed
	return moved.Identity()
}

// withKeysAlike returns a finding's field with the same mark for every hidden key. How much of a key is hidden, and which
// number it gets, can differ between two scans.
func withKeysAlike(f *Finding) field.Path {
	path := f.path()
	for i, step := range path {
		if placeholder.In(step.Key) {
			path[i].Key = placeholder.Mark
		}
	}
	return path
}

// listKey identifies a list in an object. Its place has no positions, so it stays the same when an outer list shifts.
type listKey struct {
	object ReleaseObject
	place  string
}

func newListKey(f *Finding, list field.Path) listKey {
	return listKey{object: f.ReleaseObject(), place: list.Place()}
}

// withoutPositions returns a finding's field as if it went through the first item of each list that has shifted.
func withoutPositions(f *Finding, shifted map[listKey]bool) field.Path {
	path := f.path()
	for i, step := range path {
		if step.IsItem && shifted[newListKey(f, path[:i])] {
			path[i].Index, path[i].Repeat = 0, 0
		}
	}
	return path
}

// maxPosition is how many positions of a list containsID tries.
const maxPosition = 100

// containsID reports whether a set holds the id of a finding, or the id that it would have at another index of a list.
// An id is a hash, so the only way to tell is to try each index.
func containsID(ids map[string]bool, f *Finding) bool {
	if len(ids) == 0 {
		return false
	}

	path := f.path()
	for i, step := range path {
		if !step.IsPositional() {
			continue
		}

		for index := range maxPosition {
			path[i].Index = index
			if ids[identityAt(f, path.String())] {
				return true
			}
		}
		path[i] = step
	}
	return ids[f.Identity()]
}
