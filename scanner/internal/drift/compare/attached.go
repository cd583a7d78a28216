package compare

import (
	"slices"

	"github.com/driftscan/driftscan/internal/digest"
	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
)

const hookAnnotation = "helm.sh/hook"

// Undeclared is a live object that no release declares. It keeps what is the same for all the releases that the object acts
// on, and is not safe for concurrent use.
type Undeclared struct {
	resource      report.Resource
	live          object.Object
	managedFields object.ManagedFields
	digests       map[masking]string
}

// masking is all that decides how an undeclared object is masked.
type masking struct {
	mode     mask.Mode
	ownRules string
}

// NewUndeclared returns an object for [Comparer.Attached].
func NewUndeclared(resource report.Resource, live object.Object) *Undeclared {
	managedFields, _ := object.ParseManagedFields(live.ManagedFields)
	return &Undeclared{resource: resource, live: live, managedFields: managedFields, digests: map[masking]string{}}
}

// Attached returns the finding for an undeclared object that acts on target, an object of the release. reference is the
// path of the field in which it names or selects the target.
//
// There is no finding for an object that Helm made, nor for one that is reported as unlisted. One that has a controller
// or Helm's markers gets a finding only if its check is critical, or if it has a controller and a person wrote the reference.
func (r *Comparer) Attached(attached *Undeclared, target report.Resource, reference field.Path) Result {
	resource, live := attached.resource, attached.live
	c := r.newUndeclaredComparison(resource, live)
	c.cachedManagedFields, c.hasParsedManagedFields, c.cachedDigests = attached.managedFields, true, attached.digests

	// Whoever wrote the reference, or any other part of the spec, has had a hand in what the object does.
	found := c.attributeToOwners(slices.Concat(c.ownersOf(reference), c.ownersOf(field.Keys("spec"))))
	markedFor := live.Owner()
	isMarked := markedFor.Name != ""

	if !found.isByOthers() {
		// An object that only Helm wrote is a hook's, or another release's.
		isHook := live.Annotation(hookAnnotation) != "" && (found.owner != nil || r.release.Expects(resource, ""))
		if isHook || isMarked {
			return Result{}
		}
		found.cause = report.CauseUnknown
	}

	isUnlisted := markedFor == r.release.Owner() && !live.HasController()
	if isUnlisted {
		return Result{}
	}

	cand := c.classify(candidate{
		change:      diff.Change{Type: report.TypeAttached},
		attribution: func() attribution { return found },
		message:     report.AttachedMessage(resource, target, r.subject.Release),
		attachedTo:  &target,
		digest:      c.digestOfContent(c.hidingMode()),
	})
	isRedirectedByHand := live.HasController() && slices.ContainsFunc(c.ownersOf(reference), c.isTool)
	if (live.HasController() || isMarked) && !isRedirectedByHand && cand.check.Severity != report.Critical {
		return Result{}
	}
	c.candidates = append(c.candidates, cand)
	return c.finish()
}

// digestOfContent hashes the masked object without its metadata. A baseline or a rule that accepts the object then stops
// doing so when its content changes.
func (c *comparison) digestOfContent(mode mask.Mode) string {
	key := masking{mode: mode, ownRules: c.Rules.OwnMasking(&c.object)}
	if known := c.cachedDigests[key]; known != "" {
		return known
	}

	view := c.view().In(mode)
	content := map[string]any{}
	for key, value := range c.live {
		if key != "metadata" && key != "apiVersion" && key != "kind" {
			content[key], _ = view.Value(c.live, field.Keys(key), value)
		}
	}
	sum := digest.Of(nil, object.JSON(content))
	if c.cachedDigests != nil {
		c.cachedDigests[key] = sum
	}
	return sum
}
