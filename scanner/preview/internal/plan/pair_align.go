package plan

import (
	"maps"
	"slices"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
)

// align returns before, with everything that did not change taken from after. The YAML of the two then differs only
// where the changes are: not in 1Gi against 1073741824, in a default, or in the order of a list whose order means nothing.
//
// The changes are those at or inside this value, which their paths reach after depth steps.
func align(before, after any, changes []diff.Change, depth int) any {
	if len(changes) == 0 {
		return after
	}
	isChangedWhole := slices.ContainsFunc(changes, func(change diff.Change) bool { return len(change.Path) == depth })
	if isChangedWhole {
		return before
	}

	switch typed := before.(type) {
	case map[string]any:
		afterFields, _ := after.(map[string]any)
		return alignMap(typed, afterFields, changes, depth)
	case []any:
		afterItems, _ := after.([]any)
		return alignList(typed, afterItems, changes, depth)
	default:
		return before
	}
}

// alignMap is align for a map.
func alignMap(before, after map[string]any, changes []diff.Change, depth int) map[string]any {
	changesByKey := map[string][]diff.Change{}
	for _, change := range changes {
		key := change.Path[depth].Key
		changesByKey[key] = append(changesByKey[key], change)
	}

	aligned := map[string]any{}
	maps.Copy(aligned, after)
	for key, inner := range changesByKey {
		if value, found := before[key]; found {
			aligned[key] = align(value, after[key], inner, depth+1)
		} else {
			delete(aligned, key)
		}
	}
	return aligned
}

// alignList is align for a list. Each old item moves to the index that it has in after. A removed item, which has none,
// follows the item that was before it.
func alignList(before, after []any, changes []diff.Change, depth int) []any {
	changesByOldIndex, unchanged := groupByItem(changes, len(after), depth)

	const front = -1
	itemsByNewIndex := map[int][]any{}
	newIndex := front
	for oldIndex, item := range before {
		inner := changesByOldIndex[oldIndex]
		isEdited := len(inner) > 0 && (len(inner[0].Path) > depth+1 || inner[0].Type == report.TypeChanged)
		switch {
		case isEdited:
			newIndex = inner[0].Path[depth].Index
			item = align(item, after[newIndex], inner, depth+1)
		case len(inner) == 0 && len(unchanged) > 0:
			// Both sides have the same unchanged items, so it does not matter which stands for which.
			newIndex = unchanged[0]
			unchanged = unchanged[1:]
			item = after[newIndex]
		}
		itemsByNewIndex[newIndex] = append(itemsByNewIndex[newIndex], item)
	}

	var aligned []any
	for index := front; index < len(after); index++ {
		aligned = append(aligned, itemsByNewIndex[index]...)
	}
	return aligned
}

// groupByItem returns the changes of a list by the old index of their item, and the new indexes of the items without any.
func groupByItem(changes []diff.Change, newLength, depth int) (byOldIndex map[int][]diff.Change, unchanged []int) {
	byOldIndex = map[int][]diff.Change{}
	isChanged := map[int]bool{}
	for _, change := range changes {
		step := change.Path[depth]
		isWholeItem := len(change.Path) == depth+1
		if !isWholeItem || change.Type != report.TypeAdded {
			byOldIndex[step.DeclaredIndex] = append(byOldIndex[step.DeclaredIndex], change)
		}
		if !isWholeItem || change.Type != report.TypeRemoved {
			isChanged[step.Index] = true
		}
	}

	for index := range newLength {
		if !isChanged[index] {
			unchanged = append(unchanged, index)
		}
	}
	return byOldIndex, unchanged
}
