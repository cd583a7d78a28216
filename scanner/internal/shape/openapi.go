package shape

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/scanner/internal/object"
)

// Schema is the part of an OpenAPI v3 schema that bears on a comparison. A CustomResourceDefinition holds one for each
// version, and an API server publishes those of all its kinds.
type Schema struct {
	Ref                  string             `json:"$ref"`
	AllOf                []*Schema          `json:"allOf"`
	Type                 string             `json:"type"`
	Format               string             `json:"format"`
	Pattern              string             `json:"pattern"`
	Properties           map[string]*Schema `json:"properties"`
	Items                *Schema            `json:"items"`
	AdditionalProperties json.RawMessage    `json:"additionalProperties"`
	Default              json.RawMessage    `json:"default"`
	ListType             string             `json:"x-kubernetes-list-type"`
	ListMapKeys          []string           `json:"x-kubernetes-list-map-keys"`
	PreserveUnknown      bool               `json:"x-kubernetes-preserve-unknown-fields"`
	Embedded             bool               `json:"x-kubernetes-embedded-resource"`

	Kinds []schema.GroupVersionKind `json:"x-kubernetes-group-version-kind"`
}

// A schema has no type for a quantity or a Go duration. The generators of definitions give them a pattern with their units.
const quantitySuffixes = "[KMGTPE]i"

var durationUnits = regexp.MustCompile(`ms\|s\|m\|h\)`)

// FromOpenAPI returns the shape of each kind in the document that a server publishes for a group and version.
func FromOpenAPI(document []byte) (map[schema.GroupVersionKind]*Shape, error) {
	var parsed struct {
		Components struct{ Schemas map[string]*Schema }
	}
	if err := json.Unmarshal(document, &parsed); err != nil {
		return nil, err
	}
	c := converter{named: parsed.Components.Schemas, done: map[*Schema]*Shape{}}
	shapes := map[schema.GroupVersionKind]*Shape{}
	for _, s := range c.named {
		if s != nil && len(s.Kinds) == 1 {
			shapes[s.Kinds[0]] = c.object(s)
		}
	}
	return shapes, nil
}

// SchemasOf returns the schema of each version of a CustomResourceDefinition in JSON.
func SchemasOf(definition []byte) (map[schema.GroupVersionKind]*Schema, error) {
	var parsed struct {
		Spec struct {
			Group    string
			Names    struct{ Kind string }
			Versions []struct {
				Name   string
				Schema struct{ OpenAPIV3Schema *Schema }
			}
		}
	}
	err := json.Unmarshal(definition, &parsed)

	schemas := map[schema.GroupVersionKind]*Schema{}
	for _, version := range parsed.Spec.Versions {
		kind := schema.GroupVersionKind{Group: parsed.Spec.Group, Version: version.Name, Kind: parsed.Spec.Names.Kind}
		schemas[kind] = version.Schema.OpenAPIV3Schema
	}
	return schemas, err
}

// FromSchema returns the shape of a custom resource.
func FromSchema(s *Schema) *Shape { return converter{done: map[*Schema]*Shape{}}.object(s) }

type converter struct {
	named map[string]*Schema
	done  map[*Schema]*Shape
}

func (c converter) object(s *Schema) *Shape {
	root := *c.shape(s)
	root.fields = maps.Clone(root.fields)
	if root.fields == nil {
		root.fields = map[string]*Shape{}
	}
	maps.Copy(root.fields, anyObject().fields)
	return &root
}

func (c converter) shape(s *Schema) *Shape {
	if s == nil {
		return nil
	}
	if known := c.done[s]; known != nil {
		return known
	}
	if len(s.AllOf) == 1 && s.AllOf[0] != nil && s.AllOf[0].Ref != "" {
		s = s.AllOf[0]
	}
	if s.Ref != "" {
		target := c.named[s.Ref[strings.LastIndex(s.Ref, "/")+1:]]
		// A named type without properties, such as RawExtension, holds anything.
		if target == nil || len(target.Properties) == 0 {
			return &Shape{}
		}
		return c.shape(target)
	}
	out := &Shape{fields: map[string]*Shape{}, defaultValue: decodeDefault(s.Default)}
	c.done[s] = out
	for name, property := range s.Properties {
		out.fields[name] = c.shape(property)
	}
	switch {
	case s.Type == "array":
		out.kind, out.elem, out.keys = list, c.shape(s.Items), s.ListMapKeys
		if slices.Contains([]string{"map", "set"}, s.ListType) {
			out.order = Unordered
		}
	case len(s.AdditionalProperties) > 0:
		var values *Schema
		_ = json.Unmarshal(s.AdditionalProperties, &values) // it can also be true, which leaves the values untyped
		out.kind, out.elem = dictionary, c.shape(values)
	case strings.Contains(s.Pattern, quantitySuffixes):
		out.kind = quantity
	case s.Format == "duration" || durationUnits.MatchString(s.Pattern):
		out.kind = duration
	case s.Type == "object":
		out.kind, out.closed = structure, !s.PreserveUnknown
	}
	if s.Embedded {
		maps.Copy(out.fields, map[string]*Shape{"apiVersion": {}, "kind": {}, "metadata": anyObject().fields["metadata"]})
	}
	return out
}

func decodeDefault(value json.RawMessage) any {
	if len(value) == 0 {
		return nil
	}
	wrapped, _ := object.Decode([]byte(`{"value":` + string(value) + `}`)) // a default that is too deep is none
	return wrapped.Fields["value"]
}
