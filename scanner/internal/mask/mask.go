// Package mask hides secrets in values that are about to be shown. It runs after the comparison, so it never hides
// that something changed.
package mask

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/scanner/internal/shape"
)

// Mode says what becomes of secrets.
type Mode int

// Hide hides what is taken for a secret, and Strict all that is not known to be harmless. Show leaves a Secret's data in
// base64, and ShowDecoded decodes what is text.
const (
	Hide Mode = iota
	Show
	ShowDecoded
	Strict
)

// Hides reports whether the mode hides anything.
func (m Mode) Hides() bool { return m == Hide || m == Strict }

// Masker masks the values of one object. With no Shape and an Object without a Resource, it masks a chart's values.
// It is not safe for concurrent use.
type Masker struct {
	Rules  *policy.Set
	Object *policy.Object
	Shape  *shape.Shape
	Mode   Mode
	// Copies hides the secrets that are known by their content, wherever they stand. It can be nil.
	Copies *Copies

	// These remember the verdicts on names, the last list that was read as a command, and the last map's hidden keys.
	names       map[string]bool
	lastCommand command
	lastKeys    map[string]string
	// sparesPlainWords is set while a field is masked that holds a name.
	sparesPlainWords bool
	// depth counts the texts around the one that is being masked.
	depth int
}

// command is a list of words, known by its first item, with its credentials hidden.
type command struct {
	first *any
	shown []string
}

// Value returns a copy of the value that stands at path in root, fit to be shown, and whether any of it is hidden.
func (m *Masker) Value(root any, path field.Path, value any) (shown any, hidden bool) {
	if !m.Mode.Hides() {
		return m.reveal(path, value), false
	}
	secret, s := m.locate(root, path)
	w := walk{Masker: m, root: root}
	shown = w.mask(slices.Clip(path), s, value, secret)
	return shown, w.hidden
}

// IsSecret reports whether the whole value at path in root is taken for a secret, as opposed to parts of it.
func (m *Masker) IsSecret(root any, path field.Path) bool {
	secret, _ := m.locate(root, path)
	return secret && m.Mode.Hides()
}

// HidesName reports whether what stands under a name is hidden.
func (m *Masker) HidesName(name string) bool { return m.Mode.Hides() && m.isSecretName(name) }

// IsSecretField reports whether a rule marks the field itself as secret.
func (m *Masker) IsSecretField(path field.Path) bool { return m.Rules.IsSecretField(m.Object, path) }

// locate returns whether a path leads into something secret, and the shape of what it leads to.
func (m *Masker) locate(at any, path field.Path) (secret bool, s *shape.Shape) {
	s = m.Shape
	for i := range path {
		secret = secret || m.opensSecret(path[:i+1], at, s)
		at, _ = path[i : i+1].Lookup(at)
		s = s.At(path[i : i+1])
	}
	return secret, s
}

// walk is the masking of one value.
type walk struct {
	*Masker
	root   any
	hidden bool
}

func (w *walk) mask(path field.Path, s *shape.Shape, value any, secret bool) any {
	child := func(step field.Step, inner *shape.Shape, content any) any {
		at := append(path, step) //nolint:gocritic // no path outlives the call
		return w.mask(at, inner, content, secret || w.opensSecret(at, value, s))
	}
	switch typed := value.(type) {
	case map[string]any:
		keys := w.hiddenKeys(typed, s, secret)
		w.hidden = w.hidden || len(keys) > 0
		shown := make(map[string]any, len(typed))
		for key, content := range typed {
			shown[cmp.Or(keys[key], key)] = child(field.Step{Key: key}, s.Field(key), content)
		}
		return shown
	case []any:
		shown := make([]any, len(typed))
		for i, item := range typed {
			shown[i] = child(field.Item(i, item), s.Item(), item)
		}
		return shown
	case nil:
		return nil
	default:
		return w.scalar(path, s, value, secret)
	}
}

func (w *walk) scalar(path field.Path, s *shape.Shape, value any, secret bool) any {
	text := fmt.Sprint(value)
	_, isText := value.(string)
	if len(path) == 2 && path[0].Key == "binaryData" {
		data, _ := base64.StdEncoding.DecodeString(text)
		secret = secret || w.Text(string(data)) != string(data)
	}

	// A switch is no credential, whatever its name.
	isWhollyHidden := secret && (!isSwitch(text) || w.isSecretObject() || w.IsSecretField(path))
	if w.Mode == Strict && isText && !isSwitch(text) && text != "" && !w.isHarmless(path, s, text) {
		isWhollyHidden = true
	}
	switch {
	case isText && wholeMark.MatchString(text) && w.Copies == nil:
		// A saved report has been masked before.
		w.hidden = true
		return value
	case isWhollyHidden && w.Copies == nil && strings.Contains(text, redacted):
		w.hidden = true
		return UnknownSize
	case isWhollyHidden:
		w.hidden = true
		return fmt.Sprintf("<redacted: %d bytes>", len(w.decoded(path, text)))
	case !isText && s.IsBuiltin():
		// A port is no secret, though a Secret may hold it.
		return value
	}

	w.sparesPlainWords = len(w.Copies.spans(text)) > 0 && w.Rules.IsHarmlessField(w.Object, path)
	masked := w.Text(w.asArgument(path, text))
	w.sparesPlainWords = false
	if masked == text {
		return value
	}
	w.hidden = true
	return masked
}

// asArgument returns a text without what shows to be a credential if the list that it stands in is read as a command.
func (w *walk) asArgument(path field.Path, text string) string {
	if len(path) < 2 || !path.Last().IsItem {
		return text
	}
	list := path.Parent()
	found, _ := list.Lookup(w.root)
	items, _ := found.([]any)
	index := path.Last().Index
	if index >= len(items) || items[index] != text {
		return text
	}

	if w.lastCommand.first != &items[0] {
		var lead []any
		if list.Last().Key == "args" {
			container, _ := list.Parent().Lookup(w.root)
			lead = field.Get[[]any](container, "command")
		}
		w.lastCommand = command{first: &items[0], shown: hideInArguments(lead, items)}
	}
	if w.lastCommand.shown == nil {
		return text
	}
	return w.lastCommand.shown[index]
}

func isSwitch(text string) bool { return text == "true" || text == "false" }

var secretLabel = regexp.MustCompile(`(?i)(?:passw(?:or)?d|passphrase|api[-_.]?key|token)$`)

// isLabelMap picks the maps that hold names by which objects are found, and seldom credentials.
func isLabelMap(key string, s *shape.Shape) bool {
	return key == "labels" || key == "matchLabels" || key == "nodeSelector" || (key == "selector" && s.IsBuiltin())
}

// opensSecret reports whether the last step of path, taken from parent, leads to something secret.
func (m *Masker) opensSecret(path field.Path, parent any, s *shape.Shape) bool {
	step := path.Last()
	switch {
	case m.isSecretObject() && !isPublicPartOfSecret(path), m.Rules.IsSecretField(m.Object, path):
		return true
	case step.IsItem:
		items, _ := parent.([]any)
		return step.Index > 0 && step.Index <= len(items) && m.isSecretFlag(items[step.Index-1]) && !isFlag(items[min(step.Index, len(items)-1)])
	// A schema describes a credential, and can hold one only as its default.
	case m.Object.Resource.Kind == "CustomResourceDefinition" && len(path) > 2 && path[0].Key == "spec" && path.Parent().Last().Key == "properties":
		return false
	case step.Key == "default" && len(path) > 2 && path[len(path)-3].Key == "properties":
		return m.isSecretName(path.Parent().Last().Key)
	// The values of a built-in selector are those of labels.
	case isValueKey(step.Key) && (step.Key != "values" || !s.IsBuiltin()) && m.isSecretPair(field.Get[map[string]any](parent)):
		return true
	case (step.Key == "data" || step.Key == "stringData") && len(path) > 1 && field.Get[string](parent, "kind") == "Secret":
		return true
	case s.Names(step.Key):
		return false
	case len(path) > 1 && isLabelMap(path.Parent().Last().Key, s):
		return secretLabel.MatchString(step.Key) && m.isSecretName(step.Key)
	default:
		return m.isSecretName(step.Key)
	}
}

func (m *Masker) isSecretObject() bool {
	return m.Object.Resource.Kind == "Secret" && m.Object.Resource.Group() == ""
}

// isPublicPartOfSecret lists what may be shown, so that a misspelt stringData is hidden too.
func isPublicPartOfSecret(path field.Path) bool {
	if path[0].Key == "metadata" {
		return len(path) == 1 || slices.Contains([]string{"name", "namespace", "labels", "finalizers", "ownerReferences"}, path[1].Key)
	}
	return slices.Contains([]string{"apiVersion", "kind", "type", "immutable"}, path[0].Key)
}

func (m *Masker) decoded(path field.Path, text string) string {
	if m.isSecretObject() && len(path) > 0 && path[0].Key == "data" {
		if data, err := base64.StdEncoding.DecodeString(text); err == nil {
			return string(data)
		}
	}
	return text
}

func (m *Masker) reveal(path field.Path, value any) any {
	if m.Mode != ShowDecoded || !m.isSecretObject() {
		return value
	}
	switch typed := value.(type) {
	case map[string]any:
		shown := make(map[string]any, len(typed))
		for key, content := range typed {
			shown[key] = m.reveal(path.With(field.Step{Key: key}), content)
		}
		return shown
	case string:
		if text := m.decoded(path, typed); utf8.ValidString(text) {
			return text
		}
	}
	return value
}
