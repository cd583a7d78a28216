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
