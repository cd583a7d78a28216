package compare

import (
	"fmt"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
)

// This file holds what differs where a declaration is not known in full, but only the fields that the deployer owns, or none.

// isKnownByOwnership reports whether only the fields that the deployer owns are known. What the diff calls added may then have replaced a
// declared value.
func (c *comparison) isKnownByOwnership() bool { return c.declaration.Known == declared.OwnedFields }

// mayBeDeclared reports whether a live field that the deployer does not own may have replaced a declared value. It has not if an apply
// came after all of its writers, and left it to them.
func (c *comparison) mayBeDeclared(change diff.Change) bool {
	if !c.isKnownByOwnership() {
		return false
	}
	// The deployer can own an empty map in which the others have written.
	isDeployers := func(e *object.FieldsEntry) bool { return slices.Contains(c.release.Writers, e.Manager) }
	owners := slices.DeleteFunc(slices.Clone(c.ownersOf(change.Path)), isDeployers)
	mayBeLater := func(e *object.FieldsEntry) bool {
		return e.WrittenAt().IsZero() || !e.WrittenAt().Before(c.declaration.AppliedAt)
	}
	return change.Type != report.TypeAdded || len(owners) == 0 || slices.ContainsFunc(owners, mayBeLater)
}

// isContested reports whether the deployer says that some declared value is gone, which the known fields cannot show.
func (c *comparison) isContested() bool {
	return c.isKnownByOwnership() && c.declaration.Verdict == declared.OutOfSync
}

// mayHaveReplacedDeclared reports whether a value that passes for a default was set by a person, in an object that is not in sync.
func (c *comparison) mayHaveReplacedDeclared(u diff.Undeclared) bool {
	if !c.isKnownByOwnership() || c.declaration.Verdict == declared.NoVerdict || u.DeclaredParent == nil || field.IsComposite(u.Value) {
		return false
	}
	entries, depth := c.ownership(u.Path)
	return depth == len(u.Path) && slices.ContainsFunc(entries, func(e *object.FieldsEntry) bool { return c.isTool(e) && !e.IsApply() })
}

// addVerdict takes the deployer's word that an object is out of sync, where no candidate says so already.
//
// An addition that was let pass is judged again as the overwrite that it may be. Unless some drift can then be an overwrite, the
// object gets a finding of its own. That is only info if something else may account for the verdict.
func (c *comparison) addVerdict() {
	verdict := c.declaration.Verdict
	if !c.isKnownByOwnership() || verdict == declared.NoVerdict {
		return
	}
	c.judgeAsOverwrites(func(cand candidate) bool {
		return cand.isIgnoredByBuiltin && cand.attribution().cause == report.CauseManual && !anyMetadata.Cover(cand.change.Path)
	})

	// People add labels and annotations far more often than they overwrite them.
	isLabel := func(cand candidate) bool { return cand.isDrift() && anyMetadata.Cover(cand.change.Path) }
	isOverwrite := func(cand candidate) bool { return cand.isDrift() && !isLabel(cand) && !c.isNewItem(cand.change) }
	if slices.ContainsFunc(c.candidates, isOverwrite) {
		return
	}

	mayBeExplained := slices.ContainsFunc(c.candidates, isLabel) || slices.ContainsFunc(c.candidates, c.accountsForVerdict)
	isByController := func(cand candidate) bool {
		found := cand.attribution()
		isOperators := c.isByOperator(found) && cand.change.Path[0].Key != "metadata"
		return !cand.isIgnored() && found.cause == report.CauseController && !isOperators && !bookkeeping.Cover(cand.change.Path)
	}
	if c.isContested() && !mayBeExplained && c.judgeAsOverwrites(isByController) {
		return
	}

	condition, rest := policy.Doubtful, ", as it can such an object that nobody has touched. That would hide a removed field."
	switch {
	case c.isContested() && (c.declaration.HasLostField || (!mayBeExplained && !c.isUntouched())):
		condition, rest = policy.OutOfSync, ", although its source has not changed since the sync. A declared field may have been removed or rewritten."
	case c.declaration.HasLostField:
		condition, rest = policy.OutOfSync, ", and it has had a write that was no sync's. A declared field may have been removed."
	case verdict == declared.Differs && c.release.IsInProgress:
		return
	case verdict == declared.Differs:
		rest = " with a source that may be newer than the last sync, which would hide a removed field."
	case mayBeExplained:
		rest = ". Another change to it may be why, and would hide a removed field."
	}
	message := fmt.Sprintf("Argo CD calls %s out of sync%s", c.object.Resource, rest)
	c.add(c.wholeObject(condition, message, attribution{cause: report.CauseUnknown}))
}

// isNewItem reports whether a change adds items to a list whose items have their own owners. Such a change overwrites nothing,
// since the deployer would still own the key of an item that it declares.
func (c *comparison) isNewItem(change diff.Change) bool {
	path := change.Path
	if items, _ := change.Actual.([]any); len(items) > 0 {
		path = path.With(field.Step{IsItem: true})
	}
	if change.Type != report.TypeAdded || !path.Last().IsItem {
		return false
	}
	_, depth := c.ownership(path)
	return depth == len(path)
}

var (
	anyMetadata = field.MustParse("**.metadata")
	// bookkeeping matches the lists in which an item is only ever added, and replaces none.
	bookkeeping = field.MustParse("metadata.{finalizers,ownerReferences}")
)

func (cand candidate) isDrift() bool { return !cand.isIgnored() && cand.severity() != report.Info }

// judgeAsOverwrites classifies some of the additions again, as changes of a declared value that is not known. It reports whether
// that has made drift of any.
func (c *comparison) judgeAsOverwrites(picks func(candidate) bool) (hasFoundDrift bool) {
	for i, cand := range c.candidates {
		if cand.change.Type == report.TypeAdded && picks(cand) {
			c.candidates[i] = c.asOverwrite(cand)
			hasFoundDrift = hasFoundDrift || (!cand.isDrift() && c.candidates[i].isDrift())
		}
	}
	return hasFoundDrift
}

// asOverwrite returns an addition with the rating that it would have as a change. It stays an addition, and so keeps its id.
func (c *comparison) asOverwrite(cand candidate) candidate {
	change := cand.change
	change.Type = report.TypeChanged
	overwrite := c.classify(candidate{change: change, attribution: cand.attribution})
	overwrite.change = cand.change
	return overwrite
}

// accountsForVerdict reports whether a candidate that is no drift can be why the deployer calls the object out of sync. That is so
// for what the user accepts, for a value that a controller may overwrite, and for a list that its operator has saved again.
func (c *comparison) accountsForVerdict(cand candidate) bool {
	if c.isNewItem(cand.change) {
		return false
	}
	if cand.isIgnored() && !cand.isIgnoredByBuiltin {
		return !slices.ContainsFunc(c.release.Exemptions, func(e declared.Exemption) bool { return e.Waiver == *cand.ignoredBy })
	}
	if cand.change.Type != report.TypeAdded || anyMetadata.Cover(cand.change.Path) {
		return false
	}

	found := cand.attribution()
	if _, isList := cand.change.Actual.([]any); isList && found.cause == report.CauseController {
		return true
	}
	return found.cause != report.CauseAdmission && !c.asOverwrite(cand).isDrift()
}

// isUntouched reports whether the object's generation shows no write to its spec but the deployer's. The diff of a deployer knows
// the defaults of built-in kinds best, so for any other kind each deploy may account for one generation.
func (c *comparison) isUntouched() bool {
	stored, _ := c.liveAsStored() // it has been decoded before
	deploys := int64(1)
	if !c.shape.IsBuiltin() || c.object.Resource.Kind == "CustomResourceDefinition" {
		deploys = int64(c.release.Entry.Revision)
	}
	generation := field.Get[int64](stored, "metadata", "generation")
	return generation > 0 && generation <= deploys
}

// wholeObject returns the candidate for a change to an object at no known field. Its check is that of the condition, whatever the kind.
func (c *comparison) wholeObject(condition policy.Condition, message string, found attribution) candidate {
	cand := candidate{
		change:      diff.Change{Type: report.TypeChanged},
		conditions:  []policy.Condition{condition},
		attribution: func() attribution { return found },
		message:     message,
	}
	subject := c.subject(&cand)
	subject.Object = &policy.Object{Cluster: c.object.Cluster, Release: c.object.Release, Chart: c.object.Chart}
	cand.check = c.Rules.Check(subject)
	return cand
}

// attributeToWriters finds who has made an object that the deployer has no part in.
func (c *comparison) attributeToWriters() attribution {
	writers := slices.DeleteFunc(slices.Clone(c.managedFields()), func(e *object.FieldsEntry) bool { return e.Subresource != "" })
	found := c.attributeToOwners(writers)
	if !found.isByOthers() {
		found.cause = report.CauseUnknown
	}
	return found
}

// takenOver returns the one finding for an object of which the deployer owns no field. Any of them may have been changed, so it has
// the worst check that one of them would get.
func (c *comparison) takenOver() Result {
	message := fmt.Sprintf("Argo CD owns no field of %s, so someone has replaced it, and what release %s declares for it is not known.",
		c.object.Resource, c.object.Release.Name)
	cand := c.wholeObject(policy.TakenOver, message, c.attributeToWriters())
	changes, _ := c.findChanges()
	cand.digest = c.digestOfContent(c.hidingMode())
	for _, change := range changes {
		part := candidate{change: change, attribution: cand.attribution}
		if check := c.Rules.Check(c.subject(&part)); check.Severity.Rank() > cand.check.Severity.Rank() {
			cand.check = check
		}
	}
	c.add(cand)
	return c.finish()
}

// LeftOver returns the finding for a live object that the release once declared, and that its deployer has not removed.
func (r *Comparer) LeftOver(resource report.Resource, declaration declared.Object, live object.Object) Result {
	c := r.newUndeclaredComparison(resource, live)
	cand := candidate{
		change:      diff.Change{Type: report.TypeUnlisted},
		attribution: func() attribution { return attribution{cause: report.CauseUnknown} },
		message:     fmt.Sprintf("Release %s no longer declares %s, and Argo CD has not pruned it.", r.subject.Release.Name, resource),
	}
	switch {
	case declaration.Presence == declared.Kept:
		cand.conditions = []policy.Condition{policy.Kept}
	case declaration.Known == declared.OnlyName:
		// Argo CD never wrote it. Someone else has given it the marks, and it can hold anything.
		cand.attribution = c.attributeToWriters
		cand.check = c.criticalCheckFor(live.Fields)
		cand.conditions = []policy.Condition{policy.Copy}
		cand.message = fmt.Sprintf("%s is marked as part of %s, but not declared.", resource, r.subject.Release.Name)
	}
	c.add(cand)
	return c.finish()
}
