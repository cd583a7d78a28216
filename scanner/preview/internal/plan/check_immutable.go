package plan

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// filledOnce holds, by kind, the immutable keys of the spec that the cluster fills in for a new object, and not again for
// its replacement.
var filledOnce = map[string][]string{"Job": {"selector"}, "Pod": {"nodeName", "serviceAccountName", "volumes"}}

// checkImmutable refuses a write that changes an immutable field of a live object. stored is the object after the write.
func (c checker) checkImmutable(ctx context.Context, o *plannedObject, stored map[string]any) error {
	kind := o.kind().GroupKind()
	if o.live == nil || !shape.KnowsImmutableFields(kind) {
		return nil
	}

	s := shape.Of(o.kind())
	live, errLive := normalizeObject(o.live, o.resource, s, false)
	after, errAfter := normalizeObject(object.JSON(stored), o.resource, s, false)
	// Normalising drops the status, on which it can depend whether a field may change.
	var observed struct{ Status map[string]any }
	errStatus := json.Unmarshal(o.live, &observed)
	if err := errors.Join(errLive, errAfter, errStatus); err != nil {
		return err
	}
	before := withStatus(live, observed.Status)

	namesByVerdict := map[shape.Verdict][]string{}
	for _, change := range c.storedChanges(o, s, live, after) {
		update := shape.Update{Before: before, After: after, Path: change.Path, From: change.Actual, To: change.Expected}
		verdict := shape.VerdictOnUpdate(kind, update)
		switch {
		case verdict != shape.Allowed:
			namesByVerdict[verdict] = append(namesByVerdict[verdict], c.out.maskPath(o, change.Path))
		case isClaimResize(o, change):
			c.checkExpansion(ctx, o, live)
		}
	}

	for _, key := range filledOnce[kind.Kind] {
		if c.op.replaces() && field.Get[any](live, "spec", key) != nil && field.Get[any](stored, "spec", key) == nil {
			namesByVerdict[shape.Refused] = slices.Insert(namesByVerdict[shape.Refused], 0, "spec."+key)
		}
	}
	if names := namesByVerdict[shape.Refused]; len(names) > 0 {
		advice := "Keep the live value in the chart, or delete the object so that Helm creates it anew."
		if c.op.replaces() {
			advice += " A forced replacement removes what the chart lacks, even if the cluster filled it in."
		}
		c.out.refuseField(o, result.ReasonImmutable, names[0],
			"%s: the server does not allow this change to %s.%s", o.resource, listNames(names), c.out.Advise(advice))
	}
	if names := namesByVerdict[shape.Uncertain]; len(names) > 0 {
		c.out.Warn("%s: whether the server allows this change to %s depends on its version and feature gates.",
			o.resource, listNames(names))
	}
	return nil
}

// storedChanges returns the single fields in which the stored object will differ from the live one. Each change leads
// backwards, from after to live, because only live has the defaults that the server will put back.
func (c checker) storedChanges(o *plannedObject, s *shape.Shape, live, after map[string]any) []diff.Change {
	differ := c.comparer.differ(o, s, after, live)
	isDefault := differ.IsDefault
	differ.IsDefault = func(undeclared diff.Undeclared) bool {
		// The server does not put back a default that it sets only on creation.
		return !shape.IsDefaultedOnce(o.kind().GroupKind(), undeclared.Path) && isDefault(undeclared)
	}

	changes := slices.Concat(splitIntoLeaves(differ, differ.Compare(after, live)), reorderedLists(o.kind().Kind, live, after))
	return slices.DeleteFunc(changes, func(change diff.Change) bool { return isUndoneByWebhook(o, change) })
}

// isUndoneByWebhook reports whether a webhook changed this field in Helm's last write. If the chart sends the same object
// again, the webhook is taken to repeat that.
func isUndoneByWebhook(o *plannedObject, change diff.Change) bool {
	isEditedByWebhook := slices.ContainsFunc(o.findings, func(finding report.Finding) bool {
		return finding.Cause == report.CauseAdmission && field.PointerContains(finding.Path, change.Path.Pointer())
	})
	return isEditedByWebhook && !o.isChangedByChart()
}

// comparedAsSets holds, by kind, the lists under an immutable field whose order the server ignores.
var comparedAsSets = map[string]field.Patterns{
	"Pod":           field.MustParse("spec.{tolerations,schedulingGates}"),
	"ResourceQuota": field.MustParse("spec.scopes"),
}

// reorderedLists returns a change for each list whose items change places. Our comparison ignores the order of a keyed
// list, but to the server a new order is a change of an immutable field.
func reorderedLists(kind string, live, after map[string]any) []diff.Change {
	var changes []diff.Change
	field.Path{}.Walk(after, func(path field.Path, value any) {
		items, _ := value.([]any)
		liveValue, _ := path.Lookup(live)
		liveItems, _ := liveValue.([]any)
		if len(items) < 2 || len(items) != len(liveItems) || comparedAsSets[kind].Match(path) {
			return
		}

		if hasMovedItem(items, liveItems) {
			change := diff.Change{Type: report.TypeChanged, Path: withIndexesOnly(path), Expected: items, Actual: liveItems}
			changes = append(changes, change)
		}
	})
	return changes
}

// hasMovedItem reports whether an item stands at another index in the live list, which has the same length.
func hasMovedItem(items, liveItems []any) bool {
	for i, item := range items {
		matches := func(liveItem any) bool { return isSubset(item, liveItem) }
		if !matches(liveItems[i]) && slices.ContainsFunc(liveItems, matches) {
			return true
		}
	}
	return false
}

// withIndexesOnly returns a printable copy of a path from Walk, whose selectors can hold any value of a list's item.
func withIndexesOnly(path field.Path) field.Path {
	path = slices.Clone(path)
	for i := range path {
		path[i].Selector = nil
	}
	return path
}

// isSubset reports whether whole has all that part has. It may have more keys, such as defaults.
func isSubset(part, whole any) bool {
	switch typed := part.(type) {
	case map[string]any:
		for key, inner := range typed {
			if !isSubset(inner, field.Get[any](whole, key)) {
				return false
			}
		}
		return true
	case []any:
		wholeItems, _ := whole.([]any)
		return slices.EqualFunc(typed, wholeItems, isSubset)
	default:
		return reflect.DeepEqual(part, whole)
	}
}
