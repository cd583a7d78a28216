package values

import (
	"reflect"
	"slices"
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
