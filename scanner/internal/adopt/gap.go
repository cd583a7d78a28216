package adopt

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/diff"
	"github.com/driftscan/driftscan/scanner/internal/guess"
	"github.com/driftscan/driftscan/scanner/internal/present"
)

// gap is how a rendered object differs from the live one, in the least parts that a value can put right: a field, a
// list's item or a text's line. It holds the path of each part under a name that does not depend on the other parts, so
// that two gaps can be compared.
type gap map[string]field.Path

func gapOf(changes []diff.Change) gap {
	g := gap{}
	for _, change := range changes {
		g.add(change.Path, change.Expected, change.Actual)
		if change.Type == report.TypeMissing {
			g["missing"] = nil
		}
	}
	return g
}

func (g gap) add(path field.Path, rendered, live any) {
	if len(path) == 0 {
		return
	}
	before := len(g)
	renderedText := field.Get[string](rendered)
	liveText := field.Get[string](live)

	switch {
	case path.Last().IsItem:
		g.addItems(path.Parent(), path, itemList(rendered), itemList(live))
	case strings.Contains(renderedText+liveText, "\n"):
		g.addItems(path, path, linesOf(renderedText), linesOf(liveText))
	case rendered == nil || live == nil:
		// Of these, one is empty.
		fields := maps.Collect(maps.All(field.Get[map[string]any](rendered)))
		maps.Copy(fields, field.Get[map[string]any](live))
		for name := range fields {
			g.add(path.With(field.Step{Key: name}), field.Get[any](rendered, name), field.Get[any](live, name))
		}
		fallthrough
	default:
		g.addItems(path, path, field.Get[[]any](rendered), field.Get[[]any](live))
	}

	// What is left is a plain value, or a change of order.
	if len(g) == before {
		g[fmt.Sprintf("%s %s %s", path, present.JSON(rendered), present.JSON(live))] = path
	}
}

// addItems adds the items of a list that only one side has.
func (g gap) addItems(list, path field.Path, rendered, live []any) {
	for sign, items := range map[string][]any{"-": guess.Without(rendered, live), "+": guess.Without(live, rendered)} {
		for _, item := range items {
			name := fmt.Sprintf("%s %s%s", list, sign, present.JSON(item))
			for g[name] != nil {
				name += " again"
			}
			g[name] = path
		}
	}
}

func itemList(item any) []any {
	if item == nil {
		return nil
	}
	return []any{item}
}

func linesOf(text string) (lines []any) {
	for line := range strings.Lines(text) {
		lines = append(lines, line)
	}
	return lines
}

// without returns the paths of the parts that another gap lacks, in a fixed order.
func (g gap) without(other gap) (paths []field.Path) {
	for _, name := range slices.Sorted(maps.Keys(g)) {
		if _, isShared := other[name]; !isShared {
			paths = append(paths, g[name])
		}
	}
	return paths
}

// countAt returns how many parts overlap a path.
func (g gap) countAt(path field.Path) (count int) {
	for _, part := range g {
		if part.Overlaps(path) {
			count++
		}
	}
	return count
}
