package compare

import (
	"slices"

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
	// renderedTwice says that the value is that of an earlier copy of the object in the same manifest.
	renderedTwice bool
	// unowned says that the field was added, and that it means something that no manager owns it.
	unowned bool
	// witnesses names the mutating webhooks and policies that can be behind the cause admission.
	witnesses []string
}

func (e evidence) manager() string {
	if e.owner == nil {
		return ""
	}
	return e.owner.Manager
}

// isHelms reports whether the value was written under Helm's name, and admission does not explain it.
func (e evidence) isHelms() bool {
	return e.cause == report.CauseHelm || (e.cause == report.CauseUnknown && e.owner != nil)
}

// explain finds the cause of a change. It follows the table in docs/comparison.md, row by row.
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
	case c.earlierCopies().explain(change):
		found.cause = report.CauseHelm
		found.renderedTwice = true
	case c.IsInProgress && c.IsUnfinished && c.older().explain(change):
		// With no revision deployed, the pending one is compared, and Helm has not come to this object yet.
		found.cause = report.CauseHelm
		found.unfinished = true
	case c.wasDroppedOnArrival(change):
		found.cause = report.CauseAdmission
		found.witnesses, _ = c.witnesses()
	case ownerless || !c.isTracked():
		found.cause = report.CauseUnknown
	case c.older().explain(change):
		found.cause = report.CauseHelm
	case found.owner != nil && c.isOwnMetadata(found.owner, change):
		found.cause = report.CauseController
	case !c.older().complete || slices.ContainsFunc(entries, isAnonymous):
		found.cause = report.CauseUnknown
	case found.owner == nil:
		found = c.explainUnowned(change)
	default:
		found = c.explainApplied(change, found.owner, depth)
	}
	return found
}
