package plan

import (
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
)

// warnOfUnapplied warns where an updated object will not be as its diff suggests: it keeps a field that the chart drops,
// or it lacks a value that the chart declares.
func (c checker) warnOfUnapplied(o *plannedObject) error {
	isUpdate := o.old != nil && o.live != nil
	if !isUpdate || o.old.Kind != o.next.Kind || !o.isChangedByChart() {
		return nil
	}

	differ := diff.Differ{Shape: shape.Of(o.kind())}
	versions, err := c.comparer.versions(o, differ.Shape)
	if err != nil {
		return err
	}
	changes := updateChanges{
		oldToNext:   splitIntoLeaves(differ, differ.Compare(versions.Old, versions.Next)),
		oldToAfter:  differ.Compare(versions.Old, versions.After),
		nextToAfter: differ.Compare(versions.Next, versions.After),
	}

	c.warnOfKeptFields(o, changes)
	c.warnOfLostValues(o, changes)
	return nil
}

// updateChanges holds the differences between an object in the old manifest, in the new one, and after the write.
type updateChanges struct {
	// oldToNext is what the chart changes, in single fields.
	oldToNext   []diff.Change
	oldToAfter  []diff.Change
	nextToAfter []diff.Change
}

// warnOfKeptFields warns of the fields that the chart drops and the write does not remove.
func (c checker) warnOfKeptFields(o *plannedObject, changes updateChanges) {
	var names []string
	for _, change := range changes.oldToNext {
		if change.Type == report.TypeRemoved && changes.keepsField(change) {
			names = append(names, c.out.maskPath(o, change.Path))
		}
	}

	if len(names) > 0 {
		c.out.warnAbout(o, "%s will keep %s, which the chart drops: %s.%s",
			o.resource, listNames(names), c.whyKept(o, names), c.out.Advise("Remove that by hand."))
	}
}

// warnOfLostValues warns of the values that the chart declares and the written object does not have.
func (c checker) warnOfLostValues(o *plannedObject, changes updateChanges) {
	// A two-way patch is not meant to repair drift in the fields that the chart leaves as they were.
	repairsDrift := !c.op.patchesTwoWays(o)

	var names []string
	for _, difference := range changes.nextToAfter {
		isLost := difference.Type != report.TypeAdded && difference.Moved == nil
		if isLost && (repairsDrift || changes.chartSets(difference)) {
			names = append(names, c.out.maskPath(o, difference.Path))
		}
	}

	if len(names) > 0 {
		const cause = "Helm's write loses that, as it can a null, or one of two list items with the same key."
		c.out.warnAbout(o, "%s will not have %s as the chart gives it: %s", o.resource, listNames(names), cause)
	}
}

// keepsField reports whether a field that the chart removes is still there after the write. It is if the written object
// has not lost it against the old manifest, and has it in addition to the new one.
func (u updateChanges) keepsField(removal diff.Change) bool {
	pointer := removal.Path.Declared().Pointer()
	isRemoved := slices.ContainsFunc(u.oldToAfter, func(change diff.Change) bool {
		return change.Type == report.TypeRemoved && field.PointerContains(change.Path.Declared().Pointer(), pointer)
	})
	if isRemoved {
		return false
	}

	return slices.ContainsFunc(u.nextToAfter, func(change diff.Change) bool {
		return change.Type == report.TypeAdded && change.Path.Contains(removal.Path)
	})
}

// chartSets reports whether the chart adds or changes a field in which the written object differs from the new manifest.
func (u updateChanges) chartSets(difference diff.Change) bool {
	pointer := difference.Path.Declared().Pointer()
	return slices.ContainsFunc(u.oldToNext, func(change diff.Change) bool {
		return change.Type != report.TypeRemoved && field.PointersOverlap(pointer, change.Path.Pointer())
	})
}

// whyKept returns the reason for which an object keeps the named fields. A specific reason must fit all of them.
func (c checker) whyKept(o *plannedObject, names []string) string {
	switch {
	case o.next.IsSecret() && allContainOneOf(names, "data"):
		return "a key that was written as stringData, or by someone else too, stays in data"
	case o.kind() == serviceKind && allContainOneOf(names, "clusterIP", "odePort"): // nodePort and healthCheckNodePort
		return "the server keeps a Service's address and node ports"
	case allContainOneOf(names, "serviceAccountName"):
		return "the server restores it from the older field serviceAccount"
	case c.op.isServerSide():
		return "server-side apply removes only what Helm alone owns"
	default:
		return "Helm's patch does not remove it"
	}
}

// allContainOneOf reports whether each of the names has at least one of the parts in it.
func allContainOneOf(names []string, parts ...string) bool {
	for _, name := range names {
		if !slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) }) {
			return false
		}
	}
	return true
}
