package render

import (
	"testing"

	"github.com/driftscan/driftscan/internal/field"
)

const tracedTemplate = `{{- define "labels" }}
team: shop
{{- end }}
{{- range list "a" "twice" "twice" }}
---
kind: ConfigMap
metadata:
  name: {{ . }}
  labels:
    {{- include "labels" . | indent 4 }}
data:
  {{- if eq . "b" }}
  chosen: first
  {{- else }}
  chosen: second
  {{- end }}
  flow: { {{- "key: 1" }} }
{{- end }}
`

func TestATraceGivesTheLineThatWroteAField(t *testing.T) {
	const name, notYAML = "app/templates/all.yaml", "app/templates/broken.yaml"

	underBoth(t, func(t *testing.T, asHelm4 bool) {
		job := newJob(t, files{"templates/all.yaml": tracedTemplate, "templates/broken.yaml": "a: ["}, nil, asHelm4)
		traces, err := job.Trace(noCluster(t), []string{name, notYAML})
		must(t, err)
		if traces[notYAML] != nil {
			t.Error("output that is no YAML has a trace")
		}

		for _, c := range []struct {
			object      string
			path        field.Path
			line, depth int
		}{
			{"a", field.Keys("metadata", "name"), 8, 2},
			{"a", field.Keys("metadata", "labels", "team"), 10, 3},
			{"a", field.Keys("data", "chosen"), 15, 2},
			{"a", field.Keys("data", "flow", "key"), 17, 3},
			{"a", field.Keys("data", "absent"), 11, 1},
			{"twice", field.Keys("data"), 0, 0},
			{"absent", field.Keys("data"), 0, 0},
		} {
			if line, depth := traces[name].Line("ConfigMap", c.object, c.path); line != c.line || depth != c.depth {
				t.Errorf("%s %s: got line %d at depth %d, want %d at %d", c.object, c.path, line, depth, c.line, c.depth)
			}
		}
	})
}

func TestATraceOfAPlainFile(t *testing.T) {
	trace := TraceOf("# {{ no template }}\nkind: Thing\nmetadata: {name: a}\nspec:\n  size: 1\n")
	if line, _ := trace.Line("Thing", "a", field.Keys("spec", "size")); line != 5 {
		t.Errorf("got line %d, want 5", line)
	}
}
