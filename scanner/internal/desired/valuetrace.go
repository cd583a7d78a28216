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
	"github.com/driftscan/driftscan/scanner/internal/compare"
	"github.com/driftscan/driftscan/scanner/internal/effect"
	"github.com/driftscan/driftscan/scanner/internal/values"
)

// maxProbes bounds the renderings that the lines of one release's drift may cost.
const maxProbes = 40

// valueTracer finds the value of an entry that sets a field. It guesses by likeness, and proves a guess by changing the
// value and rendering again.
type valueTracer struct {
	release *Release
	wanted  effect.Rendering
	leaves  []*leaf
	probes  int
}

// leaf is a text, number or boolean in the entry's values.
type leaf struct {
	path  field.Path
	value any
	text  string
	// moves is what a change to it does, once it isProbed.
	moves    []effect.Move
	isProbed bool
}

func newValueTracer(r *Release, wanted effect.Rendering) *valueTracer {
	t := &valueTracer{release: r, wanted: wanted}
	field.Path{}.Walk(r.resolved.Values, func(path field.Path, value any) {
		if nudge(value) != nil {
			t.leaves = append(t.leaves, &leaf{path: slices.Clone(path), value: value, text: strings.TrimSpace(fmt.Sprint(values.Plain(value)))})
		}
	})
	return t
}

// nudge returns another value of the same type and form, or nil for a map, a list or null.
func nudge(value any) any {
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

// keyBehind returns the path of the value that gives a drifted field what it has lost, or nil.
func (t *valueTracer) keyBehind(ctx context.Context, drift compare.Drift) field.Path {
	if drift.Change.Type != report.TypeChanged && drift.Change.Type != report.TypeRemoved {
		return nil
	}
	for _, candidate := range t.candidates(drift) {
		if slices.ContainsFunc(t.movesOf(ctx, candidate), func(move effect.Move) bool { return candidate.explains(drift, move) }) {
			return candidate.path
		}
	}
	return nil
}

// candidates returns the leaves that a field holds or is named after, those that are both first.
func (t *valueTracer) candidates(drift compare.Drift) []*leaf {
	var texts []string
	field.Path{}.Walk([]any{drift.Change.Expected}, func(_ field.Path, value any) {
		if nudge(value) != nil {
			texts = append(texts, textOf(drift, value))
		}
	})
	likeness := func(l *leaf) (score int) {
		if slices.Contains(texts, l.text) {
			score++
		}
		if l.text != "" && slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, l.text) }) {
			score++
		}
		if name := l.path.Last().Key; name != "" && strings.EqualFold(name, drift.Change.Path.Last().Key) {
			score += 2
		}
		return score
	}

	candidates := slices.DeleteFunc(slices.Clone(t.leaves), func(l *leaf) bool { return likeness(l) == 0 })
	slices.SortStableFunc(candidates, func(a, b *leaf) int { return likeness(b) - likeness(a) })
	return candidates
}

// textOf returns a value of a drifted field as a values file would have it.
func textOf(drift compare.Drift, value any) string {
	text := fmt.Sprint(value)
	if decoded, err := base64.StdEncoding.DecodeString(text); err == nil && drift.Declared.IsSecret() && drift.Change.Path[0].Key == "data" {
		return string(decoded)
	}
	return text
}

func (t *valueTracer) movesOf(ctx context.Context, l *leaf) []effect.Move {
	if l.isProbed || t.probes >= maxProbes {
		return l.moves
	}
	l.isProbed = true
	t.probes++

	given := t.release.resolved.Values
	probe, err := t.release.Render(ctx, values.Set(given, l.path, nudge(l.value)))
	if err == nil {
		again := func() (effect.Rendering, error) {
			side, err := t.release.Render(ctx, given)
			return side.Rendering, err
		}
		l.moves, _ = effect.Between(effect.Side{Rendering: t.wanted, Again: again}, probe) // what fails proves nothing
	}
	return l.moves
}

// explains reports whether a move that the leaf causes shows it to be behind a drift. Where several values make up one
// field, as a repository and a tag do an image, it must be the leaf's own part that has changed.
func (l *leaf) explains(drift compare.Drift, move effect.Move) bool {
	change := drift.Change
	if move.Key != effect.KeyOf(drift.Declared) || !change.Path.Holds(move.Path) || move.Type == report.TypeAdded {
		return false
	}

	switch live := change.Actual.(type) {
	case []any:
		_, isScalar := move.Expected.(string)
		return isScalar && !slices.Contains(live, move.Expected)
	case string:
		return l.isEditedIn(textOf(drift, move.Expected), textOf(drift, move.Actual), textOf(drift, live))
	default:
		// A name decides what an item is called, and a switch whether it is there. Neither gives a value inside it.
		return move.Type == report.TypeChanged || l.path.Last().Key == "name"
	}
}

// isEditedIn reports whether a live text differs from the rendered one in the leaf's part, which a probe has shown.
func (l *leaf) isEditedIn(rendered, probed, live string) bool {
	moved := udiff.Strings(rendered, probed)
	if len(moved) == 0 {
		return false
	}

	// A probe changes the end of a value. Where the chart has reworked the value, that one place is all that is known.
	end := moved[len(moved)-1].End
	start := max(0, end-len(l.text))
	if !strings.HasSuffix(strings.TrimSpace(rendered[:end]), l.text) {
		start = moved[0].Start
	}
	// A text of several lines ends in a break, after which a line can be added.
	if strings.Contains(l.text, "\n") {
		end++
	}
	return slices.ContainsFunc(udiff.Strings(rendered, live), func(edit udiff.Edit) bool { return edit.Start <= end && edit.End >= start })
}
