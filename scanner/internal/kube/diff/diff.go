// Package diff finds the differences between two objects, and between two texts.
//
// A [Differ] says what was changed, removed and added from a declared object to a live one. Both must have been normalised
// by package shape. It leaves out the additions that [Defaults] knows to be the API server's.
//
// Texts differ by the keys of the YAML or JSON that they hold, which [ChangedKeys] finds, or by lines. A unified diff is
// made in three steps: [Lines], [Hunks] and [FormatHunks]. [Unified] takes them for a diff that a person reads.
//
// The package does not say who made a change or whether it matters. It neither masks its results nor bounds their size.
package diff

import (
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
)

// Change is one difference between the declared object and the live one.
type Change struct {
	Type report.Type
	Path field.Path
	// Expected is the declared value. It is nil for an addition.
	Expected any
	// Actual is the live value. It is nil for a removal, and an addition is given without its defaults.
	Actual any
	// Moved is set when a list was reordered. It holds the items that both sides have, in their declared order.
	Moved []field.Step

	// shape and withDefaults let Differ.Split go on from an addition or a removal.
	shape        *shape.Shape
	withDefaults any
}

// Value returns what the change is about: the live value, or the declared one that is gone.
func (c *Change) Value() any {
	if c.Type == report.TypeRemoved {
		return c.Expected
	}
	return c.Actual
}

// Undeclared is a live value that the manifest leaves out.
type Undeclared struct {
	Path  field.Path
	Value any
	Shape *shape.Shape
	// Parent is the map that holds the value, and DeclaredParent its counterpart in the manifest. Either can be nil.
	Parent, DeclaredParent map[string]any
}

// Differ compares objects of one kind.
type Differ struct {
	Shape *shape.Shape
	// IsDefault reports whether the API server filled in a value, for the defaults that Shape does not know. It can be nil.
	IsDefault func(Undeclared) bool
	// KeepsNulls says that the nulls of a custom resource were stored as declared, so that one which is absent was removed.
	KeepsNulls bool
}

// Compare returns the changes that lead from the declared object to the live one, in a fixed order.
func (d Differ) Compare(declared, live map[string]any) []Change {
	const usualDepth = 16

	w := walker{Differ: d}
	w.compareMaps(make(field.Path, 0, usualDepth), d.Shape, declared, live)
	return w.changes
}

// Split returns the parts of an added or removed map or list, so that rules can treat them one by one. It returns
// nothing for an item of a list, since half a container is no container.
func (d Differ) Split(c Change) []Change {
	if c.Type == report.TypeChanged || c.Path.Last().IsItem {
		return nil
	}

	w := walker{Differ: d}
	w.compareWithEmpty(slices.Clip(c.Path), c.shape, c.Expected, c.withDefaults)
	return w.changes
}
