package shape

import (
	"cmp"
	"encoding/json"
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/scanner/internal/kube/object"
)

// Schema is the part of an OpenAPI v3 schema that bears on a comparison. A CustomResourceDefinition holds one for each
// version, and an API server publishes those of all its kinds.
//
// Kubernetes' own JSONSchemaProps does not do here. It lacks the kinds that a published schema names, and it keeps the
// descriptions, which a scan of saved files would then hold in memory for every definition.
type Schema struct {
	Ref                  string             `json:"$ref"`
	AllOf                []*Schema          `json:"allOf"`
	Type                 string             `json:"type"`
	Format               string             `json:"format"`
	Pattern              string             `json:"pattern"`
	Properties           map[string]*Schema `json:"properties"`
	Required             []string           `json:"required"`
	Items                *Schema            `json:"items"`
	AdditionalProperties json.RawMessage    `json:"additionalProperties"`
	Default              json.RawMessage    `json:"default"`
	ListType             string             `json:"x-kubernetes-list-type"`
	ListMapKeys          []string           `json:"x-kubernetes-list-map-keys"`
	PreserveUnknown      bool               `json:"x-kubernetes-preserve-unknown-fields"`
	Embedded             bool               `json:"x-kubernetes-embedded-resource"`

	// Kinds is set only in a document that a server publishes.
	Kinds []schema.GroupVersionKind `json:"x-kubernetes-group-version-kind"`
}

// A schema has no type for a quantity or a Go duration. The generators of definitions give such a field a pattern, which
// is known by these pieces of its text.
const (
	quantitySuffixes = "[KMGTPE]i"
	durationUnits    = "ms|s|m|h)"
)

// FromOpenAPI returns the shape of each kind in the document that a server publishes for a group and version.
func FromOpenAPI(document []byte) (map[schema.GroupVersionKind]*Shape, error) {
	var parsed struct {
		Components struct{ Schemas map[string]*Schema }
	}
	if err := json.Unmarshal(document, &parsed); err != nil {
		return nil, err
	}

	reader := schemaReader{named: parsed.Components.Schemas, done: map[*Schema]*Shape{}}
	shapes := map[schema.GroupVersionKind]*Shape{}
	for _, s := range reader.named {
		// A schema with several kinds is that of no object, but of options such as DeleteOptions.
		if s != nil && len(s.Kinds) == 1 {
			shapes[s.Kinds[0]] = reader.objectShape(s)
		}
	}
	return shapes, nil
}

// SchemasOf returns the schema of each version of a CustomResourceDefinition in JSON. With an error, it returns
// what could be read.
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
func FromSchema(s *Schema) *Shape {
	return schemaReader{done: map[*Schema]*Shape{}}.objectShape(s)
}

// schemaReader builds shapes from schemas.
type schemaReader struct {
	// named holds the schemas that a $ref can name.
	named map[string]*Schema
	// done holds the shapes that have been begun. Some schemas hold themselves.
	done map[*Schema]*Shape
}

// objectShape returns the shape of a whole object: its schema's, with the fields that every object has.
func (r schemaReader) objectShape(s *Schema) *Shape {
	root := r.shapeOf(s).clone(typeUnknown)
	maps.Copy(root.fields, anyObject().fields)
	return root
}

// shapeOf returns the shape of a field with the given schema, or nil if it has none.
func (r schemaReader) shapeOf(s *Schema) *Shape {
	if s == nil {
		return nil
	}
	if known := r.done[s]; known != nil {
		return known
	}
	if ref := s.reference(); ref != "" {
		return r.shapeOfReference(ref)
	}

	out := &Shape{fields: map[string]*Shape{}, required: s.Required, defaultValue: decodeDefault(s.Default), isFreeForm: s.PreserveUnknown}
	r.done[s] = out
	for name, property := range s.Properties {
		out.fields[name] = r.shapeOf(property)
	}

	switch {
	case s.Type == "array":
		out.valueType = typeList
		out.elem = r.shapeOf(s.Items)
		out.keys = s.ListMapKeys
		if s.ListType == "map" || s.ListType == "set" {
			out.order = Unordered
		}
	case len(s.AdditionalProperties) > 0:
		var values *Schema
		if json.Unmarshal(s.AdditionalProperties, &values) != nil {
			values = nil // it can also be true, which leaves the values untyped
		}
		out.valueType = typeMap
		out.elem = r.shapeOf(values)
	case strings.Contains(s.Pattern, quantitySuffixes):
		out.valueType = typeQuantity
	case s.Format == "duration" || strings.Contains(s.Pattern, durationUnits):
		out.valueType = typeDuration
	case s.Type == "object":
		out.valueType = typeStruct
		out.dropsUnknown = !s.PreserveUnknown
	}

	// An embedded resource has these fields whether or not its schema lists them.
	if s.Embedded {
		out.fields["apiVersion"] = &Shape{}
		out.fields["kind"] = &Shape{}
		out.fields["metadata"] = anyObject().fields["metadata"]
	}
	return out
}

// reference returns the schema's $ref, or "". A server wraps one in allOf, to put a description or a default beside it.
func (s *Schema) reference() string {
	if len(s.AllOf) == 1 && s.AllOf[0] != nil {
		return cmp.Or(s.AllOf[0].Ref, s.Ref)
	}
	return s.Ref
}

// shapeOfReference returns the shape of the schema that a $ref names. One without properties, such as RawExtension, can
// hold anything.
func (r schemaReader) shapeOfReference(ref string) *Shape {
	name := ref[strings.LastIndex(ref, "/")+1:]
	target := r.named[name]
	if target == nil || len(target.Properties) == 0 {
		return &Shape{}
	}
	return r.shapeOf(target)
}

// decodeDefault decodes a schema's default as objects are decoded, so that its numbers compare equal to theirs.
func decodeDefault(value json.RawMessage) any {
	if len(value) == 0 {
		return nil
	}
	wrapped, _ := object.Decode([]byte(`{"value":` + string(value) + `}`)) // a default that is too deep counts as none
	return wrapped.Fields["value"]
}
