package compare

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
)

// Related names the declared objects that an unlisted one has to do with. Either can be nil.
type Related struct {
	// Namesake is one of the same release that it is named after.
	Namesake *report.Resource
	// Target is one of any release that it acts on, as an attached object does.
	Target *report.Resource
}

// Unlisted returns the finding for an object that carries the release's markers and is not in its manifest.
//
// live holds only the object's metadata.
func (r *Comparer) Unlisted(resource report.Resource, live object.Object, related Related) Result {
	c := r.newUndeclaredComparison(resource, live)
	cand := candidate{
		change:      diff.Change{Type: report.TypeUnlisted},
		attribution: c.attributeUnlisted,
		message:     fmt.Sprintf("%s is marked as part of %s, but not declared.", resource, r.subject.Release.Name),
	}

	switch {
	case !r.hasRecord:
		cand.message = fmt.Sprintf("%s is marked as part of release %s, which is not installed.", resource, r.subject.Release.Name)

	case isSecretOrConfigMap(resource):
		cand.conditions = []policy.Condition{policy.Copy}

	case r.lookups.Content != nil && c.attributeToOwners(c.markerOwners()).isByOthers():
		// What Helm left behind was once part of the release. What others have marked never was, and can hold anything.
		content := r.lookups.Content(resource).Fields
		cand.check = c.criticalCheckFor(content)
		if content != nil && related.Namesake != nil && r.isHarmlessCopy(c, content, *related.Namesake) {
			cand.conditions = []policy.Condition{policy.Copy}
		}
	}

	// An object that was copied from one of Helm's has its markers too. They must not make it less severe.
	if related.Target != nil && c.attributeToOwners(c.markerOwners()).isByOthers() && !c.hasApplierEntry() {
		cand.check = c.worseOfCheckAsAttached(cand)
		cand.message += fmt.Sprintf(" It acts on %s.", related.Target)
	}

	c.add(cand)
	return c.finish()
}

// markerOwners returns the entries of whoever put Helm's markers on the object.
func (c *comparison) markerOwners() []*object.FieldsEntry {
	return c.ownersOf(field.Keys("metadata", "annotations", object.ReleaseNameAnnotation))
}

// isOnlyMarkedAsHelms reports whether a person put the markers on the object, and Helm has never written to it.
func (c *comparison) isOnlyMarkedAsHelms() bool {
	return slices.ContainsFunc(c.markerOwners(), c.isTool) && !c.hasApplierEntry()
}

// worseOfCheckAsAttached returns the check of an unlisted object, or the one that it would get as an attached object if
// that is more severe.
func (c *comparison) worseOfCheckAsAttached(unlisted candidate) *policy.Rule {
	own := cmp.Or(unlisted.check, c.Rules.Check(c.subject(&unlisted)))

	attached := candidate{change: diff.Change{Type: report.TypeAttached}, attribution: unlisted.attribution}
	if check := c.Rules.Check(c.subject(&attached)); check.Severity.Rank() > own.Severity.Rank() {
		return check
	}
	return own
}

// attributeUnlisted finds the cause of an unlisted object, from who marked it and from the revisions that declare it.
func (c *comparison) attributeUnlisted() attribution {
	entries := c.markerOwners()
	byOwners := c.attributeToOwners(entries)

	switch {
	case byOwners.isByOthers():
		return byOwners
	case c.newer().someDeclareIt, c.release.IsUnfinished && c.older().someDeclareIt:
		// An operation that did not finish has created it already, or has not deleted it yet.
		return attribution{cause: report.CauseHelm, owner: byOwners.owner, isUnfinished: true}
	case slices.ContainsFunc(entries, c.isApplier):
		return attribution{cause: report.CauseHelm, owner: byOwners.owner}
	default:
		return attribution{cause: report.CauseUnknown}
	}
}

// criticalCheckFor returns the critical check that would match if all of an object's fields had been added, or nil.
func (c *comparison) criticalCheckFor(fields map[string]any) *policy.Rule {
	added := candidate{
		change:      diff.Change{Type: report.TypeAdded, Actual: fields},
		attribution: c.attributeUnlisted,
	}
	if check := c.Rules.Check(c.subject(&added)); check.Severity == report.Critical {
		return check
	}
	return nil
}

// isHarmlessCopy reports whether the content of an unlisted object differs from its live namesake only in ways whose
// checks are below high. If the namesake is of another kind, all of the content differs. It changes content.
func (r *Comparer) isHarmlessCopy(unlisted *comparison, content map[string]any, namesake report.Resource) bool {
	resource := unlisted.object.Resource
	original := map[string]any{}
	if namesake.Kind == resource.Kind {
		original = r.lookups.Content(namesake).Fields
	}

	c := r.newComparison(resource, schema.FromAPIVersionAndKind(resource.APIVersion, resource.Kind))
	c.live = content
	for _, fields := range []map[string]any{original, content} {
		delete(fields, "metadata")
		c.shape.Normalize(fields)
	}

	for _, change := range c.diffFrom(original) {
		cand := candidate{change: change, attribution: unlisted.attributeUnlisted}
		if r.Rules.Check(c.subject(&cand)).Severity.Rank() >= report.High.Rank() {
			return false
		}
	}
	return true
}
