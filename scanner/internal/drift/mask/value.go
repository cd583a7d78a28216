package mask

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/placeholder"
	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
)

// Value returns a masked copy of the value that stands at path in root, and whether any of it is hidden. root gives the
// context, such as the name of the variable that the value belongs to.
func (v *View) Value(root any, path field.Path, value any) (shown any, hidden bool) {
	if !v.Mode.Hides() {
		return v.reveal(path, value), false
	}

	isSecret, s := v.locate(root, path)
	w := valueWalk{View: v, root: root}
	shown = w.mask(slices.Clip(path), s, value, isSecret)
	return shown, w.hidden
}

// valueWalk is the state of one call of Value.
type valueWalk struct {
	*View
	root any
	// hidden is set once anything has been hidden.
	hidden bool
}

// mask returns a masked copy of a value of the shape s. isSecret says that the path has led into something secret.
func (w *valueWalk) mask(path field.Path, s *shape.Shape, value any, isSecret bool) any {
	maskChild := func(step field.Step, childShape *shape.Shape, child any) any {
		childPath := append(path, step) //nolint:gocritic // no path outlives the call
		return w.mask(childPath, childShape, child, w.isSecretAfter(childPath, value, s, isSecret))
	}

	switch typed := value.(type) {
	case map[string]any:
		hiddenKeys := w.maskedKeys(typed, s)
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

	// A boolean is no credential, whatever its name. It is hidden only in a Secret, or where a rule marks its field.
	hidesAll := isSecret && (!isBoolean(text) || w.isSecretObject() || w.IsSecretField(path))
	if isText && !hidesAll && w.isStrict() && !w.isShownByStrict(path, s, text) {
		hidesAll = true
	}

	// The first two cases are those of a saved report, which has been masked before.
	switch {
	case isText && placeholder.IsWhole(text):
		w.hidden = true
		return value
	case hidesAll && placeholder.In(text):
		w.hidden = true
		return placeholder.UnknownSize
	case hidesAll:
		w.hidden = true
		return placeholder.Sized(len(w.decodeData(path, text)))
	case !isText && s.IsBuiltin():
		// A number in a built-in field, such as a port, is no secret even if a Secret holds the same number.
		return value
	}

	// A number is no token, and so is hidden only as a secret.
	w.inHarmlessField = !isText || w.isHarmless(path, s, text)
	masked := w.Text(w.maskArgument(path, text))
	w.inHarmlessField = false
	if masked == text {
		return value
	}
	w.hidden = true
	return masked
}

// isStrict reports whether free text is left out: in strict mode, and where it cannot be told from a Secret's content.
func (v *View) isStrict() bool { return v.Mode == Strict || (v.Mode == Hide && v.known.lacksSecret()) }

func isBoolean(text string) bool { return text == "true" || text == "false" }

// decodeData decodes a text that stands in a Secret's data. It returns any other text as it is.
func (v *View) decodeData(path field.Path, text string) string {
	if !v.isSecretObject() || len(path) == 0 || path[0].Key != "data" {
		return text
	}

	data, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return text
	}
	return string(data)
}

// reveal returns a value for the modes that hide nothing. ShowDecoded decodes a Secret's data where that gives UTF-8.
func (v *View) reveal(path field.Path, value any) any {
	if v.Mode != ShowDecoded || !v.isSecretObject() {
		return value
	}

	switch typed := value.(type) {
	case map[string]any:
		shown := make(map[string]any, len(typed))
		for key, child := range typed {
			shown[key] = v.reveal(path.With(field.Step{Key: key}), child)
		}
		return shown
	case string:
		if text := v.decodeData(path, typed); utf8.ValidString(text) {
			return text
		}
	}
	return value
}
