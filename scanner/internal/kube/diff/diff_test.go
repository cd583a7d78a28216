package diff_test

import (
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
)

var (
	pod       = shape.Of(schema.GroupVersionKind{Version: "v1", Kind: "Pod"})
	configMap = shape.Of(schema.GroupVersionKind{Version: "v1", Kind: "ConfigMap"})
	// custom is the shape of a custom resource without a schema.
	custom *shape.Shape
)

func parse(t *testing.T, text string) map[string]any {
	t.Helper()

	var object map[string]any
	if err := yaml.Unmarshal([]byte(text), &object); err != nil {
		t.Fatal(err)
	}
	return object
}

func describe(changes []diff.Change) []string {
	var lines []string
	for _, change := range changes {
		lines = append(lines, string(change.Type)+" "+change.Path.String())
	}
	return lines
}

func TestCompare(t *testing.T) {
	tests := map[string]struct {
		shape          *shape.Shape
		declared, live string
		want           []string
	}{
		"a change, an addition and a removal": {
			shape:    custom,
			declared: `spec: {a: 1, b: 1, same: 1}`,
			live:     `spec: {a: 2, c: 1, same: 1}`,
			want:     []string{"changed spec.a", "removed spec.b", "added spec.c"},
		},
		"a null in a custom resource asks for no value": {
			shape:    custom,
			declared: `spec: {absent: null, stored: null, filled: null}`,
			live:     `spec: {stored: null, filled: 1}`,
			want:     []string{"added spec.filled"},
		},
		"the first keys of a ConfigMap are a change each": {
			shape:    configMap,
			declared: `{}`,
			live:     `data: {a: one, b: two}`,
			want:     []string{"added data.a", "added data.b"},
		},
		"a sidecar in front moves no other container": {
			shape:    pod,
			declared: `spec: {containers: [{name: web, image: a}]}`,
			live:     `spec: {containers: [{name: proxy, image: p}, {name: web, image: a}]}`,
			want:     []string{"added spec.containers[name=proxy]"},
		},
		"a reference to another name is one change": {
			shape:    pod,
			declared: `spec: {imagePullSecrets: [{name: old}]}`,
			live:     `spec: {imagePullSecrets: [{name: new}]}`,
			want:     []string{"changed spec.imagePullSecrets[name=old].name"},
		},
		"an edited item without keys is found by what it holds": {
			shape:    custom,
			declared: `spec: {rules: [{host: a, path: p, port: 1}]}`,
			live:     `spec: {rules: [{other: z}, {host: a, path: p, port: 2}]}`,
			want:     []string{"changed spec.rules[1].port", "added spec.rules[0]"},
		},
		"a rewritten command line is one change": {
			shape:    pod,
			declared: `spec: {containers: [{name: web, args: [a, b, c]}]}`,
			live:     `spec: {containers: [{name: web, args: [d, e, c]}]}`,
			want:     []string{"changed spec.containers[name=web].args"},
		},
		"independent variables can move": {
			shape:    pod,
			declared: `spec: {containers: [{name: web, env: [{name: A, value: a}, {name: B, value: b}]}]}`,
			live:     `spec: {containers: [{name: web, env: [{name: B, value: b}, {name: A, value: a}]}]}`,
		},
		"a variable cannot pass one that it refers to": {
			shape:    pod,
			declared: `spec: {containers: [{name: web, env: [{name: A, value: a}, {name: B, value: $(A)}]}]}`,
			live:     `spec: {containers: [{name: web, env: [{name: B, value: $(A)}, {name: A, value: a}]}]}`,
			want:     []string{"changed spec.containers[name=web].env"},
		},
	}

	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			changes := diff.Differ{Shape: test.shape}.Compare(parse(t, test.declared), parse(t, test.live))
			if got := describe(changes); !slices.Equal(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestDefaultsAreNoAdditions(t *testing.T) {
	differ := diff.Differ{
		Shape:     pod,
		IsDefault: func(u diff.Undeclared) bool { return u.Value == "Always" },
	}
	declared := parse(t, `spec: {containers: [{name: web}]}`)
	live := parse(t, `spec: {restartPolicy: Always, containers: [{name: web}, {name: proxy, imagePullPolicy: Always}]}`)

	changes := differ.Compare(declared, live)

	if got := describe(changes); !slices.Equal(got, []string{"added spec.containers[name=proxy]"}) {
		t.Fatalf("got %q, want only the added container", got)
	}
	if added := changes[0].Actual.(map[string]any); len(added) != 1 {
		t.Errorf("the added container is %v, want its name alone", added)
	}
}

func TestSplitTakesMapsApartButNoItem(t *testing.T) {
	differ := diff.Differ{Shape: pod}
	declared := parse(t, `spec: {containers: [{name: web}]}`)
	live := parse(t, `spec: {containers: [{name: web}, {name: proxy}], nodeSelector: {a: one, b: two}}`)

	var parts []diff.Change
	for _, change := range differ.Compare(declared, live) {
		parts = append(parts, differ.Split(change)...)
	}

	want := []string{"added spec.nodeSelector.a", "added spec.nodeSelector.b"}
	if got := describe(parts); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
