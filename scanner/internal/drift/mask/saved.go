package mask

import (
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
)

// This file helps to mask a saved report again, when its objects are no longer at hand.

// Around rebuilds as much of an object as a path tells, with the value at the path's end. The result can be the root for
// [View.Value]. The keys that select an item become its fields, so env[name=A].value gives {env: [{name: A, value: …}]}.
func Around(path field.Path, value any) any {
	for i, step := range slices.Backward(path) {
		if !step.IsItem {
			value = map[string]any{step.Key: value}
			continue
		}

		// At the last step, the item is the caller's own value, which must not change.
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

// Diff masks a unified diff. Its lines are read as one text, without their leading space, plus or minus.
func (v *View) Diff(diff string) string {
	lines := strings.Split(diff, "\n")
	bodies := make([]string, len(lines))
	for i, line := range lines {
		if line != "" && strings.ContainsAny(line[:1], " +-") {
			bodies[i] = line[1:]
		}
	}

	masked := v.Text(strings.Join(bodies, "\n"))
	for i, body := range strings.Split(masked, "\n") {
		if bodies[i] != "" {
			lines[i] = lines[i][:1] + body
		}
	}
	return strings.Join(lines, "\n")
}
