package field

import (
	"fmt"
	"slices"
)

// Find follows the path through a value as far as it leads, and returns what is there with the number of steps taken. Unlike
// [Path.Lookup], it finds an item that has keys by those, wherever it stands.
func (p Path) Find(value any) (found any, depth int) {
	for i, step := range p {
		if step.IsItem && !step.IsPositional() {
			items, _ := value.([]any)
			step.Index = slices.IndexFunc(items, step.selects)
			if step.Index < 0 {
				return value, i
			}
		}

		next, exists := step.lookup(value)
		if !exists {
			return value, i
		}
		value = next
	}
	return value, len(p)
}

// selects reports whether an item is the one that the step names. An item can leave out a key that has a default, so it is
// enough that it has one of the keys and contradicts none.
func (s Step) selects(item any) bool {
	hasAny := false
	for _, term := range s.Selector {
		value := Get[any](item, term.Key)
		if value != nil && fmt.Sprint(value) != term.Value {
			return false
		}
		hasAny = hasAny || value != nil
	}
	return hasAny
}
