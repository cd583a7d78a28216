package mask

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/digest"
	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/placeholder"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
)

// This file makes a change fit to be shown: masked, bounded, and as a diff where that reads better. A value that was cut is
// no longer whole, so it is for people to read, and cannot be applied.

// Shown is what a report shows of a change. Its fields are those of [report.Finding].
type Shown struct {
	// Expected is nil for an addition, and Actual for a removal.
	Expected, Actual json.RawMessage
	// Redacted says that something was masked, and Truncated that something was cut.
	Redacted, Truncated bool
	// Digest is set if something was cut. It hashes the masked values before the cut.
	Digest string
	// Diff is a unified diff, for texts of several lines and for long maps and lists.
	Diff string
	// ChangedKeys names the keys that differ between two texts that hold YAML or JSON.
	ChangedKeys []string
}

// ShowChange returns the values of a change between the objects declared and live. context is the number of unchanged lines
// around each change in a diff.
func ShowChange(change diff.Change, declared, live any, view *View, context int) Shown {
	expected := maskSide(view, declared, change.Path.Declared(), change.Expected)
	actual := maskSide(view, live, change.Path, change.Actual)

	v := Shown{Redacted: expected.isMasked || actual.isMasked}
	v.Expected, v.Actual = RealSides(diff.Change{Type: change.Type, Expected: expected.shown, Actual: actual.shown})
	isLong := max(len(v.Expected), len(v.Actual)) > maxValueBytes

	// Even the keys and the number of lines would tell something of a secret.
	if !expected.isSecret && !actual.isSecret && view.Mode != Strict {
		from, fromIsText := expected.asLines()
		to, toIsText := actual.asLines()
		areTexts := fromIsText && toIsText
		areStructures := !fromIsText && !toIsText

		if areTexts {
			v.ChangedKeys = changedKeys(from.Text, to.Text, view)
		}
		areMultilineTexts := areTexts && (spansLines(from.Text) || spansLines(to.Text))
		if areMultilineTexts || (areStructures && isLong) {
			v.Diff, v.Truncated = cutDiff(diff.Unified(from, to, context))
		}
	}

	if isLong || v.Truncated {
		v.Truncated = true
		v.Digest = digest.Of(v.Expected, v.Actual)
		v.Expected, v.Actual = cutValues(expected.shown, actual.shown, v.Expected, v.Actual)
	}
	return v
}

// ShowSizes returns a change in its fully masked form, which shows only the size of each side.
func ShowSizes(change diff.Change) Shown {
	change.Expected = sizeOf(change.Expected)
	change.Actual = sizeOf(change.Actual)
	v := Shown{Redacted: true}
	v.Expected, v.Actual = RealSides(change)
	return v
}

func sizeOf(value any) string {
	text, isText := value.(string)
	if !isText {
		text = string(object.JSON(value))
	}
	return placeholder.Sized(len(text))
}

// RealSides returns the values of a change as they are, whole and unmasked. A side that lacks the field is nil.
func RealSides(change diff.Change) (expected, actual json.RawMessage) {
	if change.Type != report.TypeAdded {
		expected = object.JSON(change.Expected)
	}
	if change.Type != report.TypeRemoved {
		actual = object.JSON(change.Actual)
	}
	return expected, actual
}

// side is the declared or the live value of a change.
type side struct {
	// value is the real one, and shown is what the view makes of it.
	value, shown any
	// isMasked says that some of the value is hidden, and isSecret that all of it is.
	isMasked, isSecret bool
}

// maskSide masks a value that stands at path in the object root.
func maskSide(view *View, root any, path field.Path, value any) side {
	s := side{value: value}
	s.shown, s.isMasked = view.Value(root, path, value)
	text, _ := s.shown.(string)
	s.isSecret = value != nil && (view.IsSecret(root, path) || placeholder.IsSize(text))
	return s
}

// asLines returns the value as a text to diff: a text as it is, nothing as an empty text, and anything else as indented JSON.
func (s side) asLines() (lines diff.TextSide, isText bool) {
	shown, isText := s.shown.(string)
	if s.value == nil {
		return diff.TextSide{Shown: shown}, true
	}
	if !isText {
		var indented bytes.Buffer
		_ = json.Indent(&indented, object.JSON(s.shown), "", " ") // it is JSON
		shown = indented.String() + "\n"
	}

	// A masked text is compared by its real lines, so that a changed password shows as a changed line. Any other is
	// compared as it is shown, which may be a Secret's value decoded.
	if text, ok := s.value.(string); ok && s.isMasked {
		return diff.TextSide{Text: text, Shown: shown}, isText
	}
	return diff.TextSide{Text: shown, Shown: shown}, isText
}

// spansLines reports whether a text has more than one line.
func spansLines(text string) bool {
	return strings.Contains(strings.TrimRight(text, "\n"), "\n")
}

// changedKeys names, masked, the keys that differ between two texts that hold YAML or JSON.
func changedKeys(from, to string, view *View) []string {
	var names []string
	for _, path := range diff.ChangedKeys(from, to) {
		if len(names) == maxChangedKeys {
			return append(names, ellipsis)
		}

		name := cutText(maskKeys(path, view).String(), 0, maxLineBytes)
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// maskKeys masks the keys of a path into a text, and ends the path at the first that names a credential. In a text that
// only happens to parse, what looks like a key can be a value.
func maskKeys(path field.Path, view *View) field.Path {
	for i := range path {
		path[i].Key = view.Text(path[i].Key)
		if view.hidesName(path[i].Key) {
			path = path[:i+1]
			break
		}
	}
	shown, _ := view.Path(nil, path)
	return shown
}

// ShowPlace returns a change's field and JSON Pointer as a report prints them, and whether a key in them is masked. The
// pointer leads into the live object, or for a removal into the declared one.
func ShowPlace(change diff.Change, declared, live any, view *View) (printed, pointer string, hidden bool) {
	path := change.Path
	root := live
	if change.Type == report.TypeRemoved {
		path = path.Declared()
		root = declared
	}
	shown, hidden := view.Path(root, path)
	pointer = shown.Pointer()

	// The printed field names an item without keys by its position in the live list, also on the way to a removal.
	for i := range shown {
		shown[i].Index = change.Path[i].Index
	}
	return shown.String(), pointer, hidden
}
