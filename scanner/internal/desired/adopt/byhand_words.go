package adopt

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/desired/helmfile"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// This file words the change to one document as instructions: set, remove, add and move. They name only the parts that change,
// since the rest can be secret. Their paths, positions and lines are those of the document before any of them is followed.

// wording collects the instructions for one document.
type wording struct {
	helmfile.Document
	// known holds the presenters that can know a secret of the file. The release's own is among them.
	known        witnesses
	instructions []instruction
}

// spot is a place in the document.
type spot struct {
	// path has the positions of items after the change as Index, and those before it as DeclaredIndex.
	path field.Path
	// node is the value as it is written there. It is nil if there is none, or if it comes from a merge key.
	node *yaml.Node
	line int
}

// holds reports whether a value of some kind is written out at the spot. An alias is a kind of its own.
func (s spot) holds(kind yaml.Kind) bool { return s.node != nil && s.node.Kind == kind }

// instructionsFor returns the instructions that make the whole change to a document.
func instructionsFor(document helmfile.Document, known witnesses) []instruction {
	w := wording{Document: document, known: known}
	var root spot
	if document.Index < len(document.Text.Documents) {
		root.node = document.Text.Documents[document.Index].Content[0]
	}
	w.changeMap(root, document.Before, document.After)
	return w.instructions
}

// change goes into a map or list that is written out at a spot, and sets any other value as a whole.
func (w *wording) change(at spot, before, after any) {
	if reflect.DeepEqual(before, after) {
		return
	}
	newFields, _ := after.(values.Table)
	newItems, _ := after.([]any)
	// A list of words reads best as a whole, if all of them can be shown.
	isPlainList := !w.isLayerList(at.path) && !slices.ContainsFunc(newItems, field.IsComposite) && !w.isMasked(at.path, after)

	switch {
	case len(newFields) > 0 && (at.holds(yaml.MappingNode) || before == nil):
		w.changeMap(at, field.Get[values.Table](before), newFields)
	case at.holds(yaml.SequenceNode) && newItems != nil && !isPlainList, w.isLayerList(at.path) && before == nil:
		w.changeList(at, field.Get[[]any](before), newItems)
	default:
		w.say(at, after, "set %s to %s", w.name(at.path), w.show(at.path, after))
	}
}

func (w *wording) changeMap(at spot, before, after values.Table) {
	for _, key := range slices.Sorted(maps.Keys(values.Merge(before, after))) {
		inner := spot{path: at.path.With(field.Step{Key: key})}
		for i := 0; at.node != nil && i+1 < len(at.node.Content); i += 2 {
			if own := at.node.Content[i]; own.Value == key {
				inner.node, inner.line = at.node.Content[i+1], own.Line
			}
		}

		old, wasSet := before[key]
		switch value, isSet := after[key]; {
		case !isSet && w.isLayerList(inner.path) && inner.holds(yaml.SequenceNode):
			w.changeList(inner, field.Get[[]any](old), nil)
		case !isSet:
			w.say(inner, old, "remove %s", w.name(inner.path))
		case !wasSet && value == nil:
			w.say(inner, nil, "set %s to null", w.name(inner.path))
		default:
			w.change(inner, old, value)
		}
	}
}

func (w *wording) changeList(at spot, before, after []any) {
	origins := w.pair(at.path, before, after)
	oldSpot := func(from, to int) spot {
		step := w.itemStep(at.path, to, before[from])
		step.DeclaredIndex = from
		return spot{path: at.path.With(step), node: at.node.Content[from], line: at.node.Content[from].Line}
	}
	for from, item := range before {
		if !slices.Contains(origins, from) {
			gone := oldSpot(from, from)
			w.say(gone, item, "remove %s", w.name(gone.path))
		}
	}

	// An item stays if no item before it came from further down. All others are placed by those that stay.
	stays := func(to int) bool { return origins[to] >= 0 && origins[to] == slices.Max(origins[:to+1]) }
	placeOf := func(to int) (words string, line int) {
		words, line = "at the end of "+w.name(at.path), at.line
		for next := len(after) - 1; next > to; next-- {
			if stays(next) {
				anchor := oldSpot(origins[next], next)
				words, line = "before "+w.name(anchor.path), anchor.line
			}
		}
		// New neighbours can belong to several findings, whose order is not that of the list.
		if to > 0 && origins[to-1] < 0 {
			if previous := w.itemStep(at.path, to-1, after[to-1]); !previous.IsPositional() {
				words = "after " + w.name(at.path.With(previous))
			}
		}
		return words, line
	}

	for to, item := range after {
		if from := origins[to]; from >= 0 {
			own := oldSpot(from, to)
			w.change(own, before[from], item)
			if !stays(to) {
				place, _ := placeOf(to)
				w.say(spot{path: at.path, line: own.line}, nil, "move %s to stand %s", w.name(own.path), place)
			}
			continue
		}

		place, line := placeOf(to)
		added := spot{path: at.path.With(w.itemStep(at.path, to, item)), line: line}
		for _, part := range w.partsOf(added.path, item) {
			w.say(added, part, "add %s %s", w.show(added.path, part), place)
		}
	}
}

// pair returns for each item of after the position of its earlier form in before, or -1 if it is new.
func (w *wording) pair(list field.Path, before, after []any) []int {
	isAlike := func(a, b any) bool {
		nameOfA, nameOfB := w.itemStep(list, 0, a).Selector, w.itemStep(list, 0, b).Selector
		fieldsOfA, fieldsOfB := field.Get[values.Table](a), field.Get[values.Table](b)
		shareKey := len(values.Merge(fieldsOfA, fieldsOfB)) < len(fieldsOfA)+len(fieldsOfB)
		return shareKey && slices.Equal(nameOfA, nameOfB)
	}

	origins := slices.Repeat([]int{-1}, len(after))
	for _, matches := range []func(a, b any) bool{reflect.DeepEqual, isAlike} {
		for to := range after {
			for from := range before {
				if origins[to] < 0 && matches(before[from], after[to]) && !slices.Contains(origins, from) {
					origins[to] = from
				}
			}
		}
	}
	return origins
}

// isLayerList reports whether a path leads to the `values`, `set` or `setString` of a helmfile's entry.
func (w *wording) isLayerList(path field.Path) bool {
	return !w.IsValuesFile && len(path) == layerDepth-1
}

// isInlineMap reports whether a path leads to an item in the `values` of a helmfile's entry.
func (w *wording) isInlineMap(path field.Path) bool {
	return !w.IsValuesFile && len(path) == layerDepth && path[2].Key == "values"
}

// itemStep returns the step to an item of a list. An inline map goes by its position, since `name` is a value like any in it.
func (w *wording) itemStep(list field.Path, index int, item any) field.Step {
	step := field.Step{IsItem: true, Index: index, DeclaredIndex: index}
	if name := field.Get[string](item, "name"); name != "" && !w.isInlineMap(list.With(step)) {
		step.Selector = []field.Term{{Key: "name", Value: name}}
	}
	return step
}

// partsOf splits a new inline map into one for each key, since the keys can belong to several findings. Any other item is whole.
func (w *wording) partsOf(path field.Path, item any) []any {
	if !w.isInlineMap(path) {
		return []any{item}
	}
	var parts []any
	table := field.Get[values.Table](item)
	for _, key := range changedKeys(nil, table) {
		parts = append(parts, values.Take(nil, table, key))
	}
	return parts
}

// say adds an instruction about the value at a spot.
func (w *wording) say(at spot, value any, format string, args ...any) {
	paths := []field.Path{at.path}
	if w.isInlineMap(at.path) {
		paths = changedKeys(nil, field.Get[values.Table](value))
	} else if !w.IsValuesFile {
		paths[0] = valueKey(w.Before, at.path.Declared())
	}

	// What is not written yet goes where a patch would put it.
	if at.line == 0 {
		at.line = 1
		for _, edit := range w.Text.Rewrite(w.Index, w.Before, values.Set(w.Before, at.path.Declared(), "new")) {
			at.line = 1 + strings.Count(w.File.Content[:edit.Start], "\n")
		}
	}

	text := fmt.Sprintf(format, args...) + " at " + report.Source{File: w.File.Path, Line: at.line}.String()
	w.instructions = append(w.instructions, instruction{text: text, paths: paths})
}

// name returns a path as the user finds it in the file, masked.
func (w *wording) name(path field.Path) string {
	path = path.Declared()
	for _, presenter := range w.known.of(path.String()) {
		path, _ = presenter.View.Path(w.Before, path)
	}
	return path.String()
}

// show returns a new value as JSON, which is also YAML, unless any of it is masked.
func (w *wording) show(path field.Path, value any) string {
	if w.isMasked(path, value) {
		return "what is live"
	}
	return string(object.JSON(value))
}

// isMasked reports whether a report would mask any of a new value, by its path in the file or among the release's values.
func (w *wording) isMasked(path field.Path, value any) bool {
	isInline := !w.IsValuesFile && isInlineValue(path)
	return w.known.masksValue(w.After, path, value) || (isInline && w.known.masksValue(nil, valueKey(w.After, path), value))
}
