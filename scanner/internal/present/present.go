// Package present makes a change fit to be shown: masked, bounded, and as a diff where that reads better.
package present

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/digest"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/diff"
	"github.com/driftscan/driftscan/scanner/internal/mask"
	"github.com/driftscan/driftscan/scanner/internal/textdiff"
)

const maxChangedKeys = 50

// Values is what a report shows of a change. Its fields are those of report.Finding.
type Values struct {
	Expected, Actual    json.RawMessage
	Redacted, Truncated bool
	Digest, Diff        string
	ChangedKeys         []string
}

// Change presents a change between the objects declared and live.
func Change(change diff.Change, declared, live any, masker *mask.Masker, context int) Values {
	var v Values
	declaredPath := change.Path.Declared()
	expected, expectedHidden := masker.Value(declared, declaredPath, change.Expected)
	actual, actualHidden := masker.Value(live, change.Path, change.Actual)
	v.Redacted = expectedHidden || actualHidden
	if change.Type != report.TypeAdded {
		v.Expected = JSON(expected)
	}
	if change.Type != report.TypeRemoved {
		v.Actual = JSON(actual)
	}
	isLong := max(len(v.Expected), len(v.Actual)) > maxValueBytes

	isSecret := (change.Expected != nil && masker.IsSecret(declared, declaredPath)) || (change.Actual != nil && masker.IsSecret(live, change.Path))
	if !isSecret && masker.Mode != mask.Strict {
		from, fromIsText := side(change.Expected, expected, expectedHidden)
		to, toIsText := side(change.Actual, actual, actualHidden)
		if fromIsText && toIsText {
			v.ChangedKeys = changedKeys(from.Text, to.Text, masker)
		}
		if (fromIsText && toIsText && spansLines(from.Text, to.Text)) || (!fromIsText && !toIsText && isLong) {
			v.Diff, v.Truncated = cutDiff(textdiff.Unified(from, to, context))
		}
	}
	v.Truncated = v.Truncated || isLong
	if v.Truncated {
		v.Digest = digest.Of(v.Expected, v.Actual)
		v.Expected, v.Actual = cutValues(expected, actual, v.Expected, v.Actual)
	}
	return v
}

// side returns a value as lines: a text as it is, nothing as an empty text, and anything else as indented JSON.
func side(value, shown any, hidden bool) (s textdiff.Side, isText bool) {
	if s.Shown, isText = shown.(string); value == nil {
		return s, true
	} else if !isText {
		var indented bytes.Buffer
		_ = json.Indent(&indented, JSON(shown), "", " ") // it is JSON
		s.Shown = indented.String() + "\n"
	}
	// Unmasked, the shown text is the one to compare: it may be a Secret's, decoded.
	s.Text = s.Shown
	if text, ok := value.(string); ok && hidden {
		s.Text = text
	}
	return s, isText
}

func spansLines(texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(strings.TrimRight(text, "\n"), "\n") })
}

func changedKeys(from, to string, masker *mask.Masker) []string {
	var names []string
	for _, path := range textdiff.ChangedKeys(from, to) {
		if len(names) == maxChangedKeys {
			return append(names, ellipsis)
		}
		// In a text that only happens to parse, what looks like a key can be a value.
		for i := range path {
			path[i].Key = masker.Text(path[i].Key)
			if masker.HidesName(path[i].Key) {
				path = path[:i+1]
				break
			}
		}
		path, _ = masker.Path(nil, path)
		if name := cutText(path.String(), 0, maxLineBytes); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Place returns a change's field and pointer as a report prints them, and whether a key in them is hidden. The pointer
// leads into the live object; for a removal, into the declared one.
func Place(change diff.Change, declared, live any, masker *mask.Masker) (printed, pointer string, hidden bool) {
	path := change.Path
	root := live
	if change.Type == report.TypeRemoved {
		path = path.Declared()
		root = declared
	}
	shown, hidden := masker.Path(root, path)
	pointer = shown.Pointer()

	// A field gives an item without keys by its position in the live list, also on the way to a removal.
	for i := range shown {
		shown[i].Index = change.Path[i].Index
	}
	return shown.String(), pointer, hidden
}

// JSON encodes a value that was decoded from JSON, leaving < and > as they are.
func JSON(value any) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}
