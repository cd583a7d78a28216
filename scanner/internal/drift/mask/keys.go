package mask

import (
	"cmp"
	"maps"
	"reflect"
	"regexp"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/placeholder"
	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
)

// This file masks the keys of maps and of list items. The modes that hide anything hide the same keys, since the id of a
// finding hashes them.

// Path returns a copy of a path through root with its keys masked, and whether any of them is.
func (v *View) Path(root any, path field.Path) (shown field.Path, hidden bool) {
	shown = slices.Clone(path)
	if !v.Mode.Hides() {
		return shown, false
	}

	parent := root
	s := v.shape
	for i, step := range path {
		if masked := v.maskKey(step.Key, s); masked != step.Key {
			fields, _ := parent.(map[string]any)
			shown[i].Key = cmp.Or(v.numberedKey(step.Key, fields, s), masked)
			hidden = true
		}
		s = s.At(path[i : i+1])
		if v.maskSelector(&shown[i], path[:i+1], s) {
			hidden = true
		}
		parent, _ = path[i : i+1].Lookup(parent)
	}
	return shown, hidden
}

// maskSelector masks the keys by which a step selects a list item, such as [name=web]. path ends in that step, and s is the
// item's shape.
//
// A key that is a URL loses only its password. If a key holds anything else to hide, the selector is dropped, so that the
// item goes by its position. The result reports whether anything is hidden.
func (v *View) maskSelector(step *field.Step, path field.Path, s *shape.Shape) (hidden bool) {
	step.Selector = slices.Clone(step.Selector)
	for i, term := range step.Selector {
		shown := hideURLCredentials(term.Value)
		at := path.With(field.Step{Key: term.Key})

		view := v
		if v.isHarmless(at, s.Field(term.Key), shown) {
			view = v.In(OnlySecrets)
		}
		if v.IsSecretField(at) || view.maskKey(shown, nil) != shown {
			step.Selector = nil
			step.Repeat = 0
			return true
		}
		step.Selector[i].Value = shown
		hidden = hidden || shown != term.Value
	}
	return hidden
}

// Keys returns the keys that must be masked in fields, the map at a path, each with what to show in its place.
func (v *View) Keys(path field.Path, fields map[string]any) map[string]string {
	return v.maskedKeys(fields, v.shape.At(path))
}

// maskedKeys is Keys for a map of the shape s. Keys that would look the same are numbered, so that they stay apart.
func (v *View) maskedKeys(fields map[string]any, s *shape.Shape) map[string]string {
	var shown map[string]string
	for key := range fields {
		if masked := v.maskKey(key, s); masked != key {
			if shown == nil {
				shown = map[string]string{}
			}
			shown[key] = masked
		}
	}

	counts := map[string]int{}
	for _, key := range slices.Sorted(maps.Keys(shown)) {
		masked := shown[key]
		// A saved report can have keys that were masked before.
		for taken := true; taken; _, taken = fields[shown[key]] {
			counts[masked]++
			shown[key] = placeholder.Numbered(masked, counts[masked])
		}
	}
	return shown
}

// numberedKey returns what maskedKeys gives one key of a map, or "" if the map lacks it. It caches the last map, since one
// map can have thousands of findings.
func (v *View) numberedKey(key string, fields map[string]any, s *shape.Shape) string {
	last := v.lastKeys[v.Mode]
	if reflect.ValueOf(last.fields).UnsafePointer() != reflect.ValueOf(fields).UnsafePointer() {
		last = maskedMap{fields: fields, keys: v.maskedKeys(fields, s)}
		v.lastKeys[v.Mode] = last
	}
	return last.keys[key]
}

// maskedMap is a map with its masked keys.
type maskedMap struct {
	fields map[string]any
	keys   map[string]string
}

// maskKey returns a key of a map of the shape s as it may be shown: not at all if it holds a secret, and otherwise without
// its odd tokens.
func (v *View) maskKey(key string, s *shape.Shape) string {
	switch {
	case !v.Mode.Hides() || len(key) < minJudgedBytes || s.Names(key):
		return key
	case len(announcedSpans(key)) > 0, hideURLCredentials(key) != key, len(withoutPlainWords(key, v.known.spans(key))) > 0:
		return redacted
	case v.Mode == OnlySecrets:
		return key
	default:
		return hideOddTokens(key, v.known.isInName)
	}
}

// withoutPlainWords removes the spans that cover only a plain word of the text.
func withoutPlainWords(text string, spans []span) []span {
	return slices.DeleteFunc(spans, func(s span) bool { return isPlainWord(text[s.start:s.end]) })
}

// plainWord matches up to 14 characters in one case, without digits. Examples: `postgres`, `read-only`, `APP_USER`.
var plainWord = regexp.MustCompile(`^(?:[a-z][a-z._-]{0,13}|[A-Z][A-Z_]{0,13})$`)

// isPlainWord reports whether a text is a short name such as postgres or admin. A Secret that holds one as its user
// must not hide every image and role of that name.
func isPlainWord(text string) bool { return plainWord.MatchString(text) }
