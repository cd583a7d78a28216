package placeholder

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
)

// Agree reports whether two JSON values can be the same one, although each may hide other parts of it.
func Agree(a, b any) bool {
	textA, isTextA := a.(string)
	textB, isTextB := b.(string)
	switch {
	case IsWhole(textA):
		return fits(textA, b)
	case IsWhole(textB):
		return fits(textB, a)
	case isTextA && isTextB:
		return slices.EqualFunc(strings.Split(textA, "\n"), strings.Split(textB, "\n"), linesAgree)
	}

	switch typedA := a.(type) {
	case []any:
		items, isList := b.([]any)
		return isList && slices.EqualFunc(typedA, items, Agree)
	case map[string]any:
		fields, isMap := b.(map[string]any)
		return isMap && mapsAgree(typedA, fields)
	default:
		return a == b
	}
}

// fits reports whether a value can be the one behind a mark.
func fits(mark string, value any) bool {
	if mark == Mark || mark == UnknownSize || value == Mark || value == UnknownSize {
		return value != nil
	}
	if text, isText := value.(string); isText && IsWhole(text) {
		return text == mark
	}
	text := fmt.Sprint(value)
	decoded, err := base64.StdEncoding.DecodeString(text) // a Secret's data is measured decoded
	return In(text) || mark == Sized(len(text)) || (err == nil && mark == Sized(len(decoded)))
}

// linesAgree compares what both lines show before their first mark and after their last.
func linesAgree(a, b string) bool {
	partsA, partsB := strings.Split(a, Mark), strings.Split(b, Mark)
	if len(partsA) == len(partsB) {
		return a == b
	}
	endA, endB := partsA[len(partsA)-1], partsB[len(partsB)-1]
	return (strings.HasPrefix(partsA[0], partsB[0]) || strings.HasPrefix(partsB[0], partsA[0])) &&
		(strings.HasSuffix(endA, endB) || strings.HasSuffix(endB, endA))
}

// mapsAgree compares the values under the keys that both maps show. Any other key must be one that the other map hides.
func mapsAgree(a, b map[string]any) bool {
	unpaired, hidden := 0, 0
	for key, value := range a {
		other, isInBoth := b[key]
		switch {
		case In(key):
		case !isInBoth:
			unpaired++
		case !Agree(value, other):
			return false
		}
	}
	for key := range b {
		if In(key) {
			hidden++
		}
	}
	return len(a) == len(b) && unpaired <= hidden
}
