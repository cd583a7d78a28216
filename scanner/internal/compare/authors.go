package compare

import (
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/diff"
	"github.com/driftscan/driftscan/scanner/internal/owners"
)

// table returns the live object's managedFields.
func (c *comparison) table() owners.Table {
	if !c.ownersParsed {
		c.owners = owners.Parse(c.source.ManagedFields)
		c.ownersParsed = true
	}
	return c.owners
}

// isApplier reports whether an entry is Helm's: that of a listed applier, or of whoever wrote the release's records.
func (c *comparison) isApplier(e *owners.Entry) bool {
	return c.Rules.IsApplier(e.Manager) || (slices.Contains(c.Writers, e.Manager) && !c.isTool(e))
}

func (c *comparison) isTool(e *owners.Entry) bool { return c.Rules.IsTool(e.Manager) }

func (c *comparison) isController(e *owners.Entry) bool {
	return !c.isTool(e) && !c.isApplier(e) && !isAnonymous(e)
}

// isAnonymous is true of the entries under which the server files writes whose author it no longer knows.
func isAnonymous(e *owners.Entry) bool {
	return e.Manager == "before-first-apply" || e.Manager == "ancient-changes"
}

// isTracked reports whether the entries go back to Helm's own write. If not, that a field has no owner says nothing.
func (c *comparison) isTracked() bool { return slices.ContainsFunc(c.table(), c.isApplier) }

// isChosen reports whether a person or a controller set a field. It leaves out applies, by which a manager comes to own
// even the values that it does not change.
func (c *comparison) isChosen(path field.Path) bool {
	entries, depth := c.table().Of(path, c.live)
	entries = slices.DeleteFunc(entries, func(e *owners.Entry) bool { return e.Operation == "Apply" })
	return depth == len(path) && c.isTracked() && c.byOwner(entries).cause != ""
}

// byOwner returns what a field's owners say of it. It leaves the cause empty where no person or controller is among them.
func (c *comparison) byOwner(entries []*owners.Entry) evidence {
	if i := slices.IndexFunc(entries, c.isTool); i >= 0 {
		return evidence{cause: report.CauseManual, owner: entries[i]}
	}
	if i := slices.IndexFunc(entries, c.isController); i >= 0 {
		return evidence{cause: report.CauseController, owner: entries[i]}
	}
	if i := slices.IndexFunc(entries, c.isApplier); i >= 0 {
		return evidence{owner: entries[i]}
	}
	return evidence{}
}

var (
	finalizers = field.MustParse("metadata.finalizers")
	notes      = field.MustParse("metadata.{labels,annotations}")
)

// isOwnMetadata reports whether an applier has added metadata as a controller would. Helm adds no finalizer, but a program
// that embeds it can. And one that only wrote the record may have restored the release, and labelled it so.
func (c *comparison) isOwnMetadata(applier *owners.Entry, change diff.Change) bool {
	isListed := c.Rules.IsApplier(applier.Manager)
	return change.Type == report.TypeAdded && (finalizers.Cover(change.Path) || (!isListed && notes.Cover(change.Path)))
}

// wasSavedByController reports whether a controller may have written the whole custom resource from its Go type.
//
// A write that only drops fields leaves no entry, so one for the status counts too: it shows that a controller is at
// work on the object. So does a finalizer that an applier such as Flux has added as a controller.
func (c *comparison) wasSavedByController() bool {
	if c.differ.Shape.IsBuiltin() {
		return false
	}
	finalizerOwners, _ := c.table().Of(field.Keys("metadata", "finalizers"), c.live)
	hasOwnFinalizer := field.Get[any](c.declared, "metadata", "finalizers") == nil && slices.ContainsFunc(finalizerOwners, c.isApplier)

	return hasOwnFinalizer || slices.ContainsFunc(c.table(), func(e *owners.Entry) bool {
		return e.Subresource != "scale" && c.isController(e)
	})
}
