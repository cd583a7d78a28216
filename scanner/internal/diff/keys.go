package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/shape"
)

var byName = []string{"name"}

// keysOf returns the keys of a list. One that has no schema to say so is keyed by name if every item has one.
func keysOf(s *shape.Shape, lists ...[]any) []string {
	if keys := s.Keys(); len(keys) > 0 || (s.IsBuiltin() && !s.IsEmbedded()) {
		return keys
	}
	for _, items := range lists {
		if slices.ContainsFunc(items, func(item any) bool { return field.Get[string](item, "name") == "" }) {
			return nil
		}
	}
	return byName
}

// label returns the step to each item.
func label(s *shape.Shape, items []any, keys []string) []field.Step {
	steps := make([]field.Step, len(items))
	repeats := map[string]int{}
	for i, item := range items {
		steps[i] = field.Step{IsItem: true, Index: i, DeclaredIndex: i, Selector: selector(s.Item(), item, keys)}
		if id := identity(steps[i]); id != "" {
			steps[i].Repeat = repeats[id]
			repeats[id]++
		}
	}
	return steps
}

func selector(s *shape.Shape, item any, keys []string) []field.Term {
	var terms []field.Term
	for _, key := range keys {
		value := field.Get[any](item, strings.Split(key, ".")...)
		if value == nil {
			value = s.Field(key).Default()
		}
		if value == nil && key == "protocol" && s.IsBuiltin() {
			value = "TCP"
		}
		if value != nil && !isComposite(value) {
			terms = append(terms, field.Term{Key: key, Value: fmt.Sprint(value)})
		}
	}
	return terms
}

func identity(step field.Step) string {
	var id strings.Builder
	for _, term := range step.Selector {
		id.WriteString(term.Key + "=" + term.Value + "\x00")
	}
	return id.String()
}
