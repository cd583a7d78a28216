package compare

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/placeholder"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
)

// Bounds on one object's patch, which keep the report small.
const (
	maxPatchBytes   = 256 << 10
	maxPatchChanges = 500
)

var obstacleReasons = map[report.Obstacle]string{
	report.ObstacleMasked:    "the declared value is masked",
	report.ObstacleTooLarge:  "the change is too large for a patch",
	report.ObstacleImmutable: "the server does not let it change back; put it in the chart, or create the object anew",
	report.ObstacleUnknown:   "what the release declares there is not known; a sync restores a value that was overwritten",
	report.ObstacleIgnored:   "restoring the list would reset an item that is ignored",
	report.ObstacleAutomatic: "it goes with a field that a controller or admission wrote",
}

// reasonFor says why a patch leaves out a candidate, whose field is at.
func (c *comparison) reasonFor(cand candidate, obstacle report.Obstacle, at string) string {
	if obstacle == report.ObstacleAutomatic {
		for _, member := range cand.members() {
			switch writer, isFound := c.automaticWriteIn(member); {
			case isFound && cand.attribution().cause.IsAutomatic():
				return writer.asFinding().WhereConfigured()
			case isFound:
				return "undoing it also removes a value written by " + writer.asFinding().Writer() + "; do that by hand, if the value can go"
			}
			if writer, isInDoubt := c.formerWriterOf(member); isInDoubt {
				return "it may have been written by " + writer.asFinding().Writer() +
					", since whoever edits this list comes to own all of it; remove it by hand, if it is a person's"
			}
		}
	}
	if obstacle == report.ObstacleMasked && placeholder.In(at) {
		return "its key is masked; --show-secrets shows it, and gives the patch"
	}
	return obstacleReasons[obstacle]
}

// addPatch puts into the result the patch that reverts the object's drift, with a list of what it cannot restore. An
// object without drift gets no patch.
func (c *comparison) addPatch() error {
	var drifted []candidate
	for _, cand := range c.candidates {
		if c.shouldRevert(cand) {
			drifted = append(drifted, cand)
		}
	}
	unapplied := c.unappliedVersion()
	if len(drifted) == 0 && unapplied == nil {
		return nil
	}

	stored, err := c.liveAsStored()
	if err != nil {
		return err
	}
	restorable, blocked := c.separateBlocked(drifted)

	patch := report.Patch{Cluster: c.object.Cluster, Release: c.object.Release, Resource: c.object.Resource, Unrestored: unapplied}
	patch.Resource.APIVersion = c.fetched.Kind.GroupVersion().String()
	for _, cand := range c.fold(blocked.candidates) {
		obstacle := blocked.obstacleOf(cand)
		at := c.identityOf(&cand).Field
		patch.Unrestored = append(patch.Unrestored, report.Unrestored{
			Field:    at,
			Obstacle: obstacle,
			Reason:   c.reasonFor(cand, obstacle, at),
		})
	}

	patch.InDeclaredList = c.release.Entry.Controller != nil && slices.ContainsFunc(drifted, func(cand candidate) bool {
		return cand.change.Type == report.TypeAdded && c.isResetByApply(cand, c.release.Entry.ServerSide)
	})
	patch.Patch = c.revert(restorable, stored)
	patch.Parts = c.parts(restorable, stored)

	c.result.Patches = append(c.result.Patches, patch)
	return nil
}

// revert returns the operations that undo some candidates in the object as it is stored.
func (c *comparison) revert(candidates []candidate, stored map[string]any) []report.Operation {
	var changes []diff.Change
	for _, cand := range candidates {
		changes = append(changes, cand.change)
	}
	return revertingPatch(changes, stored, func(path field.Path, value any) bool {
		_, isMasked := c.view().Value(stored, path, value)
		return !isMasked
	})
}

// parts returns a patch for each finding among the candidates, or nil if there is only one.
func (c *comparison) parts(restorable []candidate, stored map[string]any) []report.PatchPart {
	var groups [][]candidate
	for _, finding := range c.fold(restorable) {
		isBoundTo := func(other candidate) bool { return areAlternatives(finding, other) }
		if i := slices.IndexFunc(groups, func(group []candidate) bool { return slices.ContainsFunc(group, isBoundTo) }); i >= 0 {
			groups[i] = append(groups[i], finding)
		} else {
			groups = append(groups, []candidate{finding})
		}
	}
	if len(groups) < 2 {
		return nil
	}

	parts := make([]report.PatchPart, len(groups))
	for i, group := range groups {
		var members []candidate
		for _, finding := range group {
			parts[i].Fields = append(parts[i].Fields, c.identityOf(&finding).Field)
			members = append(members, finding.members()...)
		}
		parts[i].Patch = c.revert(members, stored)
	}
	return parts
}

// shouldRevert reports whether a candidate is drift that a patch should undo.
func (c *comparison) shouldRevert(cand candidate) bool {
	if cand.isIgnored() || cand.isAlreadyLive || cand.isUnstored || cand.isSummary || len(cand.change.Path) == 0 {
		return false
	}
	// A severity rule can raise what Helm is still at above info, and a patch would then work against Helm.
	return cand.severity() != report.Info && !c.isUnderWay(&cand)
}

// separateBlocked returns the candidates that a patch can restore, and those that it cannot.
func (c *comparison) separateBlocked(drifted []candidate) ([]candidate, *blockedChanges) {
	blocked := &blockedChanges{obstacles: map[string]report.Obstacle{}}
	hasTooMany := len(drifted) > maxPatchChanges
	bytesLeft := maxPatchBytes

	var unblocked []candidate
	for _, cand := range drifted {
		obstacle, size := c.obstacleTo(cand, hasTooMany)
		switch {
		case obstacle != "":
			blocked.add(cand, obstacle)
		case size > bytesLeft:
			blocked.add(cand, report.ObstacleTooLarge)
		default:
			bytesLeft -= size
			unblocked = append(unblocked, cand)
		}
	}

	// Where one field took the place of another, both come back or neither does.
	var restorable []candidate
	for _, cand := range unblocked {
		i := slices.IndexFunc(blocked.candidates, func(other candidate) bool { return areAlternatives(cand, other) })
		if i >= 0 {
			blocked.add(cand, blocked.obstacleOf(blocked.candidates[i]))
		} else {
			restorable = append(restorable, cand)
		}
	}
	return restorable, blocked
}

func areAlternatives(a, b candidate) bool {
	return takesPlaceOf(a.change, b.change) || takesPlaceOf(b.change, a.change)
}

// obstacleTo returns why a candidate cannot go into a patch. If it can, it returns "" and the size of the value to restore.
func (c *comparison) obstacleTo(cand candidate, hasTooMany bool) (obstacle report.Obstacle, size int) {
	change := cand.change
	kind := schema.GroupKind{Group: c.object.Resource.Group(), Kind: c.object.Resource.Kind}
	if shape.IsRestricted(kind, change.Path, c.live) {
		return report.ObstacleImmutable, 0
	}
	if _, isAutomatic := c.automaticWriteIn(cand); isAutomatic {
		return report.ObstacleAutomatic, 0
	}
	if _, isInDoubt := c.formerWriterOf(cand); isInDoubt {
		return report.ObstacleAutomatic, 0
	}
	if c.holdsIgnored(cand) {
		return report.ObstacleIgnored, 0
	}
	if c.mayBeDeclared(change) {
		return report.ObstacleUnknown, 0
	}
	if hasTooMany || len(change.Moved) > maxPatchChanges {
		return report.ObstacleTooLarge, 0
	}

	// A patch has to name each map key on the way to the field. It does not name the keys of items.
	_, shownPointer, _ := mask.ShowPlace(change, c.declared, c.live, c.view())
	if shownPointer != change.Path.Pointer() && shownPointer != change.Path.Declared().Pointer() {
		return report.ObstacleMasked, 0
	}

	// To undo an addition or a reordering takes no value.
	if change.Type == report.TypeAdded || change.Moved != nil {
		return "", 0
	}
	if _, isMasked := c.view().Value(c.declared, change.Path.Declared(), change.Expected); isMasked {
		return report.ObstacleMasked, 0
	}
	return "", len(object.JSON(change.Expected))
}

// blockedChanges holds the candidates that a patch cannot restore.
type blockedChanges struct {
	candidates []candidate
	// obstacles is keyed by JSON Pointer. It also has the fields around each candidate, since fold may put one of those in
	// its place. Such a field gets the obstacle of one candidate inside it: an immutable one, if there is any.
	obstacles map[string]report.Obstacle
}

func (b *blockedChanges) add(cand candidate, obstacle report.Obstacle) {
	b.candidates = append(b.candidates, cand)
	for depth := range cand.change.Path {
		pointer := cand.change.Path[:depth+1].Pointer()
		if b.obstacles[pointer] != report.ObstacleImmutable {
			b.obstacles[pointer] = obstacle
		}
	}
}

func (b *blockedChanges) obstacleOf(cand candidate) report.Obstacle {
	return b.obstacles[cand.change.Path.Pointer()]
}
