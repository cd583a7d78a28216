package values

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
)

// maxKeysListed is the most keys of an added or removed map that are reported one by one. A larger map, such as the
// defaults of a subchart that was switched on, is one change.
const maxKeysListed = 25

// Differ compares two sets of values, key by key.
type Differ struct {
	// Computed says that the chart's defaults are merged into both sides, so that a null or an empty list counts as absent.
	// Before that merge they are values in their own right, since they remove or replace a default: see
	// https://github.com/helm/helm/blob/v3.22.1/pkg/chartutil/coalesce.go.
	Computed bool
}

// Compare returns the changes from one set of values to another, sorted by key. Both sides must be [Plain].
func (d Differ) Compare(before, after Table) []diff.Change {
	return d.compareTables(nil, before, after)
}

// KeysOf returns the key of each change, leaving out any that is or lies inside an earlier one.
func KeysOf(changes []diff.Change) []field.Path {
	var keys []field.Path
	for _, change := range changes {
		key := Key(change.Path)
		if !slices.ContainsFunc(keys, func(earlier field.Path) bool { return earlier.Contains(key) }) {
			keys = append(keys, key)
		}
	}
	return keys
}

// compareTables compares every key of the two maps at a path.
func (d Differ) compareTables(path field.Path, before, after Table) []diff.Change {
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(names)

	var changes []diff.Change
	for _, name := range slices.Compact(names) {
		keyPath := path.With(field.Step{Key: name})
		wasSet := d.isSet(before, name)
		isSet := d.isSet(after, name)

		switch {
		case wasSet && isSet:
			changes = append(changes, d.changed(keyPath, before[name], after[name])...)
		case isSet:
			changes = append(changes, d.added(keyPath, before[name], after[name])...)
		case wasSet:
			changes = append(changes, d.removed(keyPath, before[name], after[name])...)
		}
	}
	return changes
}

// isSet reports whether a table has a key, with a value that says more than the key's absence would.
func (d Differ) isSet(table Table, name string) bool {
	value, exists := table[name]
	switch typed := value.(type) {
	case Table:
		return len(typed) > 0
	case []any:
		return len(typed) > 0 || !d.Computed
	case nil:
		return exists && !d.Computed
	default:
		return true
	}
}

// added returns the changes for a key that is set only afterwards.
func (d Differ) added(path field.Path, before, after any) []diff.Change {
	if table, isTable := after.(Table); isTable {
		if byKey := d.compareTables(path, field.Get[Table](before), table); len(byKey) <= maxKeysListed {
			return byKey
		}
	}
	return []diff.Change{{Type: report.TypeAdded, Path: path, Actual: after}}
}

// removed returns the changes for a key that is set only before.
func (d Differ) removed(path field.Path, before, after any) []diff.Change {
	if table, isTable := before.(Table); isTable {
		if byKey := d.compareTables(path, table, field.Get[Table](after)); len(byKey) <= maxKeysListed {
			return byKey
		}
	}
	return []diff.Change{{Type: report.TypeRemoved, Path: path, Expected: before}}
}

// changed returns the changes, if there are any, for a key that is set on both sides.
func (d Differ) changed(path field.Path, before, after any) []diff.Change {
	beforeTable, wasTable := before.(Table)
	afterTable, isTable := after.(Table)
	if wasTable && isTable {
		return d.compareTables(path, beforeTable, afterTable)
	}
	if (before == nil) != (after == nil) {
		return []diff.Change{{Type: report.TypeChanged, Path: path, Expected: before, Actual: after}}
	}

	// Lists and scalars go through the differ for objects, which pairs list items by their names. It takes only maps.
	var changes []diff.Change
	for _, change := range (diff.Differ{}).Compare(Table{"": before}, Table{"": after}) {
		change.Path = slices.Concat(path, change.Path[1:])
		if !isSameQuantity(change) {
			changes = append(changes, change)
		}
	}
	return changes
}

// isSameQuantity reports whether a change only writes a quantity in another way, such as 1000m for 1. Values have no
// types, so by the convention of charts a quantity is any key directly under "limits" or "requests".
func isSameQuantity(change diff.Change) bool {
	if len(change.Path) < 2 {
		return false
	}
	parent := change.Path.Parent().Last().Key
	if parent != "limits" && parent != "requests" {
		return false
	}

	// The shape of any field that holds a quantity will do.
	quantity := shape.Of(corev1.SchemeGroupVersion.WithKind("ResourceQuota")).Field("spec").Field("hard").Field("cpu")
	return quantity.SameAmount(change.Expected, change.Actual)
}
