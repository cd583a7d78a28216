package plan

import (
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/preview/internal/server"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// This file says what an upgrade does to each drift in a field of one object: whether it is kept, overwritten or in
// conflict. It merges nothing itself, and is given the object as it will be.

// objectVersions holds four normalised versions of one object.
type objectVersions struct {
	// Old is the object in the manifest against which the drift was found.
	Old map[string]any
	// Next is the object in the new chart.
	Next map[string]any
	// Live is the object in the cluster now.
	Live map[string]any
	// After is the object in the cluster once Helm has written it.
	After map[string]any
}

// fatePredictor predicts the drift of one object from the differences between its [objectVersions].
type fatePredictor struct {
	// The paths of these three can be followed through the old manifest.
	oldToLive  []diff.Change
	oldToNext  []diff.Change
	oldToAfter []diff.Change

	// The paths of these two lead through the live object.
	nextToLive  []diff.Change
	afterToLive []diff.Change

	conflicts []server.Conflict
}

// newFatePredictor returns the predictor for an object. The conflicts are those of server-side apply that are not forced. compare
// must not report the server's defaults in its second argument as changes.
func newFatePredictor(versions objectVersions, conflicts []server.Conflict, compare func(from, to map[string]any) []diff.Change) fatePredictor {
	return fatePredictor{
		oldToLive:   compare(versions.Old, versions.Live),
		oldToNext:   compare(versions.Old, versions.Next),
		oldToAfter:  compare(versions.Old, versions.After),
		nextToLive:  compare(versions.Next, versions.Live),
		afterToLive: compare(versions.After, versions.Live),
		conflicts:   conflicts,
	}
}

// Drift returns a finding with what the upgrade does to it.
func (p fatePredictor) Drift(finding report.Finding) result.Drift {
	var isKept, isDeclared bool
	if finding.Type == report.TypeRemoved {
		// A removed field has no place in the live object, so the finding's path leads through the old manifest.
		isKept = findRemoval(p.oldToAfter, finding) != nil
		isDeclared = findRemoval(p.oldToNext, finding) != nil
	} else {
		isKept = !anyAffects(p.afterToLive, finding)
		isDeclared = !anyAffects(p.nextToLive, finding)
	}

	// A webhook that changed Helm's last write will change the next one too.
	isRepeatedByWebhook := finding.Cause == report.CauseAdmission && finding.Type != report.TypeAdded

	switch {
	case !isKept && p.isInConflict(finding):
		return result.Drift{Fate: result.Conflict, Finding: finding}
	case isKept || isRepeatedByWebhook:
		return result.Drift{Fate: result.Kept, Declared: isDeclared, Finding: finding}
	default:
		return result.Drift{Fate: result.Overwritten, Finding: finding}
	}
}

// isInConflict reports whether a conflict is at the finding's field, inside it or around it.
func (p fatePredictor) isInConflict(finding report.Finding) bool {
	pointer := finding.Path
	if finding.Type == report.TypeRemoved {
		if removal := findRemoval(p.oldToLive, finding); removal != nil {
			pointer = livePointer(*removal)
		}
	}

	return slices.ContainsFunc(p.conflicts, func(conflict server.Conflict) bool {
		return field.PointersOverlap(conflict.Path.Pointer(), pointer)
	})
}

// findRemoval returns the change that takes the finding's field from the old manifest, or nil if there is none.
func findRemoval(changes []diff.Change, finding report.Finding) *diff.Change {
	for i, change := range changes {
		if change.Type == report.TypeRemoved && field.PointerContains(change.Path.Declared().Pointer(), finding.Path) {
			return &changes[i]
		}
	}
	return nil
}

// anyAffects reports whether a version differs from the live object in the field that a finding calls added or changed.
// The changes lead from that version to the live object.
func anyAffects(changes []diff.Change, finding report.Finding) bool {
	return slices.ContainsFunc(changes, func(change diff.Change) bool {
		pointer := livePointer(change)
		switch {
		case change.Moved != nil && pointer != finding.Path:
			// A new order of a list undoes no edit of an item. It counts only inside a value that was changed as a whole.
			return finding.Type == report.TypeChanged && field.PointerContains(finding.Path, pointer)
		case change.Type == report.TypeRemoved && finding.Type == report.TypeAdded:
			// A new field inside something that was added by hand does not undo the addition.
			return false
		default:
			return field.PointersOverlap(pointer, finding.Path)
		}
	})
}

// livePointer returns the JSON Pointer of a change in the live object. A list item that the live object lacks has no
// index there, and gets "-".
func livePointer(change diff.Change) string {
	if change.Type == report.TypeRemoved && change.Path.Last().IsItem {
		return change.Path.Parent().Pointer() + "/-"
	}
	return change.Path.Pointer()
}
