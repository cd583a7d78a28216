package mask

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/shape"
)

// Value returns a masked copy of the value that stands at path in root, and whether any of it is hidden. root gives the
// context, such as the name of the variable that the value belongs to.
func (m *Masker) Value(root any, path field.Path, value any) (shown any, hidden bool) {
	if !m.Mode.Hides() {
		return m.reveal(path, value), false
	}

	isSecret, s := m.locate(root, path)
	w := valueWalk{Masker: m, root: root}
	shown = w.mask(slices.Clip(path), s, value, isSecret)
	return shown, w.hidden
}

// valueWalk is the state of one call of Value.
type valueWalk struct {
	*Masker
	root any
	// hidden is set once anything has been hidden.
	hidden bool
}

// mask returns a masked copy of a value of the shape s. isSecret says that the path has led into something secret.
func (w *valueWalk) mask(path field.Path, s *shape.Shape, value any, isSecret bool) any {
	maskChild := func(step field.Step, childShape *shape.Shape, child any) any {
		childPath := append(path, step) //nolint:gocritic // no path outlives the call
		return w.mask(childPath, childShape, child, isSecret || w.entersSecret(childPath, value, s))
	}

	switch typed := value.(type) {
	case map[string]any:
		hiddenKeys := w.hiddenKeys(typed, s, isSecret)
		if len(hiddenKeys) > 0 {
			w.hidden = true
		}

		shown := make(map[string]any, len(typed))
		for key, child := range typed {
			shown[cmp.Or(hiddenKeys[key], key)] = maskChild(field.Step{Key: key}, s.Field(key), child)
		}
		return shown
	case []any:
		shown := make([]any, len(typed))
		for i, item := range typed {
			shown[i] = maskChild(field.Item(i, item), s.Item(), item)
		}
		return shown
	case nil:
		return nil
	default:
		return w.maskScalar(path, s, value, isSecret)
	}
}

// maskScalar returns a text, number or boolean as it may be shown: as it is, with parts hidden, or as only its size.
func (w *valueWalk) maskScalar(path field.Path, s *shape.Shape, value any, isSecret bool) any {
	text := fmt.Sprint(value)
	_, isText := value.(string)

	isSecret = isSecret || w.isSecretBinaryData(path, text)
	// A boolean is no credential, whatever its name. It is hidden only in a Secret, or where a rule marks its field.
	hidesAll := isSecret && (!isBoolean(text) || w.isSecretObject() || w.IsSecretField(path))
	if isText && w.Mode == Strict && !w.isShownByStrict(path, s, text) {
		hidesAll = true
	}

	// A saved report comes without Copies, and has been masked before.
	mayBeMasked := w.Copies == nil

	switch {
	case mayBeMasked && isText && wholeMark.MatchString(text):
		w.hidden = true
		return value
	case mayBeMasked && hidesAll && strings.Contains(text, redacted):
		w.hidden = true
		return UnknownSize
	case hidesAll:
		w.hidden = true
		return fmt.Sprintf("<redacted: %d bytes>", len(w.decodeData(path, text)))
	case !isText && s.IsBuiltin():
		// A number in a built-in field, such as a port, is no secret even if a Secret holds the same number.
		return value
	}

	masked := w.maskParts(path, text)
	if masked == text {
		return value
	}
	w.hidden = true
	return masked
}

// maskParts returns the text of a field with the credentials inside it hidden.
func (w *valueWalk) maskParts(path field.Path, text string) string {
	w.keepsPlainWords = len(w.Copies.spans(text)) > 0 && w.Rules.IsHarmlessField(w.Object, path)
	masked := w.Text(w.maskArgument(path, text))
	w.keepsPlainWords = false
	return masked
}

// isSecretBinaryData reports whether a text is an entry of a ConfigMap's binaryData with a credential in it.
func (m *Masker) isSecretBinaryData(path field.Path, text string) bool {
	if len(path) != 2 || path[0].Key != "binaryData" {
		return false
	}
	data, _ := base64.StdEncoding.DecodeString(text) // what came before a fault is enough
	return m.Text(string(data)) != string(data)
}

func isBoolean(text string) bool { return text == "true" || text == "false" }

// decodeData decodes a text that stands in a Secret's data. It returns any other text as it is.
func (m *Masker) decodeData(path field.Path, text string) string {
	if !m.isSecretObject() || len(path) == 0 || path[0].Key != "data" {
		return text
	}

	data, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return text
	}
	return string(data)
}

// reveal returns a value for the modes that hide nothing. ShowDecoded decodes a Secret's data where that gives UTF-8.
func (m *Masker) reveal(path field.Path, value any) any {
	if m.Mode != ShowDecoded || !m.isSecretObject() {
		return value
	}

	switch typed := value.(type) {
	case map[string]any:
		shown := make(map[string]any, len(typed))
		for key, child := range typed {
			shown[key] = m.reveal(path.With(field.Step{Key: key}), child)
		}
		return shown
	case string:
		if text := m.decodeData(path, typed); utf8.ValidString(text) {
			return text
		}
	}
	return value
}
