package mask

import (
	"regexp"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
)

// This file masks what a saved report holds, where the objects are no longer at hand.

var wholeMark = regexp.MustCompile(`^<redacted(?:: \d+ bytes|: size unknown)?>$`)

// UnknownSize stands for a value of which a saved report held only a part.
const UnknownSize = "<redacted: size unknown>"

// Around returns as much of an object as a path tells, with the value at its end: the keys of items are fields of them.
func Around(path field.Path, value any) any {
	for i, step := range slices.Backward(path) {
		if !step.IsItem {
			value = map[string]any{step.Key: value}
			continue
		}

		if fields, isMap := value.(map[string]any); isMap && i < len(path)-1 {
			for _, term := range step.Selector {
				if _, isSet := fields[term.Key]; !isSet {
					fields[term.Key] = term.Value
				}
			}
		}
		value = []any{value}
	}
	return value
}

// Diff masks the lines of a unified diff.
func (m *Masker) Diff(diff string) string {
	lines := strings.Split(diff, "\n")
	bodies := make([]string, len(lines))
	for i, line := range lines {
		if line != "" && strings.ContainsAny(line[:1], " +-") {
			bodies[i] = line[1:]
		}
	}

	for i, body := range strings.Split(m.Text(strings.Join(bodies, "\n")), "\n") {
		if bodies[i] != "" {
			lines[i] = lines[i][:1] + body
		}
	}
	return strings.Join(lines, "\n")
}
