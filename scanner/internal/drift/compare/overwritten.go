package compare

import (
	"slices"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
)

// This file tells a value that was overwritten with nothing from one that was removed. The diff takes a zero or a null for
// an absent field. But where the server stores it, somebody has set it and owns it, so the change has an author.

// withOverwrites returns the changes, with each removal that is an overwrite turned into a change of value.
func (c *comparison) withOverwrites(changes []diff.Change) []diff.Change {
	var all []diff.Change
	for _, change := range changes {
		parts, _ := c.asOverwrites(change)
		all = append(all, parts...)
	}
	return all
}

// asOverwrites returns what takes the place of one change, and reports whether that is anything else than the change.
func (c *comparison) asOverwrites(change diff.Change) ([]diff.Change, bool) {
	unchanged := []diff.Change{change}
	if change.Type != report.TypeRemoved || change.Path.Last().IsItem {
		return unchanged, false
	}
	stored, err := c.liveAsStored()
	if err != nil {
		return unchanged, false
	}
	value, isStored := change.Path.Lookup(stored)
	if !isStored {
		return unchanged, false
	}

	// A null in the place of a map stays Helm's, and so has no author either.
	s := c.shape.At(change.Path)
	isSetNull := value == nil && !s.IsBuiltin() && c.attributeToOwners(c.ownersOf(change.Path)).isByOthers()
	if isSetNull || s.StoresZero(value) {
		return []diff.Change{{Type: report.TypeChanged, Path: change.Path, Expected: change.Expected, Actual: value}}, true
	}
	if !s.IsStruct() {
		return unchanged, false
	}

	// A struct that holds nothing but zeros counts as absent as a whole.
	var parts []diff.Change
	hasOverwrite := false
	for _, part := range c.differFor(c.declared).Split(change) {
		inner, isOverwrite := c.asOverwrites(part)
		parts = slices.Concat(parts, inner)
		hasOverwrite = hasOverwrite || isOverwrite
	}
	if !hasOverwrite {
		return unchanged, false
	}
	return parts, true
}
