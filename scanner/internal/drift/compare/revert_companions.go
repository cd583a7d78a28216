package compare

import (
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
)

// A companion is a field that the server filled in beside a changed one. It is no finding of its own. But if the patch
// left it, it would bring the change back or make the server refuse the patch.

// noteCompanion remembers the companion of a change, if the live object has one.
func (b *builder) noteCompanion(change diff.Change) {
	parent := change.Path.Parent()
	siblings := b.liveMapAt(parent)

	key := companionKey(change, siblings)
	if _, isPresent := siblings[key]; isPresent && key != "" {
		b.companions = append(b.companions, parent.With(field.Step{Key: key}).Pointer())
	}
}

// companionKey returns the key that the companion of a change would have among its live siblings, or "".
func companionKey(change diff.Change, siblings map[string]any) string {
	key := change.Path.Last().Key
	parent := change.Path.Parent()
	isInVolume := len(parent) > 1 && parent.Parent().Last().Key == "volumes"
	hasLostVolumeField := isInVolume && change.Type == report.TypeRemoved && key != "emptyDir"

	switch {
	// The server mirrors the name into this old field, and takes it from there when the new one is unset.
	// https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/apis/core/v1/conversion.go
	case key == "serviceAccountName" && change.Type == report.TypeAdded:
		return "serviceAccount"

	// The server defaults this for the strategy RollingUpdate, and refuses it beside another.
	// https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/apis/apps/validation/validation.go
	case key == "type" && (change.Expected == "Recreate" || change.Expected == "OnDelete"):
		return "rollingUpdate"

	// A volume that was left with only its name has got an empty directory, and so has two fields.
	// https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/apis/core/v1/defaults.go
	case hasLostVolumeField && len(siblings) == 2:
		return "emptyDir"

	default:
		return ""
	}
}

// removeCompanions removes each companion that the patch does not remove already. It comes after the other changes to
// fields, which may lie inside a companion.
func (b *builder) removeCompanions() {
	for _, pointer := range b.companions {
		isRemoved := slices.ContainsFunc(b.operations, func(o report.Operation) bool {
			return o.Op == report.OpRemove && o.Path == pointer
		})
		if !isRemoved {
			b.operations = append(b.operations, report.Operation{Op: report.OpRemove, Path: pointer})
		}
	}
}
