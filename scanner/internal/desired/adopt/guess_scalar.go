package adopt

import (
	"strconv"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// maxPlainDigits is the length of the longest whole number that a template prints without an exponent. Helm reads every
// number in a values file as a float, so 1000000 comes out as 1e+06: https://github.com/helm/helm/issues/12195.
const maxPlainDigits = 6

// guessScalar guesses that a field is a copy of one key: a key with a name like the field's, or with its rendered value.
// Either value can be nil. bonus is added to each guess's score.
func (g *guesser) guessScalar(name string, rendered, live any, bonus int) {
	nameWords := splitWords(name)
	renderedText := textOf(rendered)
	liveText := textOf(live)

	for _, k := range g.keys {
		if !isScalar(k.value) {
			continue
		}
		keyText := textOf(k.value)
		score := nameScore(k.words, nameWords)
		if renderedText != "" && keyText == renderedText {
			score += sameValueScore
		}
		if score == 0 || keyText == liveText {
			continue
		}

		g.add(k, withTypeOf(k.value, live), score+bonus)
		// A long number may come out right only as a string.
		if len(liveText) > maxPlainDigits {
			g.add(k, liveText, score+bonus-1)
		}
	}
}

// withTypeOf converts a value to the type of the old one that it replaces, if that loses nothing. So "3" becomes a number in
// place of a number, and "2.20" stays a string.
func withTypeOf(old, value any) any {
	text := textOf(value)
	switch old.(type) {
	case bool:
		if text == "true" || text == "false" {
			return text == "true"
		}
	case int64, float64:
		parsed, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return value
		}
		if number := values.Plain[any](parsed); textOf(number) == text {
			return number
		}
	case string:
		// Charts use "" for a key of any type that is not set.
		_, isInteger := value.(int64)
		if !isInteger || old != "" {
			return text
		}
	}
	return value
}

// isScalar reports whether a value is neither a map nor a list. It is true of nil.
func isScalar(value any) bool {
	return !field.IsComposite(value)
}
