package plan

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/placeholder"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
)

// line is one line of YAML.
type line struct {
	// text is what is compared. It can hold a secret, so that a change of one shows as a changed line.
	text string
	// shown is what is printed in its place.
	shown string
}

// lineRange holds the lines from start up to, but not including, end.
type lineRange struct{ start, end int }

// listing is an object as YAML with sorted keys. It is written here because a YAML library could not keep the masked
// lines in step with the real ones.
//
// Its methods take each value twice: as the object has it, and as shown, which is the same value after masking.
type listing struct {
	lines []line
	// ranges holds the lines of each field, by its JSON Pointer.
	ranges map[string]lineRange

	view *mask.View
}

func newListing(object map[string]any, view *mask.View) *listing {
	l := &listing{ranges: map[string]lineRange{}, view: view}
	shown, _ := view.Value(object, nil, object)
	l.writeChildren(nil, "", "", object, shown)
	return l
}

// linesAt returns the lines of the field at a path, or none if the object lacks it.
func (l *listing) linesAt(path field.Path) []line {
	found := l.ranges[path.Pointer()]
	return l.lines[found.start:found.end]
}

// writeChildren writes the entries of a map or list. The first one begins with prefix, which can hold the dash of a list
// item, and the others with indent.
func (l *listing) writeChildren(path field.Path, prefix, indent string, value, shown any) {
	fields, _ := value.(map[string]any)
	maskedKeys := l.view.Keys(path, fields)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		shownKey := cmp.Or(maskedKeys[key], key)
		label := prefix + formatScalar(shownKey) + ":"
		l.writeEntry(path.With(field.Step{Key: key}), label, indent, fields[key], field.Get[any](shown, shownKey))
		prefix = indent
	}

	items, _ := value.([]any)
	shownItems, _ := shown.([]any)
	for i, item := range items {
		l.writeEntry(path.With(field.Step{IsItem: true, Index: i}), prefix+"-", indent, item, shownItems[i])
		prefix = indent
	}
}

// writeEntry writes one value after its label, which ends in a map's "key:" or in a list's "-".
func (l *listing) writeEntry(path field.Path, label, indent string, value, shown any) {
	if !l.view.Mode.Hides() {
		// The view may have decoded a Secret's data, and then that is what is compared.
		value = shown
	}
	fields, _ := value.(map[string]any)
	items, _ := value.([]any)
	text, _ := value.(string)
	shownText, _ := shown.(string)

	start := len(l.lines)
	deeper := indent + "  "
	switch {
	case len(fields)+len(items) > 0 && path.Last().IsItem:
		l.writeChildren(path, label+" ", deeper, value, shown)
	case len(items) > 0:
		l.writeLine(label, label)
		l.writeChildren(path, indent, indent, value, shown)
	case len(fields) > 0:
		l.writeLine(label, label)
		l.writeChildren(path, deeper, deeper, value, shown)
	case strings.Contains(shownText, "\n"):
		l.writeBlock(label, deeper, text, shownText)
	default:
		l.writeLine(label+" "+formatScalar(value), label+" "+formatScalar(shown))
	}
	l.ranges[path.Pointer()] = lineRange{start: start, end: len(l.lines)}
}

// writeBlock writes a text of several lines as a literal block scalar. shown must have as many lines as text.
func (l *listing) writeBlock(label, indent, text, shown string) {
	header := label + " |"
	if !strings.HasSuffix(text, "\n") {
		header += "-"
	}
	l.writeLine(header, header)

	shownLines := strings.Split(shown, "\n")
	for i, content := range strings.Split(strings.TrimSuffix(text, "\n"), "\n") {
		l.writeLine(indent+content, indent+shownLines[i])
	}
}

func (l *listing) writeLine(text, shown string) {
	l.lines = append(l.lines, line{text: text, shown: shown})
}

var (
	// plainText matches the texts that have no character which YAML would need quoted.
	plainText = regexp.MustCompile(`^(?:[\w/<]|--?\w)(?:[\w./@=+,<>()*-]|:[\w/]| [\w(/<-])*$`)
	// otherType matches what YAML 1.1 reads as a boolean, a null, or an integer in another base.
	otherType = regexp.MustCompile(`^(?i:true|false|yes|no|on|off|y|n|null|0[xob][\da-f]+)$`)
)

// formatScalar returns a value as YAML on one line: a text without quotes where that is safe, and all else as JSON.
func formatScalar(value any) string {
	if text, ok := value.(string); ok && (placeholder.IsWhole(text) || !needsQuotes(text)) {
		return text
	}
	return string(object.JSON(value))
}

func needsQuotes(text string) bool {
	if !plainText.MatchString(text) || otherType.MatchString(text) {
		return true
	}
	_, err := strconv.ParseFloat(text, 64)
	return err == nil
}

// joinLines returns one side of a text diff, made of the lines that match no pattern of suppress. Patterns are matched
// against what is shown, never against a secret.
func joinLines(lines []line, suppress []*regexp.Regexp) diff.TextSide {
	var text, shown strings.Builder
	for _, l := range lines {
		isSuppressed := slices.ContainsFunc(suppress, func(pattern *regexp.Regexp) bool { return pattern.MatchString(l.shown) })
		if !isSuppressed {
			text.WriteString(l.text + "\n")
			shown.WriteString(l.shown + "\n")
		}
	}
	return diff.TextSide{Text: text.String(), Shown: shown.String()}
}
