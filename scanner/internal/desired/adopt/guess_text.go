package adopt

import (
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// maxEdits is the most changed lines, items or keys of one field that guesses are made for at a time.
const maxEdits = 10

// guessText guesses that a template builds a string from several parts, such as those of an image, a flag or a
// configuration file, and that a key gives the part which has changed.
func (g *guesser) guessText(name, rendered, live string) {
	if rendered == "" || live == "" {
		return
	}

	g.guessSubstring(rendered, live)
	if strings.Contains(strings.ToLower(name), "image") {
		g.guessImage(rendered, live)
	}
	if !strings.Contains(rendered+live, "\n") {
		g.guessAssignment(rendered, live)
	}
	g.guessDocument(name, rendered, live)

	renderedLines := trimmedLines(rendered)
	liveLines := trimmedLines(live)
	if len(renderedLines) > 1 || len(liveLines) > 1 {
		g.guessItems(renderedLines, liveLines)
	}
}

// trimmedLines returns the lines of a text as a list's items, without space around them.
func trimmedLines(text string) []any {
	var lines []any
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSpace(line))
	}
	return lines
}

// guessSubstring guesses that a key's value stands in the rendered text, and that nothing around it has changed. It tries
// the first and the last occurrence. A longer value scores higher, as it is less likely to be there by chance.
func (g *guesser) guessSubstring(rendered, live string) {
	for _, k := range g.keys {
		if !isScalar(k.value) {
			continue
		}
		// A template can trim a value of several lines, or add a line break.
		keyText := textOf(k.value)
		sought := strings.TrimRight(keyText, "\n")
		lineBreaks := keyText[len(sought):]
		if sought == "" || !strings.Contains(rendered, sought) {
			continue
		}

		score := sameValueScore + min(len(sought), sameValueScore)
		for _, start := range []int{strings.Index(rendered, sought), strings.LastIndex(rendered, sought)} {
			rest, hasSamePrefix := strings.CutPrefix(live, rendered[:start])
			replacement, hasSameSuffix := strings.CutSuffix(rest, rendered[start+len(sought):])
			if hasSamePrefix && hasSameSuffix {
				g.add(k, withTypeOf(k.value, replacement+lineBreaks), score)
			}
		}
	}
}

// guessItems makes guesses for the items of a list, or the lines of a text, that only one side has. It takes the first
// added item to replace the first removed one, and so on.
func (g *guesser) guessItems(rendered, live []any) {
	removedItems := values.Subtract(rendered, live)
	addedItems := values.Subtract(live, rendered)
	edits := max(len(removedItems), len(addedItems))

	for i := range min(edits, maxEdits) {
		removed := itemAt(removedItems, i)
		added := itemAt(addedItems, i)

		// An item that is a map is taken for an environment variable, which may have a key of its own.
		switch {
		case isScalar(removed) && isScalar(added):
			g.guessScalar("", removed, added, 0)
			g.guessSubstring(textOf(removed), textOf(added))
			g.guessAssignment(textOf(removed), textOf(added))
		case added == nil:
			g.guessScalar(field.Get[string](removed, "name"), field.Get[any](removed, "value"), nil, -unlikelyPenalty)
		case field.Get[any](added, "value") != nil:
			g.guessScalar(field.Get[string](added, "name"), nil, field.Get[any](added, "value"), -unlikelyPenalty)
		}
	}
}

// itemAt returns a list's item, or nil past its end.
func itemAt(items []any, index int) any {
	if index >= len(items) {
		return nil
	}
	return items[index]
}

// assignment is a flag or a line of configuration, such as --log-level=debug or "level: debug". A bare flag has no value.
type assignment struct{ name, value string }

var assignmentPattern = regexp.MustCompile(`^-{0,2}["']?([\w./-]+)["']?(?:\s*[=:]\s*|\s+|$)["']?(.*?)["']?[,;]?$`)

// parseAssignment returns the assignment that a line holds, or nil.
func parseAssignment(line string) *assignment {
	match := assignmentPattern.FindStringSubmatch(line)
	if match == nil {
		return nil
	}
	return &assignment{name: match[1], value: match[2]}
}

// guessAssignment guesses that a key is named like the flag or setting in a line, as logLevel is like --log-level=debug.
// Either line can be empty.
func (g *guesser) guessAssignment(renderedLine, liveLine string) {
	rendered := parseAssignment(renderedLine)
	live := parseAssignment(liveLine)

	switch {
	case rendered != nil && live != nil && rendered.name == live.name:
		g.guessScalar(live.name, rendered.value, live.value, 0)
	case live != nil:
		g.guessNewAssignment(*live)
	case rendered != nil:
		g.guessScalar(rendered.name, rendered.value, nil, 0)
	}
}

// guessNewAssignment makes the guesses for a flag or setting that the chart does not render yet.
func (g *guesser) guessNewAssignment(live assignment) {
	if live.value == "" {
		g.guessScalar(live.name, nil, true, -unlikelyPenalty)
	} else {
		g.guessScalar(live.name, nil, live.value, 0)
	}

	// Some charts take further flags or settings as a map, such as extraArgs or config.
	for _, k := range g.keys {
		settings, isTable := k.value.(values.Table)
		score := max(nameScore(k.words, []string{"arg"}), nameScore(k.words, []string{"config"}))
		if isTable && score > 0 {
			g.add(k, values.Merge(settings, values.Table{live.name: live.value}), score-1)
		}
	}
}

// guessDocument makes guesses for the keys that differ between two texts, if both are maps in YAML or JSON.
func (g *guesser) guessDocument(name, renderedText, liveText string) {
	var rendered, live values.Table
	if err := yaml.Unmarshal([]byte(renderedText), &rendered); err != nil || len(rendered) == 0 {
		return
	}
	if err := yaml.Unmarshal([]byte(liveText), &live); err != nil {
		return
	}

	// Under this name, the document as a whole matches a key that is called "config", or is named like the field.
	name = "config " + name
	renderedRoot := values.Table{name: values.Plain(rendered)}
	liveRoot := values.Table{name: values.Plain(live)}
	changes := diff.Differ{}.Compare(renderedRoot, liveRoot)

	for _, change := range changes[:min(len(changes), maxEdits)] {
		inner := guesser{keys: g.keys, target: g.target}
		inner.target.words = slices.Concat(g.target.words, splitWords(change.Path.String()))

		inner.guessStructures(renderedRoot, change)
		if change.Type != report.TypeRemoved && isScalar(change.Actual) {
			inner.guessScalar(fieldName(change.Path), change.Expected, change.Actual, 0)
		}
		g.guesses = append(g.guesses, inner.guesses...)
	}
}
