package compare

import (
	"fmt"
	"slices"

	"github.com/driftscan/driftscan/internal/digest"
	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
)

const hookAnnotation = "helm.sh/hook"

// Attached returns the finding for an undeclared object that acts on target, an object of the release. reference is the
// path of the field in which it names or selects the target.
//
// There is no finding for an object that Helm made, nor for one that is reported as unlisted. One that has a controller
// or Helm's markers gets a finding only if its check is critical, or if it has a controller and a person wrote the reference.
func (r *Comparer) Attached(resource report.Resource, live object.Object, target report.Resource, reference field.Path) Result {
	c := r.newUndeclaredComparison(resource, live)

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
		message:     fmt.Sprintf("%s acts on %s of release %s, and no release declares it.", resource, target, r.subject.Release.Name),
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
	view := c.view().In(mode)
	content := map[string]any{}
	for key, value := range c.live {
		if key != "metadata" && key != "apiVersion" && key != "kind" {
			content[key], _ = view.Value(c.live, field.Keys(key), value)
		}
	}
	return digest.Of(nil, object.JSON(content))
}
