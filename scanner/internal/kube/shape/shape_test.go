package shape

import (
	"fmt"
	"reflect"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/fixture"
)

const widgetDefinition = `
spec:
  group: example.test
  names: {kind: Widget}
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              size: {type: integer, default: 3}
              memory: {pattern: '^[0-9]+([KMGTPE]i)?$'}
              timeout: {type: string, pattern: '^([0-9]+(ms|s|m|h))+$'}
              routes: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [host], items: {type: object}}
              config: {type: object, x-kubernetes-preserve-unknown-fields: true}`

func widgetShape(t *testing.T) *Shape {
	t.Helper()
	schemas, err := SchemasOf(fixture.JSON(t, widgetDefinition))
	if err != nil {
		t.Fatal(err)
	}
	return FromSchema(schemas[schema.GroupVersionKind{Group: "example.test", Version: "v1", Kind: "Widget"}])
}

func coreShape(kind string) *Shape {
	return Of(schema.GroupVersionKind{Version: "v1", Kind: kind})
}

func TestNormalize(t *testing.T) {
	for name, c := range map[string]struct{ kind, given, want string }{
		"what the server keeps": {"ConfigMap", "{kind: ConfigMap, metadata: {name: a, namespace: b, uid: c}}", "{metadata: {name: a}}"},
		"zeros and empties":     {"Pod", "spec: {hostPID: false, hostUsers: false, volumes: []}", "spec: {hostUsers: false}"},
		"a field that is newer": {"Pod", "spec: {newer: false}", "spec: {newer: false}"},
		"a null in a map":       {"ConfigMap", "data: {a: null}", "data: {a: null}"},
		"a null in a list":      {"ConfigMap", "metadata: {finalizers: [null]}", "metadata: {finalizers: ['']}"},
		"quantities":            {"ResourceQuota", "spec: {hard: {a: 2048Mi, b: 0.0001}}", "spec: {hard: {a: 2Gi, b: 1m}}"},
		"a huge exponent":       {"ResourceQuota", "spec: {hard: {a: '1e999999999'}}", "spec: {hard: {a: '1e999999999'}}"},
		"stringData":            {"Secret", "{data: {a: eA==}, stringData: {a: b}}", "data: {a: Yg==}"},
		"wrapped base64":        {"Secret", `data: {a: "YWJj\nZGVm"}`, "data: {a: YWJjZGVm}"},
		"serviceAccount":        {"Pod", "spec: {serviceAccount: a}", "spec: {serviceAccountName: a}"},
		"a custom resource":     {"Other", "spec: {a: null, b: false, c: {}}", "spec: {a: null, b: false, c: {}}"},
	} {
		got := fixture.Fields(t, c.given)
		coreShape(c.kind).Normalize(got)
		if !reflect.DeepEqual(got, fixture.Fields(t, c.want)) {
			t.Errorf("%s: got %v, want %s", name, got, c.want)
		}
	}
}

func TestASchemaGivesDefaultsKeysAndAmounts(t *testing.T) {
	spec := widgetShape(t).Field("spec")

	if got := spec.Field("size").Default(); got != int64(3) {
		t.Errorf("got the default %#v", got)
	}
	if routes := spec.Field("routes"); fmt.Sprint(routes.Keys()) != "[host]" || routes.Order() != Unordered {
		t.Errorf("got the keys %v and the order %v", routes.Keys(), routes.Order())
	}
	if !spec.Field("memory").SameAmount("1Gi", int64(1<<30)) || !spec.Field("timeout").SameAmount("1h", "60m") {
		t.Error("equal amounts differ")
	}
	if spec.Field("timeout").SameAmount("1h", "61m") || spec.Field("size").SameAmount("1Gi", "1024Mi") {
		t.Error("what differs, or is no amount, is equal")
	}
}

func TestPruneDropsOnlyWhatTheSchemaRulesOut(t *testing.T) {
	spec := fixture.Fields(t, "{size: 1, colour: red, config: {any: 1}}")
	kept, dropped := widgetShape(t).Prune(field.Keys("spec"), spec)

	if !reflect.DeepEqual(kept, fixture.Fields(t, "{size: 1, config: {any: 1}}")) {
		t.Errorf("kept %v", kept)
	}
	if len(dropped) != 1 || dropped[0].Path.String() != "spec.colour" {
		t.Errorf("dropped %v", dropped)
	}
}

func TestWithPodsOf(t *testing.T) {
	const pod = "{containers: [{name: a}]}"
	s := widgetShape(t).WithPodsOf(fixture.Fields(t, "spec: {template: {spec: "+pod+"}, values: {spec: "+pod+"}}"))

	if !s.IsEmbeddedAt(field.Keys("spec", "template", "spec", "hostPID")) {
		t.Error("the template's pod was not recognised")
	}
	if s.IsEmbeddedAt(field.Keys("spec", "values", "spec")) {
		t.Error("a chart's values were taken for a pod")
	}
}

func TestSameEffect(t *testing.T) {
	rules := Of(schema.FromAPIVersionAndKind("rbac.authorization.k8s.io/v1", "Role")).Field("rules")
	list := func(text string) []any { return field.Get[[]any](fixture.Fields(t, "rules: "+text), "rules") }
	grouped := list("[{verbs: [get, list], resources: [pods]}]")

	if !rules.SameEffect(grouped, list("[{verbs: [list], resources: [pods]}, {verbs: [get], resources: [pods]}]")) {
		t.Error("splitting a rule changed its effect")
	}
	if rules.SameEffect(grouped, list("[{verbs: [get, list], resources: [pods, secrets]}]")) {
		t.Error("a wider rule has the same effect")
	}
}

func TestIsReformatted(t *testing.T) {
	for _, c := range []struct {
		declared, live any
		want           bool
	}{
		{"2048Mi", "2Gi", true},
		{"48h", "48h0m0s", true},
		{"2026-01-01T01:00:00+01:00", "2026-01-01T00:00:00Z", true},
		{[]any{"a", "1h"}, []any{"a", "1h0m0s"}, true},
		{"2Gi", "2048Mi", false},
		{"1.10", "1.1", false},
	} {
		if got := IsReformatted(c.declared, c.live); got != c.want {
			t.Errorf("%v as %v: got %t", c.declared, c.live, got)
		}
	}
}
