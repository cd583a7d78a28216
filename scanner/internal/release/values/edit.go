package values

import (
	"maps"

	"github.com/driftscan/driftscan/internal/field"
)

// Merge returns base with override laid over it, as Helm does with a later values file: maps are merged, and anything else
// is replaced. A null is kept, since it later removes the chart's default. The result is never nil.
//
// Helm 3 does not export its own, which is mergeMaps in https://github.com/helm/helm/blob/v3.22.1/pkg/cli/values/options.go.
func Merge(base, override Table) Table {
	merged := make(Table, len(base)+len(override))
	maps.Copy(merged, base)

	for key, value := range override {
		innerOverride, overrideIsTable := value.(Table)
		innerBase, baseIsTable := merged[key].(Table)
		if overrideIsTable && baseIsTable {
			value = Merge(innerBase, innerOverride)
		}
		merged[key] = value
	}
	return merged
}

// Key returns the part of a path before its first list item. Helm replaces a list as a whole, so that is what a file sets.
func Key(path field.Path) field.Path {
	for i, step := range path {
		if step.IsItem {
			return path[:i]
		}
	}
	return path
}

// Set returns a table with a value at a path. It creates the maps and lists on the way, and appends an item whose index
// is past the end of its list.
func Set(table Table, path field.Path, value any) Table {
	return field.Get[Table](setIn(table, path, value))
}

// setIn is Set for a root of any type.
func setIn(root any, path field.Path, value any) any {
	if len(path) == 0 {
		return value
	}

	step := path[0]
	if !step.IsItem {
		fields := Merge(field.Get[Table](root), nil)
		fields[step.Key] = setIn(fields[step.Key], path[1:], value)
		return fields
	}

	items := append([]any{}, field.Get[[]any](root)...)
	if step.Index >= len(items) {
		return append(items, setIn(nil, path[1:], value))
	}
	items[step.Index] = setIn(items[step.Index], path[1:], value)
	return items
}

// Delete returns a table without a key, and without the maps that held nothing else.
func Delete(table Table, key field.Path) Table {
	if _, isSet := key.Lookup(table); !isSet {
		return table
	}

	name := key[0].Key
	rest := maps.Clone(table)
	delete(rest, name)

	if inner, isTable := table[name].(Table); isTable && len(key) > 1 {
		if remaining := Delete(inner, key[1:]); len(remaining) > 0 {
			rest[name] = remaining
		}
	}
	return rest
}

// Take returns a table in which some keys have the values that they have in source. A key that source lacks is deleted.
// Where either table holds something other than a map on the way to a key, that whole value is taken.
func Take(table, source Table, keys ...field.Path) Table {
	for _, key := range keys {
		key = Divergence(table, source, key)
		if value, isSet := key.Lookup(source); isSet {
			table = Set(table, key, value)
		} else {
			table = Delete(table, key)
		}
	}
	return table
}

// Divergence returns a key, cut short at the first step where either table holds something other than a map. If a table
// has `resources: null`, which removes that whole section, resources.limits.cpu becomes resources. Either table can be nil.
func Divergence(a, b Table, key field.Path) field.Path {
	for depth := 1; depth < len(key); depth++ {
		for _, table := range []Table{a, b} {
			value, isSet := key[:depth].Lookup(table)
			_, isTable := value.(Table)
			if isSet && !isTable {
				return key[:depth]
			}
		}
	}
	return key
}
