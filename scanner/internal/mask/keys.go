package mask

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/shape"
)

// This file masks the keys of maps and of list items. The id of a finding hashes them, and hiding one changes the id, so
// a key is hidden only on strong signs.

// Path returns a copy of a path through root with its secret keys hidden, and whether there are any.
func (m *Masker) Path(root any, path field.Path) (shown field.Path, hidden bool) {
	shown = slices.Clone(path)
	parent := root
	s := m.Shape
	inSecret := false

	for i, step := range path {
		if !step.IsItem && m.hidesKey(step.Key, s, inSecret) {
			fields, _ := parent.(map[string]any)
			shown[i].Key = m.markFor(step.Key, fields, s, inSecret)
			hidden = true
		}
		if m.maskSelector(&shown[i], path[:i+1]) {
			hidden = true
		}

		inSecret = inSecret || m.entersSecret(path[:i+1], parent, s)
		parent, _ = path[i : i+1].Lookup(parent)
		s = s.At(path[i : i+1])
	}
	return shown, hidden
}

// maskSelector masks the keys by which a step selects a list item, such as [name=web]. path ends in that step.
//
// A key that is a URL loses only its password. If a key is secret as a whole, the selector is dropped, so that the item
// goes by its position. The result reports only that.
func (m *Masker) maskSelector(step *field.Step, path field.Path) (dropped bool) {
	step.Selector = slices.Clone(step.Selector)
	for i, term := range step.Selector {
		shown := hideURLCredentials(term.Value)
		if m.IsSecretField(path.With(field.Step{Key: term.Key})) || m.hidesKey(shown, nil, false) {
			step.Selector = nil
			step.Repeat = 0
			return true
		}
		step.Selector[i].Value = shown
	}
	return false
}

// Keys returns the keys that must be hidden in fields, the map at path in root, each with the mark to show in its place.
func (m *Masker) Keys(root any, path field.Path, fields map[string]any) map[string]string {
	inSecret, s := m.locate(root, path)
	return m.hiddenKeys(fields, s, inSecret)
}

// hiddenKeys returns the mark for each key of a map that must be hidden. The marks after the first are numbered, as in
// <redacted>#2, so that the keys stay apart.
func (m *Masker) hiddenKeys(fields map[string]any, s *shape.Shape, inSecret bool) map[string]string {
	var marks map[string]string
	for key := range fields {
		if !m.hidesKey(key, s, inSecret) {
			continue
		}
		if marks == nil {
			marks = map[string]string{}
		}
		marks[key] = redacted
	}

	for i, key := range slices.Sorted(maps.Keys(marks)) {
		if i > 0 {
			marks[key] = fmt.Sprintf("%s#%d", redacted, i+1)
		}
	}
	return marks
}

// markFor returns the mark that hiddenKeys gives one key of a map. It caches the last map, since one map can have
// thousands of findings.
func (m *Masker) markFor(key string, fields map[string]any, s *shape.Shape, inSecret bool) string {
	if _, isCached := m.lastKeys[key]; !isCached {
		m.lastKeys = m.hiddenKeys(fields, s, inSecret)
	}
	if mark, isInMap := m.lastKeys[key]; isInMap {
		return mark
	}
	return redacted
}

// hidesKey reports whether a key must be hidden, in a map of the shape s. inSecret says that the map's values are hidden.
func (m *Masker) hidesKey(key string, s *shape.Shape, inSecret bool) bool {
	const minBytes = 8
	if !m.Mode.Hides() || len(key) < minBytes || s.Names(key) {
		return false
	}
	if key == redacted {
		// It was hidden before the report was saved.
		return false
	}

	// A map under a name such as `tokens` can have credentials as its keys. The keys of a Secret are only names.
	hidesRandomKeys := m.Mode == Strict || (inSecret && !m.isSecretObject())
	if hidesRandomKeys && looksRandom(key) {
		return true
	}
	if len(m.tokenSpans(key)) > 0 || hideURLCredentials(key) != key {
		return true
	}
	return len(withoutPlainWords(key, m.Copies.spans(key))) > 0
}

// withoutPlainWords removes the spans that cover only a plain word of the text.
func withoutPlainWords(text string, spans []span) []span {
	return slices.DeleteFunc(spans, func(s span) bool { return IsPlainWord(text[s.start:s.end]) })
}

// plainWord matches up to 14 characters in one case, without digits. Examples: `postgres`, `read-only`, `APP_USER`.
var plainWord = regexp.MustCompile(`^(?:[a-z][a-z._-]{0,13}|[A-Z][A-Z_]{0,13})$`)

// IsPlainWord reports whether a text is a short name such as postgres or admin. A Secret that holds one as its user
// must not hide every image and role of that name.
func IsPlainWord(text string) bool { return plainWord.MatchString(text) }
