package policy

import (
	"fmt"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
)

// ScalarText returns a text, number or boolean in the form that a rule's globs are matched against. It returns false
// for a map, a list or null.
func ScalarText(value any) (string, bool) {
	if !isScalar(value) {
		return "", false
	}
	return fmt.Sprint(value), true
}

func isScalar(value any) bool {
	return value != nil && !field.IsComposite(value)
}

// sameValue reports whether a rule's value equals an object's. Scalars are compared as text, since a rule's author
// cannot be expected to know that an annotation's true is a string.
func sameValue(inRule, actual any) bool {
	switch want := inRule.(type) {
	case map[string]any:
		got, isMap := actual.(map[string]any)
		if !isMap || len(got) != len(want) {
			return false
		}
		for key := range want {
			if !sameValue(want[key], got[key]) {
				return false
			}
		}
		return true

	case []any:
		got, isList := actual.([]any)
		return isList && slices.EqualFunc(want, got, sameValue)

	default:
		if inRule == actual {
			return true
		}
		wantText, _ := ScalarText(inRule)
		gotText, hasText := ScalarText(actual)
		return hasText && wantText == gotText
	}
}

// fieldValue is a value inside an object, with its path.
type fieldValue struct {
	path  field.Path
	value any
}

// findFields returns the fields of an object that any of the patterns names exactly, except those that are null.
func findFields(object map[string]any, patterns field.Patterns) []fieldValue {
	if len(patterns) == 0 {
		return nil
	}

	var found []fieldValue
	field.Path{}.Walk(object, func(path field.Path, value any) {
		if value != nil && patterns.Match(path) {
			found = append(found, fieldValue{path: slices.Clone(path), value: value})
		}
	})
	return found
}
