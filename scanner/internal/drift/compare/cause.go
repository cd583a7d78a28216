package compare

import (
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
)

// attribution says who or what made a change. It never decides whether there is a change: any client can write under
// any name.
type attribution struct {
	cause report.Cause
	// owner is the entry of managedFields that the finding names in changedBy. It can be nil.
	owner *object.FieldsEntry
	// deployer takes the owner's place for a change to a release, which has no managedFields. It can be nil.
	deployer *report.Author
	// admittedBy names the mutating webhooks and policies that can be behind the cause admission.
	admittedBy []string

	// isUnfinished says that the cause is an operation of Helm's that failed or has not ended.
	isUnfinished bool
	// isEarlierCopy says that the value is that of an earlier copy of the object in the same manifest.
	isEarlierCopy bool
	// isUnowned says that the field was added, and has no owner although a client's write would have left one.
	isUnowned bool
}

// causedByHelm is the attribution of a candidate whose cause needs no looking into.
func causedByHelm() attribution { return attribution{cause: report.CauseHelm} }

// author returns who the finding names in changedBy, or nil.
func (a attribution) author() *report.Author {
	if a.owner == nil {
		return a.deployer
	}
	return &report.Author{Manager: a.owner.Manager, Time: a.owner.WrittenAt().UTC()}
}

// manager returns the name of the author, or "".
func (a attribution) manager() string { return ptr.Deref(a.author(), report.Author{}).Manager }

// writtenAt returns the time of the author's last write, or zero.
func (a attribution) writtenAt() time.Time { return ptr.Deref(a.author(), report.Author{}).Time }

// isByOthers reports whether a person or a controller made the change.
func (a attribution) isByOthers() bool {
	return a.cause == report.CauseManual || a.cause == report.CauseController
}

// isWrittenByHelm reports whether the value was written under Helm's name, and is not put down to admission. An owner
// whose change has an unknown cause is always an applier.
func (a attribution) isWrittenByHelm() bool {
	return a.cause == report.CauseHelm || (a.cause == report.CauseUnknown && a.owner != nil)
}

// attribute finds the cause of a change to a field. The first case that fits decides, and a case makes its look-ups only
// if it is reached. docs/reference/comparison.md sums them up for users, under "Who made the change".
func (c *comparison) attribute(change diff.Change) attribution {
	// managedFields record neither who removed a field nor who reordered a list.
	canHaveOwner := change.Type != report.TypeRemoved && change.Moved == nil
	var entries []*object.FieldsEntry
	var ownedDepth int
	if canHaveOwner {
		entries, ownedDepth = c.ownership(change.Path)
	}
	byOwners := c.attributeToOwners(entries)
	owner := byOwners.owner

	switch {
	// A failed or pending revision wrote the value.
	case c.newer().anyMatchesLive(change):
		return attribution{cause: report.CauseHelm, owner: owner, isUnfinished: true}

	// A person who edits one item of an atomic list comes to own all of it, with the empty structs that an operator left.
	case byOwners.cause == report.CauseManual && ownedDepth < len(change.Path) && c.isEmptyStructOfOperator(change):
		mutators, _ := c.mutators()
		if len(mutators) == 0 {
			return attribution{cause: report.CauseController}
		}
		return attribution{cause: report.CauseAdmission, admittedBy: mutators}

	// A person's tool or a controller owns the field. In the cases below, the owner is an applier or nil.
	case byOwners.isByOthers():
		return byOwners

	case c.earlierCopies().anyMatchesLive(change):
		return attribution{cause: report.CauseHelm, owner: owner, isEarlierCopy: true}

	// With no revision deployed, the pending one is compared, and Helm has not come to this object yet.
	case c.release.IsInProgress && c.release.IsUnfinished && c.older().anyMatchesLive(change):
		return attribution{cause: report.CauseHelm, owner: owner, isUnfinished: true}

	case c.wasRemovedByAdmission(change):
		mutators, _ := c.mutators()
		return attribution{cause: report.CauseAdmission, owner: owner, admittedBy: mutators}

	case !canHaveOwner || !c.hasApplierEntry():
		return attribution{cause: report.CauseUnknown, owner: owner}

	// An upgrade left an older revision's value behind.
	case c.older().anyMatchesLive(change):
		return attribution{cause: report.CauseHelm, owner: owner}

	case owner != nil && c.isAddedAsController(owner, change):
		return attribution{cause: report.CauseController, owner: owner}

	// Only admission is left, and that cannot be concluded while some of the evidence is lost.
	case !c.older().isComplete || slices.ContainsFunc(entries, (*object.FieldsEntry).IsAnonymous):
		return attribution{cause: report.CauseUnknown, owner: owner}

	case owner == nil:
		return c.attributeUnowned(change)

	default:
		return c.attributeApplierOwned(change, owner, ownedDepth)
	}
}
