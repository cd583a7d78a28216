package fix

import (
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
)

// This file advises on the fields that no command may touch, and on those for which the scan made no patch.

// obstacleWasExcused stands for a finding that an audit log raised after the scan. No report holds it.
const obstacleWasExcused report.Obstacle = "was-excused"

// completePatch returns the patch of a finding's object, with an entry in Unrestored for each finding that has lost its
// excuse or that is a controller's or admission's.
//
// The first release of driftscan put those fields into its patches. Such a patch loses its operations, and isWithheld says so.
func (a *releaseAdvisor) completePatch(f *report.Finding, patch report.Patch) (_ report.Patch, isWithheld bool) {
	patch.Unrestored = slices.Clone(patch.Unrestored)
	for _, other := range a.open {
		if other.Field == "" || other.ObjectKey() != f.ObjectKey() {
			continue
		}

		entry := report.Unrestored{Field: other.Field, Obstacle: report.ObstacleAutomatic, Reason: other.WhereConfigured()}
		if other.RevokedExcuse != nil {
			entry.Obstacle, entry.Reason = obstacleWasExcused, "the scan made no patch, since only the audit log shows that this is drift"
		}
		if entry.Reason == "" {
			continue
		}

		if i := slices.IndexFunc(patch.Unrestored, func(u report.Unrestored) bool { return u.Field == other.Field }); i >= 0 {
			patch.Unrestored[i] = entry
			continue
		}
		patch.Unrestored = append(patch.Unrestored, entry)
		undoesIt := func(o report.Operation) bool { return overwrites(o, other.Path) }
		if entry.Obstacle.IsOthersWork() && slices.ContainsFunc(patch.Patch, undoesIt) {
			patch.Patch, patch.Parts, isWithheld = nil, nil, true
		}
	}
	return patch, isWithheld
}

// overwrites reports whether an operation writes at a JSON Pointer, inside it, or over a map or item around it.
func overwrites(o report.Operation, pointer string) bool {
	isAround := strings.HasPrefix(pointer, o.Path+"/")
	if isAround && (o.Op == report.OpAdd || o.Op == report.OpMove) {
		// Putting an item into a list only shifts the one that was there.
		return !field.ParsePointer(o.Path).Last().IsItem
	}
	return o.Op != report.OpTest && (isAround || strings.HasPrefix(o.Path+"/", pointer+"/"))
}

// Label returns the words that stand before a field which a patch leaves out. The work of others is not
// to be restored by hand either, but where the reason says.
func Label(u report.Unrestored) string {
	if u.Obstacle.IsOthersWork() || isUnknown(u) {
		return noPatch
	}
	return "Undo by hand"
}

const noPatch = "No patch"
