// Package values copies, edits and compares a chart's values, which are untyped JSON as Helm holds them.
//
// [Merge], [Set], [Delete] and [Take] edit a [Table], and [Differ] compares two.
// A "key" is a path through maps only: Helm replaces a list as a whole, so a values file cannot set one item of it.
//
// The package reads no file and renders nothing, so it cannot tell whether a template uses a value.
package values

import (
	"encoding/json"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/driftscan/driftscan/internal/field"
)

// Table is a chart's values, or a map inside them. No function of this package changes a table that it is given, though
// its result can share inner maps and lists with that table.
type Table = map[string]any

// Plain returns a copy in which every whole number is an int64, and every other number a float64. The value must be one
// that JSON can hold.
//
// Values must be Plain before they are compared, because Helm reads a number as an int64 from --set, and as a float64
// from a file or a record: see typedVal in https://github.com/helm/helm/blob/v3.22.1/pkg/strvals/parser.go.
func Plain[T any](value T) T {
	var plain T
	encoded, _ := json.Marshal(value)
	_ = kjson.Unmarshal(encoded, &plain)
	return plain
}

// AsRead returns a copy with the types that Helm reads from a values file, in which every number is a float64: see
// ReadValues in https://github.com/helm/helm/blob/v3.22.1/pkg/chartutil/values.go.
func AsRead[T any](value T) T {
	var read T
	encoded, _ := json.Marshal(value)
	_ = json.Unmarshal(encoded, &read)
	return read
}

// Clone returns a deep copy of a value, in which every number keeps its type. The copy of a nil map or list is an empty one.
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
