package compare

import (
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
)

// This file holds the conditions on a round trip: a controller reads a custom resource into its Go type, and saves it
// again. That turns 2048Mi into 2Gi, drops false, 0 and "", and adds {}, without changing what the object means.
//
// The controller comes to own each value that it respells, even one that a person has just edited. So its name excuses
// nothing by itself: the value must mean the same as the declared one.

// The values that the conditions empty-value and zero-value allow, besides {} and [].
var (
	emptyValues = []any{nil, ""}
	zeroValues  = []any{nil, "", false, int64(0), 0.0}
)

// isReformattedByRoundTrip reports whether a round trip accounts for a changed quantity, duration or time.
func (c *comparison) isReformattedByRoundTrip(change diff.Change) bool {
	return change.Type == report.TypeChanged &&
		shape.IsReformatted(change.Expected, change.Actual) &&
		c.mayHaveMadeRoundTrip(change.Path)
}

// isZeroFromRoundTrip reports whether a round trip accounts for an added or removed field, which holds only such zeros.
func (c *comparison) isZeroFromRoundTrip(change diff.Change, zeros []any) bool {
	if change.Type == report.TypeChanged || change.Path.Last().IsItem {
		return false
	}
	if !containsOnly(change.Value(), zeros) || !c.mayHaveMadeRoundTrip(change.Path) {
		return false
	}

	// Go writes a null only for what holds nothing at all.
	stored, _ := c.liveAsStored()
	value, isStored := change.Path.Lookup(stored)
	return !isStored || value != nil || containsOnly(change.Expected, emptyValues)
}

// containsOnly reports whether a value is one of the zeros, an empty list, or a map of nothing else. A list with any item
// does not count, since Go keeps items whatever they hold.
func containsOnly(value any, zeros []any) bool {
	switch typed := value.(type) {
	case map[string]any:
		for _, inner := range typed {
			if !containsOnly(inner, zeros) {
				return false
			}
		}
		return true
	case []any:
		return len(typed) == 0
	default:
		return slices.Contains(zeros, value)
	}
}

// mayHaveMadeRoundTrip reports whether a controller may have saved a field through a Go type that driftscan does not know.
func (c *comparison) mayHaveMadeRoundTrip(path field.Path) bool {
	// The type of a built-in kind, of metadata and of an embedded pod is known, and normalising has allowed for it.
	if c.shape.IsBuiltin() || c.shape.At(path).IsBuiltin() {
		return false
	}

	// An applier such as Flux can be the object's controller too, and then adds a finalizer.
	declaresFinalizers := field.Get[any](c.declared, "metadata", "finalizers") != nil
	if !declaresFinalizers && slices.ContainsFunc(c.ownersOf(field.Keys("metadata", "finalizers")), c.isApplier) {
		return true
	}

	// Argo CD is the controller of an Application that it deploys.
	if !c.release.HasRecord() && slices.ContainsFunc(c.ownersOf(field.Keys("status")), c.isApplier) {
		return true
	}

	// A write that only drops fields leaves no entry. So an entry for the status counts too: it shows that a controller
	// is at work on the object.
	return slices.ContainsFunc(c.managedFields(), func(e *object.FieldsEntry) bool {
		return e.Subresource != "scale" && c.isController(e)
	})
}
