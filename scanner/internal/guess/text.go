package guess

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/diff"
	"github.com/driftscan/driftscan/scanner/internal/values"
)

// maxLines bounds the edited lines of one text that are looked at in one round.
const maxLines = 10

// scalar guesses that a key has the field's name, or its old value. Either value can be nil.
func (g *guesser) scalar(name string, before, after any, bonus int) {
	named := words(name)
	old := textOf(before)
	for _, k := range g.keys {
		score := likeness(k.words, named)
		if old != "" && isScalar(k.value) && textOf(k.value) == old {
			score += sameValue
		}
		if score == 0 || !isScalar(k.value) || textOf(k.value) == textOf(after) {
			continue
		}

		g.add(k, typedLike(k.value, after), score+bonus)
		// Helm reads a number as a float, and so prints a large one with an exponent.
		if len(textOf(after)) > 6 {
			g.add(k, textOf(after), score+bonus-1)
		}
	}
}

func textOf(value any) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}

// typedLike returns a value with the type of the one that it replaces, if that loses nothing: 2.20 stays a text.
func typedLike(model, value any) any {
	text := textOf(value)
	switch model.(type) {
	case bool:
		if text == "true" || text == "false" {
			return text == "true"
		}
	case int64, float64:
		if number, err := strconv.ParseFloat(text, 64); err == nil && textOf(values.Plain[any](number)) == text {
			return values.Plain[any](number)
		}
	case string:
		if _, isNumber := value.(int64); !isNumber || model != "" {
			return text
		}
	}
	return value
}

// text guesses that values make up a part of a text: of an image, of a line, or of a document.
func (g *guesser) text(name, before, after string) {
	if before == "" || after == "" {
		return
	}
	g.part(before, after)
	if strings.Contains(strings.ToLower(name), "image") {
		g.image(before, after)
	}
	if !strings.Contains(before+after, "\n") {
		g.line(before, after)
	}
	g.document(name, before, after)

	var beforeLines, afterLines []any
	for line := range strings.Lines(before) {
		beforeLines = append(beforeLines, strings.TrimSpace(line))
	}
	for line := range strings.Lines(after) {
		afterLines = append(afterLines, strings.TrimSpace(line))
	}
	if len(beforeLines)+len(afterLines) > 2 {
		g.items(beforeLines, afterLines)
	}
}

// part guesses that a key's value stands in the text, and is all that has changed.
func (g *guesser) part(before, after string) {
	for _, k := range g.keys {
		own := textOf(k.value)
		if !isScalar(k.value) || own == "" {
			continue
		}
		// A template can trim a text of several lines, or add a line break.
		trimmed := strings.TrimRight(own, "\n")
		for _, at := range []int{strings.Index(before, trimmed), strings.LastIndex(before, trimmed)} {
			if at < 0 || trimmed == "" {
				continue
			}
			rest, keepsStart := strings.CutPrefix(after, before[:at])
			middle, keepsEnd := strings.CutSuffix(rest, before[at+len(trimmed):])
			if keepsStart && keepsEnd {
				g.add(k, typedLike(k.value, middle+own[len(trimmed):]), sameValue+min(len(trimmed), sameValue))
			}
		}
	}
}

// items guesses at the lines of a text, or the items of a list, that only one side has.
func (g *guesser) items(before, after []any) {
	removed := Without(before, after)
	added := Without(after, before)
	for i := range min(max(len(removed), len(added)), maxLines) {
		old, _ := field.Path{{IsItem: true, Index: i}}.Lookup(removed)
		now, _ := field.Path{{IsItem: true, Index: i}}.Lookup(added)
		switch {
		case isScalar(old) && isScalar(now):
			g.scalar("", old, now, 0)
			g.part(textOf(old), textOf(now))
			g.line(textOf(old), textOf(now))
		case now == nil:
			g.scalar(field.Get[string](old, "name"), field.Get[any](old, "value"), nil, -unlikely)
		case field.Get[any](now, "value") != nil:
			g.scalar(field.Get[string](now, "name"), nil, field.Get[any](now, "value"), -unlikely)
		}
	}
}

// Without returns a list less the items of another. An item that is repeated is taken out as often as the other has it.
func Without(list, other []any) []any {
	rest := slices.Clone(list)
	for _, item := range other {
		if i := slices.IndexFunc(rest, func(own any) bool { return reflect.DeepEqual(own, item) }); i >= 0 {
			rest = slices.Delete(rest, i, i+1)
		}
	}
	return rest
}

// assignment matches a flag, or a line of configuration.
var assignment = regexp.MustCompile(`^-{0,2}["']?([\w./-]+)["']?(?:\s*[=:]\s*|\s+|$)["']?(.*?)["']?[,;]?$`)

// line guesses that a line names a key, as --log-level=debug does. Either side can be empty.
func (g *guesser) line(before, after string) {
	old := assignment.FindStringSubmatch(before)
	now := assignment.FindStringSubmatch(after)
	switch {
	case old != nil && now != nil && old[1] == now[1]:
		g.scalar(now[1], old[2], now[2], 0)
	case now != nil && now[2] == "":
		g.scalar(now[1], nil, true, -unlikely)
	case now != nil:
		g.scalar(now[1], nil, now[2], 0)
	case old != nil:
		g.scalar(old[1], old[2], nil, 0)
	}

	// Some charts take further flags or settings as a map.
	if now == nil || (old != nil && old[1] == now[1]) {
		return
	}
	for _, k := range g.keys {
		settings, isTable := k.value.(values.Table)
		if score := max(likeness(k.words, []string{"arg"}), likeness(k.words, []string{"config"})); isTable && score > 0 {
			g.add(k, values.Merge(settings, values.Table{now[1]: now[2]}), score-1)
		}
	}
}

// document guesses at the keys that differ, where both texts are YAML or JSON.
func (g *guesser) document(name, before, after string) {
	var old, now values.Table
	if yaml.Unmarshal([]byte(before), &old) != nil || yaml.Unmarshal([]byte(after), &now) != nil || len(old) == 0 {
		return
	}

	name = "config " + name
	root := values.Table{name: values.Plain(old)}
	changes := diff.Differ{}.Compare(root, values.Table{name: values.Plain(now)})
	for _, change := range changes[:min(len(changes), maxLines)] {
		inner := guesser{Chart: g.Chart, place: g.place}
		inner.place.words = slices.Concat(g.place.words, words(change.Path.String()))
		inner.structures(root, change)
		if change.Type != report.TypeRemoved && isScalar(change.Actual) {
			inner.scalar(nameOf(change.Path), change.Expected, change.Actual, 0)
		}
		g.found = append(g.found, inner.found...)
	}
}
