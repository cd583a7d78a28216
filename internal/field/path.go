package field

import (
	"fmt"
	"slices"
)

// Path leads from the top of an object to one of its fields. The empty path is the object itself.
type Path []Step

// Step leads into a map by Key, or into a list when IsItem is set.
type Step struct {
	Key    string
	IsItem bool

	// Index is the item's position in the live list, and DeclaredIndex its position in the manifest's. If only one
	// side has the item, both hold its position there.
	Index, DeclaredIndex int
	// Selector identifies the item by its keys, as in [name=web]. It is empty in a list without keys.
	Selector []Term
	// Repeat counts the earlier items of the list that have the same Selector.
	Repeat int
}

// IsPositional reports whether a step names an item by its position only. Another item may have stood there at another time.
func (s Step) IsPositional() bool {
	return s.IsItem && len(s.Selector) == 0
}

// Term is one key of a list item, with its value.
type Term struct{ Key, Value string }

// Keys returns the path through the given map keys.
func Keys(keys ...string) Path {
	path := make(Path, len(keys))
	for i, key := range keys {
		path[i].Key = key
	}
	return path
}

// Item returns the step to an item of a list whose keys are not known. Any text or integer in the item could be a key,
// so the Selector holds them all, in no fixed order. Use the step to match patterns, and never print it.
func Item(index int, item any) Step {
	step := Step{IsItem: true, Index: index, DeclaredIndex: index}

	fields, _ := item.(map[string]any)
	for key, value := range fields {
		switch value.(type) {
		case string, int64:
			step.Selector = append(step.Selector, Term{Key: key, Value: fmt.Sprint(value)})
		}
	}
	return step
}

// With returns a copy of p with one more step.
func (p Path) With(step Step) Path {
	return append(slices.Clip(p), step)
}

// Last returns the final step. The path must not be empty.
func (p Path) Last() Step {
	return p[len(p)-1]
}

// Parent returns the path without its final step, in the same memory. The path must not be empty.
func (p Path) Parent() Path {
	return p[:len(p)-1]
}

// Declared returns a copy of the path whose indexes are those of the manifest's lists, for a Lookup in the manifest.
func (p Path) Declared() Path {
	declared := slices.Clone(p)
	for i := range declared {
		declared[i].Index = declared[i].DeclaredIndex
	}
	return declared
}

// Contains reports whether other is the same place as p, or lies inside it.
func (p Path) Contains(other Path) bool {
	return len(p) <= len(other) && slices.EqualFunc(p, other[:len(p)], sameStep)
}

// Overlaps reports whether either path contains the other.
func (p Path) Overlaps(other Path) bool {
	return p.Contains(other) || other.Contains(p)
}

// sameStep reports whether two steps lead to the same place. List items are compared by their keys if both steps have
// some, and otherwise by their position in the manifest.
func sameStep(a, b Step) bool {
	if len(a.Selector) > 0 && len(b.Selector) > 0 {
		return slices.Equal(a.Selector, b.Selector) && a.Repeat == b.Repeat
	}
	return a.Key == b.Key && a.IsItem == b.IsItem && a.DeclaredIndex == b.DeclaredIndex
}
