package server

import (
	"encoding/json"
	"errors"
	"slices"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/runtime/schema"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/driftscan/driftscan/internal/field"
)

// isResourceRoot tells the libraries that a schema is that of a whole object, with its apiVersion, kind and metadata.
const isResourceRoot = true

// Schema validates the custom resources of one kind and version.
type Schema struct {
	// HasStatusSubresource says that a write to the object itself cannot set its status.
	HasStatusSubresource bool

	structural *structuralschema.Structural
	validator  validation.SchemaValidator
	// celValidator compiles the CEL rules on its first call, since that is slow. It returns nil if there are none.
	celValidator func() *cel.Validator
}

var errNoSchema = errors.New("its definition has no schema for that version")

// SchemaFromCRD returns the schema of one version in the JSON of a CustomResourceDefinition.
func SchemaFromCRD(encoded []byte, version string) (*Schema, error) {
	var crd apiextensionsv1.CustomResourceDefinition
	if err := json.Unmarshal(encoded, &crd); err != nil {
		return nil, errors.New("its definition cannot be read")
	}

	for _, v := range crd.Spec.Versions {
		if v.Name == version && v.Schema != nil && v.Schema.OpenAPIV3Schema != nil {
			hasStatusSubresource := v.Subresources != nil && v.Subresources.Status != nil
			return newSchema(v.Schema.OpenAPIV3Schema, hasStatusSubresource)
		}
	}
	return nil, errNoSchema
}

// SchemaFromOpenAPI returns a kind's schema from the models that the server publishes for its group and version, which every
// user may read. Models do not say whether the kind has a status subresource, so it is assumed to have one.
func SchemaFromOpenAPI(models map[string]*spec.Schema, kind schema.GroupVersionKind) (*Schema, error) {
	for _, model := range models {
		if !describesKind(model, kind) {
			continue
		}

		// The two types have the same JSON.
		encoded, err := json.Marshal(model)
		if err != nil {
			return nil, err
		}
		var props apiextensionsv1.JSONSchemaProps
		if err := json.Unmarshal(encoded, &props); err != nil {
			return nil, err
		}
		return newSchema(&props, true)
	}
	return nil, errNoSchema
}

func describesKind(model *spec.Schema, kind schema.GroupVersionKind) bool {
	kinds, _ := model.Extensions["x-kubernetes-group-version-kind"].([]any)
	return slices.ContainsFunc(kinds, func(item any) bool {
		return field.Get[string](item, "group") == kind.Group && field.Get[string](item, "kind") == kind.Kind
	})
}

// newSchema builds the server's validators for a schema, which it changes.
func newSchema(external *apiextensionsv1.JSONSchemaProps, hasStatusSubresource bool) (*Schema, error) {
	simplify(external)
	var props apiextensions.JSONSchemaProps
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(external, &props, nil); err != nil {
		return nil, err
	}

	structural, err := structuralschema.NewStructural(&props)
	if err != nil {
		return nil, errors.New("its schema is not that of a custom resource")
	}
	validator, _, err := validation.NewSchemaValidator(&props)
	if err != nil {
		return nil, err
	}

	return &Schema{
		HasStatusSubresource: hasStatusSubresource,
		structural:           structural,
		validator:            validator,
		celValidator: sync.OnceValue(func() *cel.Validator {
			return cel.NewValidator(structural, isResourceRoot, celconfig.PerCallLimit)
		}),
	}, nil
}

// simplify removes two things from a schema, at every depth. One is each rule's messageExpression, whose result can quote
// a secret. The other is the reference to ObjectMeta that the server adds when it publishes a schema.
func simplify(props *apiextensionsv1.JSONSchemaProps) {
	for i := range props.XValidations {
		props.XValidations[i].MessageExpression = ""
	}

	for name, property := range props.Properties {
		if name == "metadata" && isReference(&property) {
			property = apiextensionsv1.JSONSchemaProps{Type: "object"}
		}
		simplify(&property)
		props.Properties[name] = property
	}

	if props.Items != nil && props.Items.Schema != nil {
		simplify(props.Items.Schema)
	}
	if props.AdditionalProperties != nil && props.AdditionalProperties.Schema != nil {
		simplify(props.AdditionalProperties.Schema)
	}
}

// isReference reports whether a schema is a $ref, by itself or as the only entry of an allOf.
func isReference(props *apiextensionsv1.JSONSchemaProps) bool {
	return props.Ref != nil || (len(props.AllOf) == 1 && props.AllOf[0].Ref != nil)
}
