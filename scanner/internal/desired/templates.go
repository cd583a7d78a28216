package desired

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
)

// What an entry's templates came to at an earlier commit is known only to its deployer. So this file goes by their text: by
// whether the lines that have changed since mention a difference.

// edits holds the lines that some templates have lost and gained since a commit, without comments.
type edits struct{ lost, gained string }

// lostLines remembers the lines that one text has and another lacks, since all releases of a helmfile ask about the same texts.
type lostLines = parallel.Memo[[2]string, string]

// editsBetween returns the edits from some texts to others, which are given by path.
func editsBetween(before, after map[string]string, known *lostLines) edits {
	lost := func(texts, others map[string]string) (all string) {
		for path, text := range texts {
			if text != others[path] {
				lines, _ := known.Get([2]string{text, others[path]}, func() (string, error) { return linesOnlyIn(text, others[path]), nil })
				all += lines
			}
		}
		return all
	}
	return edits{lost: lost(before, after), gained: lost(after, before)}
}

func linesOnlyIn(text, other string) string {
	left := map[string]int{}
	for line := range strings.Lines(other) {
		left[strings.TrimSpace(line)]++
	}
	var only strings.Builder
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if left[line]--; left[line] < 0 && !strings.HasPrefix(line, "#") {
			only.WriteString(line + "\n")
		}
	}
	return only.String()
}

// sideOf returns the side that the templates were on before the edits. That they were on the deployed one is believed only if the
// release never had the desired value, since another environment can take the same step later.
func (e edits) sideOf(difference diff.Change, hadDesired bool) side {
	mentions := func(text string, value any) bool { return isScalar(value) && HasWhole(text, fmt.Sprint(value)) }
	both := e.lost + e.gained
	mentionsKey := func(step field.Step) bool { return step.Key != "" && HasWhole(both, step.Key) }

	switch {
	case !hadDesired && mentions(e.lost, difference.Actual) && mentions(e.gained, difference.Expected):
		return asDeployed
	case mentions(both, difference.Actual) || mentions(both, difference.Expected) || slices.ContainsFunc(difference.Path[1:], mentionsKey):
		return asNeither
	default:
		return asDesired
	}
}

// takesFromOutside reports whether a template gives the desired side of a difference, and no file has that. It then comes from a
// variable, a flag or a store, of whose past git knows nothing.
func (e *Entry) takesFromOutside(difference diff.Change) bool {
	isGenerated := difference.Path[0].Key == report.FieldChart && !e.Chart.IsLocal
	for _, layer := range e.Layers {
		if difference.Path[0].Key == report.FieldValues && layer.Sets(difference.Path[1:].Declared()) {
			isGenerated = layer.IsGenerated
		}
	}
	hasValue := func(text string) bool { return HasWhole(text, fmt.Sprint(difference.Expected)) }
	return e.Templates != nil && isGenerated && !slices.ContainsFunc(slices.Collect(maps.Values(e.Templates)), hasValue)
}

// isPiped reports whether the desired side of a difference stands in no file but in the entry itself, which has none. git then has
// no past of it, even if it has one of the entry's values files.
func (e *Entry) isPiped(difference diff.Change) bool {
	if e.Source != nil || e.Templates != nil {
		return false
	}
	if difference.Path[0].Key != report.FieldValues {
		return !e.Chart.IsLocal
	}
	key := difference.Path[1:].Declared()
	return e.Line(key, Deployed{}) == nil && slices.ContainsFunc(e.Layers, func(l Layer) bool { return l.Sets(key) })
}

func isScalar(value any) bool { return value != nil && value != "" && !field.IsComposite(value) }

// HasWhole reports whether a part stands in a text with no letter or digit next to it.
func HasWhole(text, part string) bool {
	isInWord := func(i int) bool {
		return i >= 0 && i < len(text) && (unicode.IsLetter(rune(text[i])) || unicode.IsDigit(rune(text[i])))
	}
	for start := 0; start <= len(text); start++ {
		offset := strings.Index(text[start:], part)
		if offset < 0 {
			break
		}
		if start += offset; !isInWord(start-1) && !isInWord(start+len(part)) {
			return true
		}
	}
	return false
}
