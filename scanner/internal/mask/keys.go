package mask

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/shape"
)

// This file masks names: the keys of maps and of list items. The id of a finding hashes them, so a name is hidden only
// on strong signs.

// Path returns a path through root with its secret keys hidden, and whether there are any.
func (m *Masker) Path(root any, path field.Path) (shown field.Path, hidden bool) {
	shown = slices.Clone(path)
	at := root
	s := m.Shape
	secret := false
	for i, step := range path {
		if fields, _ := at.(map[string]any); !step.IsItem && m.key(step.Key, s, secret) != step.Key {
			shown[i].Key = m.keyAmong(step.Key, fields, s, secret)
			hidden = true
		}
		hidden = m.hideSelector(&shown[i], path[:i+1]) || hidden

		secret = secret || m.opensSecret(path[:i+1], at, s)
		at, _ = path[i : i+1].Lookup(at)
		s = s.At(path[i : i+1])
	}
	return shown, hidden
}

// hideSelector masks the keys of the item that a path ends in. They can be a URL with a password in it.
func (m *Masker) hideSelector(step *field.Step, path field.Path) (hidden bool) {
	step.Selector = slices.Clone(step.Selector)
	for i, term := range step.Selector {
		shown := URLPasswords(term.Value)
		// Without its keys, the item goes by its position.
		if m.IsSecretField(path.With(field.Step{Key: term.Key})) || m.key(shown, nil, false) != shown {
			step.Selector = nil
			step.Repeat = 0
			return true
		}
		step.Selector[i].Value = shown
	}
	return false
}

// Keys returns how to show those keys of the map at path in root that are not shown as they are.
func (m *Masker) Keys(root any, path field.Path, fields map[string]any) map[string]string {
	secret, s := m.locate(root, path)
	return m.hiddenKeys(fields, s, secret)
}

// hiddenKeys numbers the hidden keys after the first, so that they stay apart.
func (m *Masker) hiddenKeys(fields map[string]any, s *shape.Shape, secret bool) map[string]string {
	var hidden map[string]string
	for key := range fields {
		if m.key(key, s, secret) != key {
			if hidden == nil {
				hidden = map[string]string{}
			}
			hidden[key] = redacted
		}
	}
	for i, key := range slices.Sorted(maps.Keys(hidden)) {
		if i > 0 {
			hidden[key] = fmt.Sprintf("%s#%d", redacted, i+1)
		}
	}
	return hidden
}

// keyAmong is hiddenKeys for one key. It remembers the last map, which can have thousands of findings.
func (m *Masker) keyAmong(key string, fields map[string]any, s *shape.Shape, secret bool) string {
	if _, isKnown := m.lastKeys[key]; !isKnown {
		m.lastKeys = m.hiddenKeys(fields, s, secret)
	}
	if shown, isKnown := m.lastKeys[key]; isKnown {
		return shown
	}
	return redacted
}

// key returns a key of a map of the given shape as it may be shown. secret says that the map's values are hidden.
func (m *Masker) key(key string, s *shape.Shape, secret bool) string {
	const minBytes = 8
	if !m.Mode.Hides() || len(key) < minBytes || s.Names(key) {
		return key
	}
	isSuspect := (secret && !m.isSecretObject()) || m.Mode == Strict
	hasShape := len(m.shapeSpans(key)) > 0 || URLPasswords(key) != key
	if (isSuspect && looksRandom(key)) || hasShape || len(withoutPlainWords(key, m.Copies.spans(key))) > 0 {
		return redacted
	}
	return key
}

// withoutPlainWords returns the spans of a text that are more than a word that anyone might choose as a name.
func withoutPlainWords(text string, spans []span) []span {
	return slices.DeleteFunc(spans, func(s span) bool { return IsPlainWord(text[s.start:s.end]) })
}

var plainWord = regexp.MustCompile(`^(?:[a-z][a-z._-]{0,13}|[A-Z][A-Z_]{0,13})$`)

// IsPlainWord reports whether a text is a short name such as postgres or admin. A Secret that holds one as its user
// must not hide every image and role of that name.
func IsPlainWord(text string) bool { return plainWord.MatchString(text) }
