package field

import (
	"maps"
	"slices"
)

// Get returns the value under the given map keys. It returns T's zero if there is none, or if it is not a T.
func Get[T any](value any, keys ...string) T {
	for _, key := range keys {
		fields, _ := value.(map[string]any)
		value = fields[key]
	}
	typed, _ := value.(T)
	return typed
}

// IsComposite reports whether a value is a map or a list.
func IsComposite(value any) bool {
	switch value.(type) {
	case map[string]any, []any:
		return true
	default:
		return false
	}
}

// Lookup returns what the path leads to inside value, and whether that exists. It finds list items by Index alone.
func (p Path) Lookup(value any) (any, bool) {
	for _, step := range p {
		child, found := step.lookup(value)
		if !found {
			return nil, false
		}
		value = child
	}
	return value, true
}

func (s Step) lookup(parent any) (any, bool) {
	if !s.IsItem {
		fields, _ := parent.(map[string]any)
		child, found := fields[s.Key]
		return child, found
	}

	items, isList := parent.([]any)
	if !isList || s.Index >= len(items) {
		return nil, false
	}
	return items[s.Index], true
}

// Walk calls visit for everything inside value, which is taken to stand at p. It does not visit value itself. Parents
// come before their children, and map keys in sorted order. The steps into lists are those of [Item].
//
// The path given to visit is overwritten after the call, so clone it to keep it.
func (p Path) Walk(value any, visit func(Path, any)) {
	slices.Clip(p).walk(value, visit)
}

func (p Path) walk(value any, visit func(Path, any)) {
	enter := func(step Step, child any) {
		path := append(p, step) //nolint:gocritic // siblings may share memory; see Walk
		visit(path, child)
		path.walk(child, visit)
	}

	switch parent := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(parent)) {
			enter(Step{Key: key}, parent[key])
		}
	case []any:
		for i, item := range parent {
			enter(Item(i, item), item)
		}
	}
}
