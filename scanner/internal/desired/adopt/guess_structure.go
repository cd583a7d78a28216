package adopt

import (
	"reflect"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// guessStructures guesses that a template copies a map or a list from the values, as with toYaml. It tries each map and list
// on the way to the changed field, the innermost first. root is the rendered object, or a document that it holds as text.
func (g *guesser) guessStructures(root map[string]any, change diff.Change) {
	for depth := len(change.Path); depth > 0; depth-- {
		outer := change.Path[:depth]
		inner := change.Path[depth:]
		isScalarField := len(inner) == 0 && isScalar(change.Value())
		if outer.Last().IsItem || isScalarField {
			continue
		}

		rendered, _ := outer.Declared().Lookup(root)
		nameWords := splitWords(outer.Last().Key)
		depthPenalty := max(0, len(inner)-1)
		for _, k := range g.keys {
			score := nameScore(k.words, nameWords)
			if isPartOf(k.value, rendered) {
				score += sameValueScore
			}
			if score > 0 && !k.path.Last().IsItem {
				g.guessStructure(k, rendered, inner, change, score-depthPenalty)
			}
		}
	}
}

// guessStructure guesses that one key gives a rendered map or list. inner leads from there to the changed field.
func (g *guesser) guessStructure(k key, rendered any, inner field.Path, change diff.Change, score int) {
	current, ok := structureIn(k.value)
	if !ok {
		return
	}
	_, isYAMLText := k.value.(string)
	if isYAMLText {
		score -= unlikelyPenalty
	}

	addChanged := func(base any, score int) {
		value, ok := applyChange(base, rendered, inner, change)
		if !ok {
			return
		}
		if isYAMLText && value != nil {
			text, _ := yaml.Marshal(value) // it came from JSON
			value = string(text)
		}
		g.add(k, value, score)
	}
	addChanged(current, score)

	// A key that is not set does not show its type, and some charts build a list from a map.
	_, isList := rendered.([]any)
	_, becomesList := change.Actual.([]any)
	givesList := isList || (becomesList && len(inner) == 0)
	if current == nil && givesList {
		addChanged(values.Table{}, score-sharedWordScore)
	}

	// A chart can render a preset while a key is empty. A value then replaces the preset, and so must repeat all of it.
	isInsideItem := len(inner) > 0 && slices.ContainsFunc(inner.Parent(), func(step field.Step) bool { return step.IsItem })
	if rendered != nil && !isInsideItem {
		addChanged(rendered, score-unlikelyPenalty)
	}
}

// structureIn returns the map or list that a key's value stands for, or nil if it is empty. ok is false for any other value.
// A string is parsed, since some charts take YAML as text to pass it through tpl.
func structureIn(value any) (structure any, ok bool) {
	if text, isText := value.(string); isText {
		var parsed any
		if err := yaml.Unmarshal([]byte(text), &parsed); err != nil {
			return nil, false
		}
		value = parsed
	}
	return value, value == nil || !isScalar(value)
}

// isPartOf reports whether part is a map or list that is not empty, and all that it holds is in whole too.
func isPartOf(part, whole any) bool {
	switch typed := part.(type) {
	case values.Table:
		for name, inPart := range typed {
			inWhole := field.Get[any](whole, name)
			if !reflect.DeepEqual(inPart, inWhole) && !isPartOf(inPart, inWhole) {
				return false
			}
		}
		return len(typed) > 0
	case []any:
		return len(typed) > 0 && len(values.Subtract(typed, field.Get[[]any](whole))) == 0
	default:
		return false
	}
}
