package server

import (
	"encoding/json"
	"errors"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/driftscan/driftscan/scanner/internal/fixture"
)

const widgetSpecSchema = `{
  type: object,
  required: [size],
  properties: {
    size: {type: integer, maximum: 10},
    colour: {type: string, default: red},
    tags: {type: array, x-kubernetes-list-type: set, items: {type: string}},
    zone: {type: string, x-kubernetes-validations: [{rule: "self == oldSelf", message: is immutable}]},
    password: {
      type: string,
      x-kubernetes-validations: [{rule: "size(self) > 8", message: is too short, messageExpression: "'bad: ' + self"}],
    },
  },
  x-kubernetes-validations: [{rule: "self.colour == 'red' || self.size > 1", message: a small one must be red}],
}`

const widgetCRD = `
spec:
  versions:
  - name: v1
    schema: {openAPIV3Schema: {type: object, properties: {spec: ` + widgetSpecSchema + `}}}
  - name: v2
    subresources: {status: {}}
    schema: {openAPIV3Schema: {type: object}}
  - name: v3
`

// validatedModels is the same schema as the server publishes it.
const validatedModels = `
Widget:
  type: object
  x-kubernetes-group-version-kind: [{group: example.test, version: v1, kind: Widget}]
  properties:
    metadata: {allOf: [{$ref: "#/components/schemas/ObjectMeta"}]}
    spec: ` + widgetSpecSchema + `
ObjectMeta: {type: object}
`

var validatedKind = schema.GroupVersionKind{Group: "example.test", Version: "v1", Kind: "Widget"}

func widgetWith(t *testing.T, spec string) map[string]any {
	t.Helper()
	return fixture.Fields(t, "{apiVersion: example.test/v1, kind: Widget, metadata: {name: w}, spec: "+spec+"}")
}

func publishedModels(t *testing.T) map[string]*spec.Schema {
	t.Helper()
	var models map[string]*spec.Schema
	if err := json.Unmarshal(fixture.JSON(t, validatedModels), &models); err != nil {
		t.Fatal(err)
	}
	return models
}

// widgetSchemas returns the Widget's schema from each of its two sources, which must validate alike.
func widgetSchemas(t *testing.T) map[string]*Schema {
	t.Helper()
	fromCRD, errCRD := SchemaFromCRD(fixture.JSON(t, widgetCRD), "v1")
	fromOpenAPI, errOpenAPI := SchemaFromOpenAPI(publishedModels(t), validatedKind)
	if err := errors.Join(errCRD, errOpenAPI); err != nil {
		t.Fatal(err)
	}
	return map[string]*Schema{"CRD": fromCRD, "OpenAPI": fromOpenAPI}
}

func TestCheck(t *testing.T) {
	tooLarge := Problem{"spec.size", "should be less than or equal to 10"}
	schemas := widgetSchemas(t)

	for _, test := range []struct {
		name         string
		old, spec    string
		isServerSide bool
		want         []Problem
	}{
		{name: "rules see the defaults", spec: `{size: 1}`},
		{name: "an unknown field is pruned", spec: `{size: 1, weight: 2}`},
		{name: "a missing field", spec: `{}`, want: []Problem{{"spec.size", "required value"}}},
		{name: "a number out of range", spec: `{size: 11}`, want: []Problem{tooLarge}},
		{name: "a wrong type", spec: `{size: hunter2}`, want: []Problem{{"spec.size", "must be of type integer"}}},
		{name: "a repeat in a set", spec: `{size: 1, tags: [a, a]}`, want: []Problem{{"spec.tags[1]", "duplicate value"}}},

		{name: "a rule", spec: `{size: 1, colour: blue}`, want: []Problem{{"spec", "a small one must be red"}}},
		{name: "no computed message", spec: `{size: 1, password: hunter2}`, want: []Problem{{"spec.password", "is too short"}}},
		{name: "rules wait for a valid object", spec: `{size: 11, password: hunter2}`, want: []Problem{tooLarge}},
		{name: "a transition rule allows a new object", spec: `{size: 1, zone: a}`},
		{
			name: "a transition rule refuses a change",
			old:  `{size: 1, zone: a}`,
			spec: `{size: 1, zone: b}`,
			want: []Problem{{"spec.zone", "is immutable"}},
		},

		{name: "an invalid value may stay", old: `{size: 11}`, spec: `{size: 11, colour: blue}`},
		{name: "an invalid value may not change to another", old: `{size: 11}`, spec: `{size: 12}`, want: []Problem{tooLarge}},
		{name: "a set with repeats may keep them", old: `{size: 1, tags: [a, a]}`, spec: `{size: 2, tags: [a, a]}`},

		{name: "a null is dropped client-side", spec: `{size: 1, zone: null}`},
		{
			name:         "a null is refused server-side",
			spec:         `{size: 1, zone: null}`,
			isServerSide: true,
			want:         []Problem{{"spec.zone", "must be of type string"}},
		},
	} {
		for source, s := range schemas {
			t.Run(test.name+"/"+source, func(t *testing.T) {
				var old map[string]any
				if test.old != "" {
					old = widgetWith(t, test.old)
				}

				got := s.Check(t.Context(), widgetWith(t, test.spec), old, test.isServerSide)
				if !slices.Equal(got, test.want) {
					t.Errorf("got %q, want %q", got, test.want)
				}
			})
		}
	}
}

func TestUnknownFieldsAreListedAndLeftInTheObject(t *testing.T) {
	for source, s := range widgetSchemas(t) {
		object := widgetWith(t, `{size: 1, weight: 2}`)

		if got := s.UnknownFields(object); !slices.Equal(got, []string{"spec.weight"}) {
			t.Errorf("%s: got %q", source, got)
		}
		if _, found := object["spec"].(map[string]any)["weight"]; !found {
			t.Errorf("%s: the object was pruned", source)
		}
	}
}

func TestEachVersionHasItsOwnStatusSubresource(t *testing.T) {
	for version, want := range map[string]bool{"v1": false, "v2": true} {
		s, err := SchemaFromCRD(fixture.JSON(t, widgetCRD), version)
		if err != nil {
			t.Fatal(err)
		}
		if s.HasStatusSubresource != want {
			t.Errorf("%s: got %t, want %t", version, s.HasStatusSubresource, want)
		}
	}
}

func TestAMissingSchemaIsAnError(t *testing.T) {
	for _, version := range []string{"v3", "v4"} {
		if _, err := SchemaFromCRD(fixture.JSON(t, widgetCRD), version); !errors.Is(err, errNoSchema) {
			t.Errorf("%s: got %v", version, err)
		}
	}

	if _, err := SchemaFromOpenAPI(publishedModels(t), validatedKind.GroupVersion().WithKind("Gadget")); !errors.Is(err, errNoSchema) {
		t.Errorf("another kind: got %v", err)
	}
}
