// Package guess proposes changes to a chart's values that might make it render a live field. It goes by the likeness of
// names and values, and renders nothing: most guesses are wrong, and whoever uses one must prove it.
package guess

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/diff"
	"github.com/driftscan/driftscan/scanner/internal/present"
	"github.com/driftscan/driftscan/scanner/internal/values"
)

// Guess is one change to the values that templates see.
type Guess struct {
	Settings []Setting
	score    int
}

// Setting gives a value at a path. A nil Value takes it away.
type Setting struct {
	Path  field.Path
	Value any
}

// Chart is the values of one chart, as a release has them.
type Chart struct {
	keys []key
	// templates holds the text of each template, under the name that a manifest gives it.
	templates map[string][]byte
	// subcharts holds the path of each subchart's values.
	subcharts []field.Path
}

// key is a place in the values. value is nil where only a template knows of it.
type key struct {
	path  field.Path
	value any
	// words are those of its own name.
	words []string
}

var valueMention = regexp.MustCompile(`\.Values((?:\.\w+)+)`)

// NewChart indexes a chart's values, which are Plain and have the defaults merged in.
func NewChart(computed values.Table, templates map[string][]byte) *Chart {
	c := &Chart{templates: templates}
	known := map[string]bool{}
	add := func(path field.Path, value any) {
		// Helm copies the global values into every subchart's.
		isCopy := slices.ContainsFunc(path[1:], func(step field.Step) bool { return step.Key == "global" })
		if !isCopy && !known[path.Pointer()] {
			known[path.Pointer()] = true
			c.keys = append(c.keys, key{path: slices.Clone(path), value: value, words: words(values.Key(path).Last().Key + nameInItem(path))})
		}
	}
	field.Path{}.Walk(computed, add)

	// Many charts leave a key out of their defaults, or have it only in a comment.
	for name, text := range templates {
		root := valuesRoot(name)
		if len(root) > 0 && !slices.ContainsFunc(c.subcharts, func(other field.Path) bool { return other.Pointer() == root.Pointer() }) {
			c.subcharts = append(c.subcharts, root)
		}
		for _, found := range valueMention.FindAllSubmatch(text, -1) {
			path := slices.Concat(root, field.Keys(strings.Split(string(found[1][1:]), ".")...))
			if len(values.Divergence(computed, nil, path)) == len(path) {
				add(path, nil)
			}
		}
	}
	slices.SortFunc(c.keys, func(a, b key) int { return strings.Compare(a.path.Pointer(), b.path.Pointer()) })
	return c
}

// nameInItem returns the last key of a path that leads into a list, after a space.
func nameInItem(path field.Path) string {
	if len(values.Key(path)) == len(path) {
		return ""
	}
	return " " + path.Last().Key
}

// valuesRoot returns where the values of a template's chart stand, given a name such as app/charts/db/templates/a.yaml.
func valuesRoot(template string) (root field.Path) {
	parts := strings.Split(template, "/")
	for i := 1; i+1 < len(parts) && parts[i] == "charts"; i += 2 {
		root = append(root, field.Step{Key: parts[i+1]})
	}
	return root
}

// Object is an object as the chart renders it now.
type Object struct {
	Resource report.Resource
	Fields   map[string]any
}

// For returns the guesses for some changes from an object to its live form, the likeliest first.
func (c *Chart) For(object Object, changes []diff.Change) []Guess {
	var all []Guess
	for _, change := range changes {
		g := guesser{Chart: c, place: c.placeOf(object, change.Path)}
		g.change(object.Fields, change)
		g.switches(change)
		all = append(all, g.found...)
	}

	slices.SortStableFunc(all, func(a, b Guess) int { return cmp.Compare(b.score, a.score) })
	seen := map[string]bool{}
	return slices.DeleteFunc(all, func(g Guess) bool {
		var id strings.Builder
		for _, s := range g.Settings {
			id.WriteString(s.Path.Pointer())
			id.Write(present.JSON(s.Value))
		}
		isRepeated := seen[id.String()]
		seen[id.String()] = true
		return isRepeated
	})
}

// guesser gathers the guesses for one field.
type guesser struct {
	*Chart
	place place
	found []Guess
}

// add records a guess about one key. score rates the guess itself, and the key's nearness to the field is added to it.
func (g *guesser) add(k key, value any, score int) {
	g.found = append(g.found, Guess{Settings: []Setting{{Path: k.path, Value: value}}, score: score + g.place.nearness(k)})
}

// change guesses at a change inside root, which is an object or a document that one holds as text.
func (g *guesser) change(root map[string]any, change diff.Change) {
	if len(change.Path) == 0 {
		return
	}
	g.structures(root, change)

	name := nameOf(change.Path)
	before, wasList := change.Expected.([]any)
	after, isList := change.Actual.([]any)
	switch {
	case wasList || isList:
		g.items(before, after)
	case change.Path.Last().IsItem:
		g.items(listOf(change.Expected), listOf(change.Actual))
	case isScalar(change.Expected) && isScalar(change.Actual):
		g.scalar(name, change.Expected, change.Actual, 0)
		g.text(name, field.Get[string](change.Expected), field.Get[string](change.Actual))
	}
}

// nameOf returns what a field is called. The value of a variable goes by the variable's name.
func nameOf(path field.Path) string {
	if len(path) > 1 && path.Last().Key == "value" {
		return cmp.Or(itemName(path.Parent().Last()), "value")
	}
	return path.Last().Key
}

func itemName(step field.Step) string {
	for _, term := range step.Selector {
		if term.Key == "name" {
			return term.Value
		}
	}
	return ""
}

func listOf(item any) []any {
	if item == nil {
		return nil
	}
	return []any{item}
}

// isScalar reports whether a value is neither a map nor a list.
func isScalar(value any) bool {
	switch value.(type) {
	case map[string]any, []any:
		return false
	default:
		return true
	}
}

// switches guesses that a boolean turns the field or the object on or off.
func (g *guesser) switches(change diff.Change) {
	if change.Type == report.TypeChanged {
		return
	}
	for _, k := range g.keys {
		isOn, isSwitch := k.value.(bool)
		if isSwitch && g.place.nearness(k) > 0 {
			g.add(k, !isOn, g.place.shared(k.words)-unlikely)
		}
	}
}
