package desired

import (
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
	"github.com/driftscan/driftscan/scanner/internal/release/render"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// maxProbes is the most values that are probed for all the drift of one release.
const maxProbes = 40

// valueTracer finds the value in an entry that sets a field. likelySources proposes some, and the tracer probes each: it
// alters the value, renders the chart again, and sees whether the field changes.
type valueTracer struct {
	chart *Chart
	// given are the entry's values, leaves the scalars among them, and rendered what the chart makes of them.
	given    values.Table
	leaves   []*valueLeaf
	rendered render.Side
	// probed holds what changed when each leaf was altered.
	probed map[*valueLeaf][]render.ObjectChange
}

// newValueTracer returns a tracer for the given values. It fails if the chart does not render with them.
func newValueTracer(ctx context.Context, chart *Chart, given values.Table) (*valueTracer, error) {
	rendered, err := chart.Render(ctx, given)
	if err != nil {
		return nil, err
	}

	t := &valueTracer{chart: chart, given: given, rendered: rendered, probed: map[*valueLeaf][]render.ObjectChange{}}
	field.Path{}.Walk(given, func(path field.Path, value any) {
		if canAlter(value) {
			t.leaves = append(t.leaves, newLeaf(path, value))
		}
	})
	return t, nil
}

// valueBehind returns the path of the value that gave a changed or removed field its declared content, or nil.
func (t *valueTracer) valueBehind(ctx context.Context, drift compare.Drift) field.Path {
	isChangedOrRemoved := drift.Change.Type == report.TypeChanged || drift.Change.Type == report.TypeRemoved
	if !isChangedOrRemoved || len(drift.Change.Path) == 0 {
		return nil
	}

	for _, leaf := range likelySources(t.leaves, drift.Change.Path.Last().Key, declaredTexts(drift)) {
		for _, change := range t.probe(ctx, leaf) {
			if provesSource(leaf, change, drift) {
				return leaf.Path
			}
		}
	}
	return nil
}

// probe returns what changes in the rendering when a leaf is altered. It returns nothing if the chart then fails, or if
// maxProbes other leaves have been probed.
func (t *valueTracer) probe(ctx context.Context, leaf *valueLeaf) []render.ObjectChange {
	changes, isProbed := t.probed[leaf]
	if isProbed || len(t.probed) >= maxProbes {
		return changes
	}

	altered := values.Set(t.given, leaf.Path, alter(leaf.Value))
	changes = t.chart.effectsFrom(ctx, t.rendered, altered).changes
	t.probed[leaf] = changes
	return changes
}

// alter returns a slightly different value of the same type, or nil for a map, a list or null. A string changes at its end,
// before any final line breaks.
func alter(value any) any {
	switch typed := value.(type) {
	case bool:
		return !typed
	case int64:
		return typed + 1
	case float64:
		return typed + 1
	case string:
		body := strings.TrimRight(typed, "\n")
		return body + "1" + typed[len(body):]
	default:
		return nil
	}
}

// canAlter reports whether a value is a string, a number or a boolean.
func canAlter(value any) bool {
	return alter(value) != nil
}

// declaredTexts returns the text of each scalar that the manifest has in a drifted field.
func declaredTexts(drift compare.Drift) []string {
	var texts []string
	// Walk visits only what is inside its argument, so the list makes it visit the field's value too.
	field.Path{}.Walk([]any{drift.Change.Expected}, func(_ field.Path, value any) {
		if canAlter(value) {
			texts = append(texts, fieldText(drift, value))
		}
	})
	return texts
}

// fieldText returns a value of a drifted field as a values file would have it, which for a Secret's data is decoded.
func fieldText(drift compare.Drift, value any) string {
	text := fmt.Sprint(value)
	if !drift.Declared.IsSecret() || drift.Change.Path[0].Key != "data" {
		return text
	}

	decoded, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return text
	}
	return string(decoded)
}

// provesSource reports whether a change that the probe of a leaf caused shows that leaf to be behind a drift. Where several
// values make up one field, as a repository and a tag do an image, the drift must be in the leaf's own part.
func provesSource(leaf *valueLeaf, probed render.ObjectChange, drift compare.Drift) bool {
	isInDriftedField := probed.Key == render.KeyOf(drift.Declared) && drift.Change.Path.Contains(probed.Path)
	if !isInDriftedField || probed.Type == report.TypeAdded {
		return false
	}

	switch live := drift.Change.Actual.(type) {
	case []any:
		// The leaf gives an item that the live list has lost.
		_, isString := probed.Expected.(string)
		return isString && !slices.Contains(live, probed.Expected)
	case string:
		rendered := fieldText(drift, probed.Expected)
		altered := fieldText(drift, probed.Actual)
		return isEditedPart(leaf.Text, rendered, altered, fieldText(drift, live))
	default:
		// A probe can also remove a field. That proves an item's name, under which the item then no longer stands. It does
		// not prove a boolean that switches the field off, since that gives no value inside it.
		return probed.Type == report.TypeChanged || leaf.Path.Last().Key == "name"
	}
}

// isEditedPart reports whether a live text differs from the rendered one in the part that a leaf gives. altered is the text
// that the leaf's probe rendered, which shows where that part is.
func isEditedPart(leafText, rendered, altered, live string) bool {
	probeEdits := udiff.Strings(rendered, altered)
	if len(probeEdits) == 0 {
		return false
	}

	// A probe alters the end of a value. If the chart has transformed the value, only the altered place is known to be its.
	end := probeEdits[len(probeEdits)-1].End
	start := max(0, end-len(leafText))
	if !strings.HasSuffix(strings.TrimSpace(rendered[:end]), leafText) {
		start = probeEdits[0].Start
	}

	// A value of several lines ends in a line break, after which a line can be added.
	if strings.Contains(leafText, "\n") {
		end++
	}

	touchesPart := func(edit udiff.Edit) bool { return edit.Start <= end && edit.End >= start }
	return slices.ContainsFunc(udiff.Strings(rendered, live), touchesPart)
}
