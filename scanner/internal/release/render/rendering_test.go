package render

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// newRenderer returns the renderer of a chart that has one template.
func newRenderer(t *testing.T, template string) *Renderer {
	return &Renderer{
		Chart: &chart.Chart{
			Metadata:  &chart.Metadata{APIVersion: chart.APIVersionV2, Name: "app", Version: "1.0.0"},
			Templates: []*chart.File{{Name: "templates/all.yaml", Data: []byte(template)}},
		},
		Cluster:  NewCluster(t.Context(), nil, nil),
		Release:  object.Owner{TargetNamespace: "shop", Name: "cart"},
		Revision: 1,
	}
}

// configMapWith returns the document of a ConfigMap. data is the inside of a YAML flow map.
func configMapWith(name, data string) string {
	return fmt.Sprintf("---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata: { %s }\n", name, data)
}

// hook returns the document of a ConfigMap that is a hook for some events.
func hook(name, events, data string) string {
	return configMapWith(fmt.Sprintf("%s, annotations: {helm.sh/hook: %q}", name, events), data)
}

// quota returns the document of a ResourceQuota.
func quota(memory string) string {
	return "{apiVersion: v1, kind: ResourceQuota, metadata: {name: one}, spec: {hard: {memory: " + memory + " } } }"
}

func mustRender(t *testing.T, renderer *Renderer, given values.Table) Side {
	t.Helper()
	side, err := renderer.Render(t.Context(), given)
	if err != nil {
		t.Fatal(err)
	}
	return side
}

// expectBetween checks the changes between two sides, each of which want gives as "type name path".
func expectBetween(t *testing.T, before, after Side, want string) {
	t.Helper()
	changes, err := ChangesBetween(before, after)
	if err != nil {
		t.Fatal(err)
	}

	var described []string
	for _, change := range changes {
		described = append(described, strings.TrimSpace(fmt.Sprintf("%s %s %s", change.Type, change.Key.Name, change.Path)))
	}
	if got := strings.Join(described, "; "); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// TestBetween renders each template without values, and then with the value x.
func TestBetween(t *testing.T) {
	const usesX = `a: "is {{ .Values.x }}"`
	tests := []struct{ name, template, want string }{
		{"an unused value", configMapWith("one", "a: fixed"), ""},
		{"two objects", configMapWith("two", usesX) + configMapWith("one", usesX), "changed one data.a; changed two data.a"},
		{"an added object", "{{ if .Values.x }}\n" + configMapWith("one", "a: b") + "{{ end }}", "added one"},
		{"a removed object", "{{ if not .Values.x }}\n" + configMapWith("one", "a: b") + "{{ end }}", "missing one"},
		{"a hook", hook("one", "test,pre-install", usesX), "changed one data.a"},
		{"a test", hook("one", "test", usesX), ""},
		{"a random field", configMapWith("one", `token: "{{ randAlpha 20 }}", `+usesX), "changed one data.a"},
		{"a random name", configMapWith(`"job-{{ randAlpha 20 | lower }}"`, "a: b"), ""},
		{"a random line", configMapWith("one", `a: "{{ randAlpha 20 }}\nfixed"`), ""},
		{"a line beside a random one", configMapWith("one", `a: "{{ randAlpha 20 }}\nis {{ .Values.x }}"`), "changed one data.a"},
		{"another spelling of a quantity", quota(`{{ if .Values.x }}1024Mi{{ else }}1Gi{{ end }}`), ""},
		{"another quantity", quota(`{{ if .Values.x }}2Gi{{ else }}1Gi{{ end }}`), "changed one spec.hard.memory"},
		{"a given password", configMapWith("one", `a: "{{ .Values.x | default (randAlpha 20) }}"`), "changed one data.a"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			renderer := newRenderer(t, test.template)
			before := mustRender(t, renderer, nil)
			after := mustRender(t, renderer, values.Table{"x": "set"})
			expectBetween(t, before, after, test.want)
		})
	}
}

func TestATickOfTheClockIsNoChange(t *testing.T) {
	renderer := newRenderer(t, configMapWith("one", `renderedAt: "{{ .Values.now }}"`))
	early := mustRender(t, renderer, values.Table{"now": "noon"})
	late := mustRender(t, renderer, values.Table{"now": "a second later"})

	expectBetween(t, Side{Rendering: early.Rendering, Again: late.Again}, late, "")
}

func TestAStoredManifestIsComparedWithoutRenderingItAgain(t *testing.T) {
	renderer := newRenderer(t, configMapWith("one", `token: "{{ randAlpha 20 }}", a: "is {{ .Values.x }}"`))
	stored := Side{Rendering: mustRender(t, renderer, values.Table{"x": "set"}).Rendering}

	expectBetween(t, mustRender(t, renderer, nil), stored, "changed one data.a")
}

func TestTemplatesSeeTheRelease(t *testing.T) {
	renderer := newRenderer(t, configMapWith("one", `a: "{{ .Release.Name }} {{ .Release.Revision }} {{ .Release.IsUpgrade }}"`))
	key := Key{ObjectKey: report.ObjectKey{Kind: "ConfigMap", Namespace: "shop", Name: "one"}}

	for revision, want := range map[int]string{1: "cart 1 false", 2: "cart 2 true"} {
		renderer.Revision = revision
		if got := mustRender(t, renderer, nil).At(key, field.Keys("data", "a")); got != want {
			t.Errorf("revision %d: got %v, want %q", revision, got, want)
		}
	}
}

func TestAnErrorNamesTheLineAndQuotesNoValue(t *testing.T) {
	for _, action := range []string{"fail .Values.password", "mustFromJson .Values.password", `tpl "{{ .Values.password.x }}" .`} {
		for _, helm4 := range []*Helm4{nil, {}} {
			renderer := newRenderer(t, "\n{{ "+action+" }}")
			renderer.Helm4 = helm4

			_, err := renderer.Render(t.Context(), values.Table{"password": "hunter2"})
			if want := "the chart fails to render at templates/all.yaml:2"; err == nil || err.Error() != want {
				t.Errorf("%s, as Helm 4 %t: got %v, want %q", action, helm4 != nil, err, want)
			}
		}
	}
}

func TestAnotherChartIsRenderedByTheSameHelm(t *testing.T) {
	renderer := newRenderer(t, "")
	renderer.Helm4 = &Helm4{}
	other := renderer.WithChart(newRenderer(t, configMapWith("one", `a: "{{ .Release.Name }} {{ kindOf .Chart }}"`)).Chart)

	key := Key{ObjectKey: report.ObjectKey{Kind: "ConfigMap", Namespace: "shop", Name: "one"}}
	if got := mustRender(t, other, nil).At(key, field.Keys("data", "a")); got != "cart map" {
		t.Errorf("got %v", got)
	}
}

func TestATraceLeavesTheChartAsItWas(t *testing.T) {
	const name = "app/templates/all.yaml"
	for _, helm4 := range []*Helm4{nil, {}} {
		renderer := newRenderer(t, configMapWith("one", "a: b"))
		renderer.Helm4 = helm4

		traces, err := renderer.Trace(t.Context(), nil, []string{name})
		if err != nil {
			t.Fatal(err)
		}
		if line, _ := traces[name].Line("ConfigMap", "one", field.Keys("data", "a")); line != 5 {
			t.Errorf("got line %d, want 5", line)
		}
		if templates := Templates(renderer.Chart); len(templates) != 1 {
			t.Errorf("the chart now has %d templates", len(templates))
		}
	}
}

func TestNothingIsRenderedAfterTheContextEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := newRenderer(t, configMapWith("one", "a: b")).Render(ctx, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestTheSchemaIsCheckedOnlyOnRequest(t *testing.T) {
	renderer := newRenderer(t, configMapWith("one", "a: b"))
	renderer.Chart.Schema = []byte(`{"properties": {"x": {"type": "boolean"}}}`)
	invalid := values.Table{"x": "text"}

	mustRender(t, renderer, invalid)
	if renderer.MatchesSchema(invalid) {
		t.Error("a string matches the schema of a boolean")
	}
	if !renderer.MatchesSchema(values.Table{"x": true}) {
		t.Error("a boolean does not match its schema")
	}
}

func TestOnlyHelm4DropsANullDefaultBeforeTheSchemaSeesIt(t *testing.T) {
	renderer := newRenderer(t, "")
	renderer.Chart.Values = values.Table{"x": nil}
	renderer.Chart.Schema = []byte(`{"properties": {"x": {"type": "boolean"}}}`)

	if renderer.MatchesSchema(nil) {
		t.Error("under Helm 3, a null matches the schema of a boolean")
	}
	renderer.Helm4 = &Helm4{}
	if !renderer.MatchesSchema(nil) {
		t.Error("under Helm 4, the null is still there")
	}
}
