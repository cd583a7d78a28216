package compare

import (
	"slices"
	"time"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/diff"
	"github.com/driftscan/driftscan/scanner/internal/owners"
)

// evidence explains a change. It never decides whether there is one: any client can pick any name.
type evidence struct {
	cause report.Cause
	owner *owners.Entry
	// unfinished says that the cause is an operation of Helm's that failed or has not ended.
	unfinished bool
}

func (e evidence) manager() string {
	if e.owner == nil {
		return ""
	}
	return e.owner.Manager
}

func (c *comparison) table() owners.Table {
	if !c.ownersParsed {
		c.owners, c.ownersParsed = owners.Parse(c.source.ManagedFields), true
	}
	return c.owners
}

func (c *comparison) isApplier(e *owners.Entry) bool { return c.Rules.IsApplier(e.Manager) }

func (c *comparison) isTool(e *owners.Entry) bool { return c.Rules.IsTool(e.Manager) }

// isAnonymous is true of the entries under which the server files writes whose author it no longer knows.
func isAnonymous(e *owners.Entry) bool {
	return e.Manager == "before-first-apply" || e.Manager == "ancient-changes"
}

// isTracked reports whether the entries go back to Helm's own write. If not, that a field has no owner says nothing.
func (c *comparison) isTracked() bool { return slices.ContainsFunc(c.table(), c.isApplier) }

// isChosen leaves out applies, by which a manager comes to own even the values that it does not change.
func (c *comparison) isChosen(path field.Path) bool {
	entries, depth := c.table().Of(path, c.live)
	entries = slices.DeleteFunc(entries, func(e *owners.Entry) bool { return e.Operation == "Apply" })
	return depth == len(path) && c.isTracked() && c.byOwner(entries).cause != ""
}

// byOwner leaves the cause empty where no person or controller owns the field.
func (c *comparison) byOwner(entries []*owners.Entry) evidence {
	if i := slices.IndexFunc(entries, c.isTool); i >= 0 {
		return evidence{cause: report.CauseManual, owner: entries[i]}
	}
	if i := slices.IndexFunc(entries, func(e *owners.Entry) bool { return !c.isApplier(e) && !isAnonymous(e) }); i >= 0 {
		return evidence{cause: report.CauseController, owner: entries[i]}
	}
	if i := slices.IndexFunc(entries, c.isApplier); i >= 0 {
		return evidence{owner: entries[i]}
	}
	return evidence{}
}

// explain follows the table in docs/comparison.md, row by row.
func (c *comparison) explain(change diff.Change) evidence {
	ownerless := change.Type == report.TypeRemoved || change.Moved != nil
	var entries []*owners.Entry
	var depth int
	if !ownerless {
		entries, depth = c.table().Of(change.Path, c.live)
	}
	found := c.byOwner(entries)
	switch {
	case c.newer().explain(change):
		found.cause = report.CauseHelm
		found.unfinished = true
	case found.cause != "":
	case c.IsInProgress && c.IsUnfinished && c.older().explain(change):
		// With no revision deployed, the pending one is compared, and Helm has not come to this object yet.
		found.cause = report.CauseHelm
		found.unfinished = true
	case c.wasDroppedOnArrival(change):
		found.cause = report.CauseAdmission
	case ownerless || !c.isTracked():
		found.cause = report.CauseUnknown
	case c.older().explain(change):
		found.cause = report.CauseHelm
	case !c.older().complete || slices.ContainsFunc(entries, isAnonymous):
		found.cause = report.CauseUnknown
	case found.owner == nil && c.isNobodys(change), found.owner != nil && !c.mayHaveInherited(change, found.owner, depth):
		found.cause = report.CauseAdmission
	default:
		found.cause = report.CauseUnknown
	}
	return found
}

// mayHaveInherited reports whether Helm 3 can own a value that it did not send this time. It leaves behind what a revision
// added that is no longer stored, and by changing part of an atomic map or list it comes to own others' edits in it.
func (c *comparison) mayHaveInherited(change diff.Change, applier *owners.Entry, depth int) bool {
	switch {
	case applier.Operation == "Apply":
		return false
	case depth < len(change.Path):
		return c.older().declareOtherwise(change.Path[:depth].Declared(), c.declared)
	default:
		return c.IsPruned && change.Type == report.TypeAdded
	}
}

var replicasField = field.MustParse("spec.replicas")

// isNobodys reports whether it means something that an added field has no owner. A scale to zero leaves none, and a
// write at another API version names its fields otherwise.
func (c *comparison) isNobodys(change diff.Change) bool {
	return change.Type == report.TypeAdded && !replicasField.Match(change.Path) && !slices.ContainsFunc(c.table(), func(e *owners.Entry) bool {
		return e.APIVersion != c.source.Kind.GroupVersion().String() && e.Subresource == "" && !c.isApplier(e)
	})
}

// wasDroppedOnArrival reports whether a field that is not there never got past a webhook or a feature gate. Removing a
// field would have ended Helm's ownership of it, and raised the object's generation.
func (c *comparison) wasDroppedOnArrival(change diff.Change) bool {
	if change.Type != report.TypeRemoved {
		return false
	}
	stored, err := c.stored()
	if err != nil {
		return false
	}
	if (change.Path[0].Key == "spec" || change.Path[0].Key == "template") && c.isAsInstalled(stored) {
		return true
	}
	// A field that was emptied, or set to its zero, is still there and still owned. So is the key of an item that repeats.
	if change.Path.Last().IsItem || isPresent(change.Path, stored) {
		return false
	}
	entries, depth := c.table().Of(change.Path, c.live)
	return depth == len(change.Path) && slices.ContainsFunc(entries, c.isApplier)
}

// isAsInstalled reports whether Helm made this very object, and nobody has changed its spec since. A restore from a
// backup is at generation 1 too, but younger than its entries.
func (c *comparison) isAsInstalled(stored map[string]any) bool {
	created, err := time.Parse(time.RFC3339, field.Get[string](stored, "metadata", "creationTimestamp"))
	return err == nil && c.Entry.Revision == 1 && field.Get[int64](stored, "metadata", "generation") == 1 && c.isTracked() &&
		!slices.ContainsFunc(c.table(), func(e *owners.Entry) bool {
			return e.Subresource == "" && (!c.isApplier(e) || created.Sub(e.Time) > time.Second)
		})
}

func isPresent(path field.Path, in map[string]any) bool {
	_, present := path.Lookup(in)
	return present
}
