package adopt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// The files guess*.go propose changes to the values that might make the chart render a live field. They go by the likeness
// of names and values, and render nothing. Most guesses are wrong, and the right one may be missing.

// guess is one proposed change to the values that templates see.
type guess struct {
	// Settings are to be made together. There is at least one, and all lie under the same top-level key.
	Settings []setting
	score    int
}

// id returns a text that only guesses with the same settings share.
func (g guess) id() string {
	var id strings.Builder
	for _, setting := range g.Settings {
		id.WriteString(setting.Path.Pointer())
		id.Write(object.JSON(setting.Value))
	}
	return id.String()
}

// setting gives a value at a path. A nil Value removes what is there.
type setting struct {
	Path  field.Path
	Value any
}

// renderedObject is an object as the chart renders it now.
type renderedObject struct {
	Resource report.Resource
	Fields   map[string]any
}

// Guesses returns the guesses for some changes from a rendered object to the live one, the likeliest first.
func (c *keyIndex) Guesses(object renderedObject, changes []diff.Change) []guess {
	var all []guess
	for _, change := range changes {
		g := guesser{keys: c.keys, target: c.newTarget(object, change.Path)}
		g.guessField(object.Fields, change)
		g.guessToggles(change)
		all = append(all, g.guesses...)
	}

	slices.SortStableFunc(all, func(a, b guess) int { return cmp.Compare(b.score, a.score) })
	return withoutRepeats(all)
}

// withoutRepeats removes each guess that has the same settings as an earlier one.
func withoutRepeats(guesses []guess) []guess {
	seen := map[string]bool{}
	return slices.DeleteFunc(guesses, func(g guess) bool {
		id := g.id()
		isRepeat := seen[id]
		seen[id] = true
		return isRepeat
	})
}

// guesser collects the guesses for one field. Each of its guess methods stands for one way in which templates use values.
type guesser struct {
	keys    []key
	target  target
	guesses []guess
}

// add records the guess that a key should have a value. score rates the match that led to the guess, and add raises or
// lowers it by the key's relevance to the field.
func (g *guesser) add(k key, value any, score int) {
	g.guesses = append(g.guesses, guess{
		Settings: []setting{{Path: k.path, Value: value}},
		score:    score + g.target.relevance(k),
	})
}

// guessField makes the guesses that suit the type of a changed field. object holds the rendered fields.
func (g *guesser) guessField(object map[string]any, change diff.Change) {
	if len(change.Path) == 0 {
		return
	}
	g.guessStructures(object, change)

	renderedItems, wasList := change.Expected.([]any)
	liveItems, isList := change.Actual.([]any)
	switch {
	case wasList || isList:
		g.guessItems(renderedItems, liveItems)
	case change.Path.Last().IsItem:
		g.guessItems(values.ListOf(change.Expected), values.ListOf(change.Actual))
	case isScalar(change.Expected) && isScalar(change.Actual):
		name := fieldName(change.Path)
		g.guessScalar(name, change.Expected, change.Actual, 0)
		g.guessText(name, field.Get[string](change.Expected), field.Get[string](change.Actual))
	}
}

// guessToggles guesses that a boolean, such as metrics.enabled, switches the field or the whole object on or off.
func (g *guesser) guessToggles(change diff.Change) {
	if change.Type == report.TypeChanged {
		return
	}
	for _, k := range g.keys {
		isOn, isBoolean := k.value.(bool)
		if isBoolean && g.target.relevance(k) > 0 {
			g.add(k, !isOn, countShared(k.words, g.target.words)-unlikelyPenalty)
		}
	}
}

// fieldName returns the name to match keys against. For the value of an environment variable, that is the variable's name.
func fieldName(path field.Path) string {
	if len(path) > 1 && path.Last().Key == "value" {
		return cmp.Or(itemName(path.Parent().Last()), "value")
	}
	return path.Last().Key
}

// itemName returns the name by which a step selects a list's item, or "".
func itemName(step field.Step) string {
	for _, term := range step.Selector {
		if term.Key == "name" {
			return term.Value
		}
	}
	return ""
}
