package report

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// This file works on Finding.Field as text, such as spec.rules[2].verbs or env[name=A,#2].value. A saved report has no
// other form of it, and ids are hashes of that text.

var (
	// bracketStep matches a step in brackets: an index, the keys of an item, or a quoted map key.
	bracketStep = regexp.MustCompile(`\[(?:"(?:[^"\\]|\\.)*"|[^"\]])*\]`)
	// lastBracketStep matches such a step at the end of a field.
	lastBracketStep = regexp.MustCompile(bracketStep.String() + `$`)
	// position matches the end of such a step if that is an item's index, or the number of a repeated key.
	position = regexp.MustCompile(`(^\[|,#)\d+\]$`)
)

// containsField reports whether the field inner lies strictly inside the field outer.
func containsField(outer, inner string) bool {
	rest, found := strings.CutPrefix(inner, outer)
	if outer == "" || !found {
		return false
	}
	return strings.HasPrefix(rest, ".") || strings.HasPrefix(rest, "[")
}

// identityAt returns the id that a finding would have at another field.
func identityAt(f *Finding, field string) string {
	moved := *f
	moved.Field = field
	return moved.Identity()
}

// listKey identifies a list in an object. Its field has no positions, so it stays the same when an outer list shifts.
type listKey struct {
	object releaseObject
	field  string
}

func newListKey(f *Finding, list string) listKey {
	return listKey{object: f.releaseObject(), field: bracketStep.ReplaceAllStringFunc(list, withoutPosition)}
}

// withoutPosition removes the position from a step in brackets, if it has one.
func withoutPosition(step string) string {
	return position.ReplaceAllString(step, "]")
}

// withoutPositions returns a finding's field without its positions in the lists that have shifted.
func withoutPositions(f *Finding, shifted map[listKey]bool) string {
	field := f.Field
	for _, at := range slices.Backward(bracketStep.FindAllStringIndex(field, -1)) {
		list := field[:at[0]]
		step := field[at[0]:at[1]]
		if shifted[newListKey(f, list)] {
			field = list + withoutPosition(step) + field[at[1]:]
		}
	}
	return field
}

// maxPosition is how many positions of a list containsID tries.
const maxPosition = 100

// containsID reports whether a set holds the id of a finding, or the id that it would have at another index of a list.
// An id is a hash, so the only way to tell is to try each index.
func containsID(ids map[string]bool, f *Finding) bool {
	if len(ids) == 0 {
		return false
	}

	for _, at := range bracketStep.FindAllStringIndex(f.Field, -1) {
		start := at[0] + len("[")
		end := at[1] - len("]")
		if _, err := strconv.Atoi(f.Field[start:end]); err != nil {
			continue
		}

		for index := range maxPosition {
			moved := f.Field[:start] + strconv.Itoa(index) + f.Field[end:]
			if ids[identityAt(f, moved)] {
				return true
			}
		}
	}
	return ids[f.Identity()]
}
