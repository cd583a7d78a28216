// Package values compares, shows and changes a chart's values. They are untyped JSON, as Helm has them. It reads no file
// and renders nothing.
package values

import (
	"encoding/json"
	"maps"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/driftscan/driftscan/internal/field"
)

// Table is a chart's values, or a map inside them. No function here changes the one that it is given.
type Table = map[string]any

// Plain returns a copy in which a number has one type, whether it came from a file, a flag or a record: int64 if it is
// whole. The value must be one that JSON can hold.
func Plain[T any](value T) (plain T) {
	encoded, _ := json.Marshal(value)
	_ = kjson.Unmarshal(encoded, &plain)
	return plain
}

// AsRead returns a copy with the types that Helm reads from a file, in which every number is a float64.
func AsRead[T any](value T) (read T) {
	encoded, _ := json.Marshal(value)
	_ = json.Unmarshal(encoded, &read)
	return read
}

// Clone returns a copy that shares nothing with a value, and has the same types.
func Clone[T any](value T) T {
	var clone any = value
	switch typed := clone.(type) {
	case Table:
		fields := make(Table, len(typed))
		for key, inner := range typed {
			fields[key] = Clone(inner)
		}
		clone = fields
	case []any:
		items := make([]any, len(typed))
		for i, item := range typed {
			items[i] = Clone(item)
		}
		clone = items
	}
	return field.Get[T](clone)
}

// Merge lays one table over another, as Helm does with a later values file. A null stays, to take a default away.
func Merge(under, over Table) Table {
	merged := make(Table, len(under)+len(over))
	maps.Copy(merged, under)
	for key, value := range over {
		inner, isTable := value.(Table)
		below, isOverTable := merged[key].(Table)
		if isTable && isOverTable {
			value = Merge(below, inner)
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

// With returns root with a value at path. It makes the maps on the way, and appends where an item is past a list's end.
func With(root any, path field.Path, value any) any {
	if len(path) == 0 {
		return value
	}

	step := path[0]
	if !step.IsItem {
		fields := Merge(field.Get[Table](root), nil)
		fields[step.Key] = With(fields[step.Key], path[1:], value)
		return fields
	}

	items := append([]any{}, field.Get[[]any](root)...)
	if step.Index >= len(items) {
		return append(items, With(nil, path[1:], value))
	}
	items[step.Index] = With(items[step.Index], path[1:], value)
	return items
}

// Set is With for a key of a table.
func Set(table Table, key field.Path, value any) Table {
	return field.Get[Table](With(table, key, value))
}

// Delete returns a table without a key, and without the maps that held nothing else.
func Delete(table Table, key field.Path) Table {
	name := key[0].Key
	inner, isTable := table[name].(Table)
	if _, isSet := key.Lookup(table); !isSet {
		return table
	}

	rest := maps.Clone(table)
	delete(rest, name)
	if isTable && len(key) > 1 {
		if remaining := Delete(inner, key[1:]); len(remaining) > 0 {
			rest[name] = remaining
		}
	}
	return rest
}

// Divergence shortens a key to where either table holds something other than a map, such as a null that takes a whole
// section away.
func Divergence(a, b Table, key field.Path) field.Path {
	for depth := 1; depth < len(key); depth++ {
		for _, table := range []Table{a, b} {
			value, isSet := key[:depth].Lookup(table)
			if _, isTable := value.(Table); isSet && !isTable {
				return key[:depth]
			}
		}
	}
	return key
}

// Take returns a table in which a key is as another table has it, or lacks it.
func Take(table, from Table, key field.Path) Table {
	key = Divergence(table, from, key)
	if value, isSet := key.Lookup(from); isSet {
		return Set(table, key, value)
	}
	return Delete(table, key)
}
