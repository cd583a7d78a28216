package field

import (
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// Pointer returns the path as an RFC 6901 JSON Pointer into the live object.
func (p Path) Pointer() string {
	var pointer jsontext.Pointer
	for _, step := range p {
		if step.IsItem {
			pointer = pointer.AppendToken(strconv.Itoa(step.Index))
		} else {
			pointer = pointer.AppendToken(step.Key)
		}
	}
	return string(pointer)
}

// Tokens returns the steps of a JSON Pointer, unescaped. A pointer does not say whether a number is a key or an index.
func Tokens(pointer string) []string {
	return slices.Collect(jsontext.Pointer(pointer).Tokens())
}

// PointerContains reports whether the JSON Pointer inner names the same field as outer, or a field inside it. Unlike
// [Path.Contains], it goes by the positions of items.
func PointerContains(outer, inner string) bool {
	return jsontext.Pointer(outer).Contains(jsontext.Pointer(inner))
}

// PointersOverlap reports whether either of two JSON Pointers contains the other.
func PointersOverlap(a, b string) bool {
	return PointerContains(a, b) || PointerContains(b, a)
}
