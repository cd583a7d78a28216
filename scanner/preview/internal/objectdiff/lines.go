package objectdiff

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/mask"
	"github.com/driftscan/driftscan/scanner/internal/present"
	"github.com/driftscan/driftscan/scanner/internal/textdiff"
)

// line is a line of YAML as it is compared, and as it may be shown.
type line struct{ text, shown string }

// listing is an object as YAML with sorted keys. A YAML library could not keep the masked lines in step with the real ones.
type listing struct {
	lines []line
	// spans holds the lines of each field, by its JSON Pointer.
	spans map[string][2]int

	object map[string]any
	masker *mask.Masker
}

func list(object map[string]any, masker *mask.Masker) *listing {
	l := &listing{spans: map[string][2]int{}, object: object, masker: masker}
	shown, _ := masker.Value(object, nil, object)
	l.inside(nil, "", "", object, shown, masker.Mode.Hides())
	return l
}

// inside writes the entries of a map or list. The first follows lead, which may hold the dash of a list's item.
func (l *listing) inside(path field.Path, lead, indent string, value, shown any, masked bool) {
	fields, _ := value.(map[string]any)
	hiddenKeys := l.masker.Keys(l.object, path, fields)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		shownKey := cmp.Or(hiddenKeys[key], key)
		l.entry(path.With(field.Step{Key: key}), lead+scalar(shownKey)+":", indent, fields[key], field.Get[any](shown, shownKey), masked)
		lead = indent
	}
	items, _ := value.([]any)
	shownItems, _ := shown.([]any)
	for i, item := range items {
		l.entry(path.With(field.Step{IsItem: true, Index: i}), lead+"-", indent, item, shownItems[i], masked)
		lead = indent
	}
}

func (l *listing) entry(path field.Path, label, indent string, value, shown any, masked bool) {
	start := len(l.lines)
	if !masked {
		value = shown // it may be decoded
	}
	fields, _ := value.(map[string]any)
	items, _ := value.([]any)
	text, _ := value.(string)
	shownText, _ := shown.(string)
	switch {
	case len(fields)+len(items) > 0 && path.Last().IsItem:
		l.inside(path, label+" ", indent+"  ", value, shown, masked)
	case len(items) > 0:
		l.lines = append(l.lines, line{label, label})
		l.inside(path, indent, indent, value, shown, masked)
	case len(fields) > 0:
		l.lines = append(l.lines, line{label, label})
		l.inside(path, indent+"  ", indent+"  ", value, shown, masked)
	case strings.Contains(shownText, "\n"):
		l.block(label, indent+"  ", text, shownText)
	default:
		l.lines = append(l.lines, line{label + " " + scalar(value), label + " " + scalar(shown)})
	}
	l.spans[path.Pointer()] = [2]int{start, len(l.lines)}
}

func (l *listing) block(label, indent, text, shown string) {
	if label += " |"; !strings.HasSuffix(text, "\n") {
		label += "-"
	}
	l.lines = append(l.lines, line{label, label})
	shownLines := strings.Split(shown, "\n")
	for i, content := range strings.Split(strings.TrimSuffix(text, "\n"), "\n") {
		l.lines = append(l.lines, line{indent + content, indent + shownLines[i]})
	}
}

var (
	plainText = regexp.MustCompile(`^(?:<redacted: \d+ bytes>|(?:[\w/<]|--?\w)(?:[\w./@=+,<>()*-]|:[\w/]| [\w(/<-])*)$`)
	notText   = regexp.MustCompile(`^(?i:true|false|yes|no|on|off|y|n|null|0[xob][\da-f]+)$`)
)

func scalar(value any) string {
	if text, ok := value.(string); ok && plainText.MatchString(text) && !notText.MatchString(text) {
		if _, err := strconv.ParseFloat(text, 64); err != nil {
			return text
		}
	}
	return string(present.JSON(value))
}

// side joins the lines that no pattern suppresses.
func side(lines []line, suppress []*regexp.Regexp) textdiff.Side {
	var text, shown strings.Builder
	for _, l := range lines {
		if !slices.ContainsFunc(suppress, func(pattern *regexp.Regexp) bool { return pattern.MatchString(l.shown) }) {
			text.WriteString(l.text + "\n")
			shown.WriteString(l.shown + "\n")
		}
	}
	return textdiff.Side{Text: text.String(), Shown: shown.String()}
}

func (l *listing) at(path field.Path) []line {
	span := l.spans[path.Pointer()]
	return l.lines[span[0]:span[1]]
}
