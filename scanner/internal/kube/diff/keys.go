package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
)

// nameOnly is the keys of a list whose items go by their names, as containers and variables do.
var nameOnly = []string{"name"}

// keysOf returns the fields that identify an item of a list. Where no schema names them, the key is the name, if every
// item of the given lists has one.
func keysOf(s *shape.Shape, lists ...[]any) []string {
	keys := s.Keys()
	if len(keys) > 0 || (s.IsBuiltin() && !s.IsEmbedded()) {
		return keys
	}

	hasNoName := func(item any) bool { return field.Get[string](item, "name") == "" }
	for _, items := range lists {
		if slices.ContainsFunc(items, hasNoName) {
			return nil
		}
	}
	return nameOnly
}

// stepsTo returns the step of a path that leads to each item of a list, such as [name=web].
func stepsTo(s *shape.Shape, items []any, keys []string) []field.Step {
	steps := make([]field.Step, len(items))
	seen := map[string]int{}
	for i, item := range items {
		steps[i] = field.Step{IsItem: true, Index: i, DeclaredIndex: i, Selector: selectorOf(s.Item(), item, keys)}

		if key := keyOf(steps[i]); key != "" {
			steps[i].Repeat = seen[key]
			seen[key]++
		}
	}
	return steps
}

// selectorOf returns the values of an item's keys. A key that the item leaves out counts with its default, so that a
// declared item has the same selector as the live one.
func selectorOf(s *shape.Shape, item any, keys []string) []field.Term {
	var terms []field.Term
	for _, key := range keys {
		value := field.Get[any](item, strings.Split(key, ".")...)
		if value == nil {
			value = s.Field(key).Default()
		}
		if value == nil && key == "protocol" && s.IsBuiltin() {
			value = "TCP"
		}

		if value != nil && !field.IsComposite(value) {
			terms = append(terms, field.Term{Key: key, Value: fmt.Sprint(value)})
		}
	}
	return terms
}

// keyOf returns a step's selector in a form that can key a map. It is empty for an item that has no keys.
func keyOf(step field.Step) string {
	var key strings.Builder
	for _, term := range step.Selector {
		key.WriteString(term.Key + "=" + term.Value + "\x00")
	}
	return key.String()
}
