package objectdiff

import "strings"

// PointerContains reports whether the JSON Pointer inner names the same field as outer, or a field inside it.
func PointerContains(outer, inner string) bool {
	return strings.HasPrefix(inner+"/", outer+"/")
}

// PointersOverlap reports whether either of two JSON Pointers contains the other.
func PointersOverlap(a, b string) bool {
	return PointerContains(a, b) || PointerContains(b, a)
}
