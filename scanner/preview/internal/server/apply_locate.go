package server

import (
	"fmt"
	"slices"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/driftscan/driftscan/internal/field"
)

// locate converts a path of managedFields, which names list items by key or by value, to a path with their indexes in
// an object. The result ends early at a list item that the object does not have.
func locate(elements fieldpath.Path, object map[string]any) field.Path {
	var path field.Path
	var current any = object
	for _, element := range elements {
		step, found := stepInto(current, element)
		if !found {
			break
		}
		path = append(path, step)
		current, _ = field.Path{step}.Lookup(current)
	}
	return path
}

// stepInto returns the step that an element takes into a map or list. It reports false if no item of the list matches.
func stepInto(parent any, element fieldpath.PathElement) (field.Step, bool) {
	if element.FieldName != nil {
		return field.Step{Key: *element.FieldName}, true
	}

	items, _ := parent.([]any)
	index := slices.IndexFunc(items, func(item any) bool { return matches(element, item) })
	if index < 0 {
		return field.Step{}, false
	}

	step := field.Step{IsItem: true, Index: index, DeclaredIndex: index}
	if element.Key != nil {
		for _, key := range *element.Key {
			step.Selector = append(step.Selector, field.Term{Key: key.Name, Value: fmt.Sprint(key.Value.Unstructured())})
		}
	}
	return step, true
}

// matches reports whether an element names a list's item: by all of its keys, or in a set by its whole value.
func matches(element fieldpath.PathElement, item any) bool {
	if element.Key == nil {
		return element.Value != nil && value.Equals(*element.Value, value.NewValueInterface(item))
	}

	for _, key := range *element.Key {
		if !value.Equals(key.Value, value.NewValueInterface(field.Get[any](item, key.Name))) {
			return false
		}
	}
	return true
}
