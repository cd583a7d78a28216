package compare

import (
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/helmpatch"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
)

// This file finds what a controller or admission wrote, and a fix would undo: a patch, a rollback, or the apply of a
// definition.

// automaticWriteIn returns who wrote what a patch for a candidate would undo, if that is a controller or admission.
//
// A value that a person added can have such a write inside, which would go with it. What admission put into a person's
// item of a list does not count: it came with that item.
func (c *comparison) automaticWriteIn(cand candidate) (found attribution, isFound bool) {
	if found = cand.attribution(); found.cause.IsAutomatic() || cand.change.Moved != nil {
		return found, found.cause.IsAutomatic()
	}

	// A required field can be removed only with the section around it.
	outer, undone := cand.change.Path, cand.change.Actual
	for cand.change.Type == report.TypeAdded && len(outer) > 1 && c.shape.At(outer.Parent()).Requires(outer.Last().Key) {
		outer = outer.Parent()
		undone, _ = outer.Lookup(c.live)
	}

	outer.Walk(undone, func(path field.Path, value any) {
		if isFound {
			return
		}
		owners := c.ownersOf(path)
		isInItem := slices.ContainsFunc(path[len(outer)-1:], func(step field.Step) bool { return step.IsItem })
		if len(owners) == 0 && !isInItem {
			found = c.attribute(diff.Change{Type: report.TypeAdded, Path: slices.Clone(path), Actual: value})
		} else {
			found = c.attributeToOwners(owners)
		}
		// Without a webhook or a policy to name, an unowned field is only the server's default for what the person wrote.
		isFound = found.cause == report.CauseController || len(found.admittedBy) > 0
	})
	return found, isFound
}

// formerWriterOf returns the controller or admission that may have written an addition in an atomic list. A person who edits
// one part of such a list comes to own all of it, so the owner does not tell.
//
// A controller at work on the object may have made it if it would be routine for that one. Operators and their webhooks fill
// the items of a custom resource as a matter of course. Anything else is in doubt only if the list has an edit that accounts
// for its owner. What is critical is nobody's default.
func (c *comparison) formerWriterOf(cand candidate) (found attribution, isFound bool) {
	path := cand.change.Path
	_, depth := c.ownership(path)
	if cand.change.Type != report.TypeAdded || depth == 0 || depth == len(path) || cand.isCritical() {
		return attribution{}, false
	}

	for _, e := range c.managedFields() {
		found = attribution{cause: report.CauseController, owner: e}
		if c.isController(e) && c.classify(candidate{change: cand.change, attribution: func() attribution { return found }}).isIgnoredByBuiltin {
			return found, true
		}
	}

	isFieldOfItem := !c.shape.IsBuiltin() && !path.Last().IsItem
	isEditOfList := func(other candidate) bool {
		return other.change.Type != report.TypeAdded && strings.HasPrefix(other.change.Path.Pointer(), path[:depth].Pointer()+"/")
	}
	if !isFieldOfItem && !slices.ContainsFunc(c.candidates, isEditOfList) {
		return attribution{}, false
	}

	if mutators, _ := c.mutators(); len(mutators) > 0 {
		return attribution{cause: report.CauseAdmission, admittedBy: mutators}, true
	}
	return attribution{cause: report.CauseController}, c.mayHaveMadeRoundTrip(path[:depth])
}

// asFinding returns a finding with nothing but the attribution, which can put the writer into words.
func (a attribution) asFinding() *report.Finding {
	return &report.Finding{Cause: a.cause, ChangedBy: a.author(), AdmittedBy: a.admittedBy}
}

// mustStand reports whether a rollback would undo a change that no fix may.
func (c *comparison) mustStand(cand candidate) bool {
	object, isServerSide := c.object.Resource, c.release.Entry.ServerSide
	isRestored := object.Origin == "" && (isServerSide || helmpatch.IsThreeWay(object.APIVersion, object.Kind))
	return isRestored && c.release.HasRecord() && c.isResetByApply(cand, isServerSide) &&
		(cand.isWanted() || c.holdsIgnored(cand)) && !c.release.Entry.Controller.Spares(cand.ignoredBy)
}

// isWanted reports whether a controller made a change, or a rule ignores or excuses it, as with an autoscaler's replicas.
// What admission wrote does not count, since it writes that again.
func (cand candidate) isWanted() bool {
	cause := cand.attribution().cause
	if cause == report.CauseAdmission {
		return false
	}
	return cause == report.CauseController || cand.isIgnored() || cand.rating().excusedBy != nil
}

// isResetByApply reports whether applying the declared object undoes a change. An addition outlasts that, unless it is in
// a declared list that is replaced as a whole. A server-side apply replaces an atomic map too.
func (c *comparison) isResetByApply(cand candidate, isServerSide bool) bool {
	change := cand.change
	if change.Type != report.TypeAdded {
		return !cand.isUnstored && (change.Type == report.TypeChanged || change.Type == report.TypeRemoved)
	}
	// Metadata has nothing atomic, and most objects have routine additions there.
	if change.Path[0].Key == "metadata" {
		return false
	}

	_, depth := c.managedFields().Of(change.Path, c.live)
	if depth == 0 || depth == len(change.Path) {
		return false
	}
	whole, _ := change.Path[:depth].Declared().Lookup(c.declared)
	return whole != nil && (isServerSide || change.Path[depth].IsItem)
}
