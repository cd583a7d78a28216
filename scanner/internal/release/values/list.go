package values

import (
	"reflect"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
)

// Subtract returns a list without the items of another. An item that is repeated is taken out as often as the other has it.
func Subtract(list, other []any) []any {
	rest := slices.Clone(list)
	for _, item := range other {
		i := slices.IndexFunc(rest, func(own any) bool { return reflect.DeepEqual(own, item) })
		if i >= 0 {
			rest = slices.Delete(rest, i, i+1)
		}
	}
	return rest
}

// ListOf returns a list that holds one item, or an empty list if the item is nil.
func ListOf(item any) []any {
	if item == nil {
		return nil
	}
	return []any{item}
}

// LookUpByName is like path.Lookup, but finds a list's item by its name where it can, since items may have moved.
func LookUpByName(path field.Path, root any) (value any, isSet bool) {
	value = root
	for _, step := range path {
		if index := indexByName(field.Get[[]any](value), step.Selector); index >= 0 {
			step.Index = index
		}

		value, isSet = field.Path{step}.Lookup(value)
		if !isSet {
			return nil, false
		}
	}
	return value, true
}

// indexByName returns the index of the first item with the name that a selector gives, or -1.
func indexByName(items []any, selector []field.Term) int {
	for _, term := range selector {
		if term.Key == "name" {
			return slices.IndexFunc(items, func(item any) bool { return field.Get[string](item, "name") == term.Value })
		}
	}
	return -1
}

// LeadsIntoList reports whether any step of a path goes to a list's item.
func LeadsIntoList(path field.Path) bool { return len(Key(path)) < len(path) }
