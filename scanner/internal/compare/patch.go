package compare

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/diff"
	"github.com/driftscan/driftscan/scanner/internal/immutable"
	"github.com/driftscan/driftscan/scanner/internal/present"
	"github.com/driftscan/driftscan/scanner/internal/revert"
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
	if len(drifted) == 0 {
		return nil
	}

	stored, err := c.liveAsStored()
	if err != nil {
		return err
	}
	restorable, blocked := c.separateBlocked(drifted)

	patch := report.Patch{Cluster: c.object.Cluster, Release: c.object.Release, Resource: c.object.Resource}
	patch.Resource.APIVersion = c.fetched.Kind.GroupVersion().String()
	for _, cand := range c.fold(blocked.candidates) {
		obstacle := blocked.obstacleOf(cand)
		patch.Unrestored = append(patch.Unrestored, report.Unrestored{
			Field:    c.identityOf(&cand).Field,
			Obstacle: obstacle,
			Reason:   obstacleReasons[obstacle],
		})
	}

	patch.Patch = revert.Patch(restorable, stored, func(path field.Path, value any) bool {
		_, isMasked := c.masker.Value(stored, path, value)
		return !isMasked
	})
	c.cachedAsStored = nil // revert.Patch has changed it

	c.result.Patches = append(c.result.Patches, patch)
	return nil
}

// shouldRevert reports whether a candidate is drift that a patch should undo.
func (c *comparison) shouldRevert(cand candidate) bool {
	if cand.isIgnored() || cand.isUnstored || cand.isSummary {
		return false
	}
	// A severity rule can raise what Helm is still at above info, and a patch would then work against Helm.
	return cand.severity() != report.Info && !c.isUnderWay(&cand)
}

// separateBlocked returns the changes that a patch can restore, and the candidates that it cannot.
func (c *comparison) separateBlocked(drifted []candidate) ([]diff.Change, *blockedChanges) {
	blocked := &blockedChanges{obstacles: map[string]report.Obstacle{}}
	hasTooMany := len(drifted) > maxPatchChanges
	bytesLeft := maxPatchBytes

	var unblocked []candidate
	for _, cand := range drifted {
		obstacle, size := c.obstacleTo(cand.change, hasTooMany)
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

	// An addition must stay if the field whose place it took cannot come back.
	var restorable []diff.Change
	for _, cand := range unblocked {
		i := slices.IndexFunc(blocked.candidates, func(other candidate) bool {
			return revert.TakesPlaceOf(cand.change, other.change)
		})
		if i >= 0 {
			blocked.add(cand, blocked.obstacleOf(blocked.candidates[i]))
		} else {
			restorable = append(restorable, cand.change)
		}
	}
	return restorable, blocked
}

// obstacleTo returns why a change cannot go into a patch. If it can, it returns "" and the size of the value to restore.
func (c *comparison) obstacleTo(change diff.Change, hasTooMany bool) (obstacle report.Obstacle, size int) {
	kind := schema.GroupKind{Group: c.object.Resource.Group(), Kind: c.object.Resource.Kind}
	if immutable.Restricts(kind, change.Path, c.live) {
		return report.ObstacleImmutable, 0
	}
	if hasTooMany || len(change.Moved) > maxPatchChanges {
		return report.ObstacleTooLarge, 0
	}

	// A patch has to name each map key on the way to the field. It does not name the keys of items.
	_, shownPointer, _ := present.Place(change, c.declared, c.live, &c.masker)
	if shownPointer != change.Path.Pointer() && shownPointer != change.Path.Declared().Pointer() {
		return report.ObstacleMasked, 0
	}

	// To undo an addition or a reordering takes no value.
	if change.Type == report.TypeAdded || change.Moved != nil {
		return "", 0
	}
	if _, isMasked := c.masker.Value(c.declared, change.Path.Declared(), change.Expected); isMasked {
		return report.ObstacleMasked, 0
	}
	return "", len(present.JSON(change.Expected))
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
