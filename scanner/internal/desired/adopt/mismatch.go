package adopt

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// mismatches is the set of mismatches between one rendered object and the live one. It maps the id of each to its path.
//
// An id is made of the mismatch's place and content, and does not depend on the other mismatches. So the sets of two
// renderings show which mismatches a change to the values has removed, and which it has added.
type mismatches map[string]field.Path

// mismatchesOf splits the changes from a rendered object to the live one into mismatches. The result is never nil.
func mismatchesOf(changes []diff.Change) mismatches {
	m := mismatches{}
	for _, change := range changes {
		m.add(change.Path, change.Expected, change.Actual)
		if change.Type == report.TypeMissing {
			m["missing"] = nil // the empty path stands for the whole object
		}
	}
	return m
}

// add adds the mismatches between the rendered and the live value at a path. Either can be nil.
func (m mismatches) add(path field.Path, rendered, live any) {
	if len(path) == 0 {
		return
	}
	countBefore := len(m)
	renderedText := field.Get[string](rendered)
	liveText := field.Get[string](live)

	switch {
	case path.Last().IsItem:
		m.addItems(path.Parent(), path, values.ListOf(rendered), values.ListOf(live))
	case strings.Contains(renderedText+liveText, "\n"):
		m.addItems(path, path, linesOf(renderedText), linesOf(liveText))
	default:
		m.addKeys(path, rendered, live)
		m.addItems(path, path, field.Get[[]any](rendered), field.Get[[]any](live))
	}

	// What could not be split is a scalar, or a change of order.
	if len(m) == countBefore {
		id := fmt.Sprintf("%s %s %s", path, object.JSON(rendered), object.JSON(live))
		m[id] = path
	}
}

// addKeys adds the mismatches for each key of a map that only one side has. It adds nothing for any other value.
func (m mismatches) addKeys(path field.Path, rendered, live any) {
	switch {
	case rendered == nil:
		for name, value := range field.Get[map[string]any](live) {
			m.add(path.With(field.Step{Key: name}), nil, value)
		}
	case live == nil:
		for name, value := range field.Get[map[string]any](rendered) {
			m.add(path.With(field.Step{Key: name}), value, nil)
		}
	}
}

// addItems adds a mismatch at a path for each item that only one side has. Its id holds the path of the list, and no index,
// so that it stays the same when other items come and go.
func (m mismatches) addItems(list, path field.Path, rendered, live []any) {
	addItem := func(sign string, item any) {
		id := fmt.Sprintf("%s %s%s", list, sign, object.JSON(item))
		for m[id] != nil {
			id += " again"
		}
		m[id] = path
	}

	for _, item := range values.Subtract(rendered, live) {
		addItem("-", item)
	}
	for _, item := range values.Subtract(live, rendered) {
		addItem("+", item)
	}
}

// linesOf returns the lines of a text as a list's items.
func linesOf(text string) []any {
	var lines []any
	for line := range strings.Lines(text) {
		lines = append(lines, line)
	}
	return lines
}

// notIn returns the paths of the mismatches that another set lacks, sorted by id.
func (m mismatches) notIn(other mismatches) []field.Path {
	var paths []field.Path
	for _, id := range slices.Sorted(maps.Keys(m)) {
		if _, isShared := other[id]; !isShared {
			paths = append(paths, m[id])
		}
	}
	return paths
}

// countAt returns how many of the mismatches are at a path, inside it or around it.
func (m mismatches) countAt(path field.Path) int {
	count := 0
	for _, own := range m {
		if own.Overlaps(path) {
			count++
		}
	}
	return count
}
