package compare

import (
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/diff"
	"github.com/driftscan/driftscan/scanner/internal/object"
	"github.com/driftscan/driftscan/scanner/internal/present"
	"github.com/driftscan/driftscan/scanner/internal/revert"
)

// Bounds on one object's patch, which keep the report small.
const (
	maxPatchBytes   = 256 << 10
	maxPatchChanges = 500
)

var reasons = map[report.Obstacle]string{
	report.ObstacleMasked:    "the declared value is masked",
	report.ObstacleTooLarge:  "the change is too large for a patch",
	report.ObstacleImmutable: "the server does not let it change back; put it in the chart, or create the object anew",
}

// stored returns the live object as the server holds it, not normalised.
func (c *comparison) stored() (map[string]any, error) {
	if c.raw == nil {
		decoded, err := object.Decode(c.source.JSON)
		if err != nil {
			return nil, err
		}
		c.raw = decoded.Fields
	}
	return c.raw, nil
}

func (c *comparison) patch() error {
	var drifted []verdict
	for _, v := range c.verdicts {
		if v.waiver == nil && !v.unstored && !v.isSummary && v.severity() != report.Info && !c.isUnderWay(&v) {
			drifted = append(drifted, v)
		}
	}
	if len(drifted) == 0 {
		return nil
	}
	live, err := c.stored()
	if err != nil {
		return err
	}
	patch := report.Patch{Cluster: c.object.Cluster, Release: c.object.Release, Resource: c.object.Resource}
	patch.Resource.APIVersion = c.source.Kind.GroupVersion().String()
	var restorable, left []verdict
	obstacles, budget := map[string]report.Obstacle{}, maxPatchBytes
	leave := func(v verdict, obstacle report.Obstacle) {
		left = append(left, v)
		// A finding that stands for many takes the obstacle of one of them, an immutable one if there is any.
		for depth := range v.change.Path {
			if at := v.change.Path[:depth+1].Pointer(); obstacles[at] != report.ObstacleImmutable {
				obstacles[at] = obstacle
			}
		}
	}
	for _, v := range drifted {
		if obstacle := c.obstacle(v.change, len(drifted), &budget); obstacle == "" {
			restorable = append(restorable, v)
		} else {
			leave(v, obstacle)
		}
	}
	restorable = slices.DeleteFunc(restorable, func(v verdict) bool {
		i := slices.IndexFunc(left, func(other verdict) bool { return revert.TakesPlaceOf(v.change, other.change) })
		if i >= 0 {
			leave(v, obstacles[left[i].change.Path.Pointer()])
		}
		return i >= 0
	})
	for _, v := range c.fold(left) {
		obstacle := obstacles[v.change.Path.Pointer()]
		patch.Unrestored = append(patch.Unrestored, report.Unrestored{
			Field: c.identify(&v).Field, Obstacle: obstacle, Reason: reasons[obstacle],
		})
	}
	changes := make([]diff.Change, len(restorable))
	for i, v := range restorable {
		changes[i] = v.change
	}
	patch.Patch = revert.Patch(changes, live, func(path field.Path, value any) bool {
		_, hidden := c.masker.Value(live, path, value)
		return !hidden
	})
	c.raw = nil // revert.Patch changed it
	c.result.Patches = append(c.result.Patches, patch)
	return nil
}

// obstacle says why a change cannot go into a patch, or takes its size from the budget.
func (c *comparison) obstacle(change diff.Change, changes int, budget *int) report.Obstacle {
	if revert.IsImmutable(c.object.Resource, change.Path, c.live) {
		return report.ObstacleImmutable
	}
	if changes > maxPatchChanges || len(change.Moved) > maxPatchChanges {
		return report.ObstacleTooLarge
	}
	// A patch has to spell out the keys on its way, though not those of items.
	if _, pointer, _ := present.Place(change, c.declared, c.live, &c.masker); pointer != change.Path.Pointer() && pointer != change.Path.Declared().Pointer() {
		return report.ObstacleMasked
	}
	if change.Type == report.TypeAdded || change.Moved != nil {
		return ""
	}
	if _, hidden := c.masker.Value(c.declared, change.Path.Declared(), change.Expected); hidden {
		return report.ObstacleMasked
	}
	size := len(present.JSON(change.Expected))
	if size > *budget {
		return report.ObstacleTooLarge
	}
	*budget -= size
	return ""
}
