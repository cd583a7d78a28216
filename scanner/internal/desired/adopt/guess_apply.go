package adopt

import (
	"maps"
	"reflect"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// applyChange makes the change to an object's field in the value that is guessed to give it. base is that value, rendered is
// its counterpart in the object, and path leads from both to the field. base itself stays as it is.
//
// A nil result means that the value is to be removed. ok is false if base lacks what the path leads through.
func applyChange(base, rendered any, path field.Path, change diff.Change) (result any, ok bool) {
	if len(path) == 0 {
		return applyToWhole(base, change)
	}

	step := path[0]
	renderedChild, _ := path[:1].Declared().Lookup(rendered)
	table, isTable := base.(values.Table)
	switch {
	case step.IsItem && isTable:
		return applyToNamedItems(table, path, change)
	case step.IsItem:
		return applyToList(field.Get[[]any](base), renderedChild, path, change)
	case base != nil && !isTable:
		return nil, false
	}

	child, ok := applyChange(table[step.Key], renderedChild, path[1:], change)
	table = values.Merge(table, nil)
	if child == nil {
		delete(table, step.Key)
	} else {
		table[step.Key] = child
	}
	return table, ok
}

// applyToWhole is applyChange for a value that is itself the counterpart of the changed field.
func applyToWhole(base any, change diff.Change) (result any, ok bool) {
	table, baseIsTable := base.(values.Table)
	items, baseIsList := base.([]any)
	renderedItems := field.Get[[]any](change.Expected)
	liveItems, liveIsList := change.Actual.([]any)

	switch {
	case change.Type == report.TypeRemoved && baseIsList:
		return values.Subtract(items, renderedItems), true
	case change.Type == report.TypeRemoved:
		return nil, base != nil
	case liveIsList && baseIsTable:
		return addNamedItems(table, values.Subtract(liveItems, renderedItems))
	case liveIsList && !reflect.DeepEqual(items, renderedItems):
		// The template adds items of its own, which must stay out of the value.
		removed := values.Subtract(renderedItems, liveItems)
		added := values.Subtract(liveItems, renderedItems)
		return slices.Concat(values.Subtract(items, removed), added), true
	case baseIsTable && !isScalar(change.Actual):
		return values.Merge(table, field.Get[values.Table](change.Actual)), true
	case baseIsList && !liveIsList:
		return nil, false
	default:
		return change.Actual, true
	}
}

// applyToList is applyChange for a list, and a path that begins with one of its items.
func applyToList(items []any, renderedItem any, path field.Path, change diff.Change) (result any, ok bool) {
	step := path[0]
	if len(path) == 1 && change.Type == report.TypeAdded {
		// The new item gets its live index, or goes last if the value's list is too short for that.
		return slices.Insert(slices.Clone(items), min(step.Index, len(items)), change.Actual), true
	}

	name := itemName(step)
	i := slices.IndexFunc(items, func(item any) bool {
		hasSameName := name != "" && name == field.Get[string](item, "name")
		return hasSameName || reflect.DeepEqual(item, renderedItem) || isPartOf(item, renderedItem)
	})
	if i < 0 {
		return nil, false
	}

	item, ok := applyChange(items[i], renderedItem, path[1:], change)
	items = slices.Clone(items)
	if item == nil {
		return slices.Delete(items, i, i+1), ok
	}
	items[i] = item
	return items, ok
}

// applyToNamedItems is applyChange for a map from which the template builds a list, with an item for each name. Many charts
// take a container's environment variables so.
func applyToNamedItems(table values.Table, path field.Path, change diff.Change) (result any, ok bool) {
	name := itemName(path[0])
	_, hasItem := table[name]
	isWholeItem := len(path) == 1

	switch {
	case isWholeItem && change.Type == report.TypeAdded:
		return addNamedItems(table, []any{change.Actual})
	case isWholeItem && change.Type == report.TypeRemoved:
		rest := maps.Clone(table)
		delete(rest, name)
		return rest, hasItem
	default:
		return values.Merge(table, values.Table{name: change.Actual}), hasItem && path.Last().Key == "value"
	}
}

// addNamedItems returns a map with a list's items added under their names. An item that has only a name and a value is
// stored as that value, and any other as the rest of its fields. ok is false if an item has no name.
func addNamedItems(table values.Table, items []any) (result any, ok bool) {
	table = values.Merge(table, nil)
	for _, item := range items {
		name := field.Get[string](item, "name")
		if name == "" {
			return nil, false
		}

		rest := values.Delete(field.Get[values.Table](item), field.Keys("name"))
		if value, hasValue := rest["value"]; hasValue && len(rest) == 1 {
			table[name] = value
		} else {
			table[name] = rest
		}
	}
	return table, true
}
