package validate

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

// Definition is the schema of one version of a custom resource.
type Definition struct {
	// OwnsStatus says that a write to the object cannot set its status.
	OwnsStatus bool

	structural *structuralschema.Structural
	validator  validation.SchemaValidator
	// rules compiles the definition's CEL, which is slow. It returns nil if there is none.
	rules func() *cel.Validator
}

var errNoSchema = errors.New("its definition has no schema for that version")

// FromCRD returns one version of a CustomResourceDefinition in JSON.
func FromCRD(encoded []byte, version string) (*Definition, error) {
	var crd apiextensionsv1.CustomResourceDefinition
	if err := json.Unmarshal(encoded, &crd); err != nil {
		return nil, errors.New("its definition cannot be read")
	}
	for _, v := range crd.Spec.Versions {
		if v.Name == version && v.Schema != nil && v.Schema.OpenAPIV3Schema != nil {
			return newDefinition(v.Schema.OpenAPIV3Schema, v.Subresources != nil && v.Subresources.Status != nil)
		}
	}
	return nil, errNoSchema
}

// FromOpenAPI returns a kind's definition as the server publishes it, which every user may read.
func FromOpenAPI(models map[string]*spec.Schema, kind schema.GroupVersionKind) (*Definition, error) {
	for _, model := range models {
		isKind := slices.ContainsFunc(field.Get[[]any](model.Extensions["x-kubernetes-group-version-kind"]), func(item any) bool {
			return field.Get[string](item, "group") == kind.Group && field.Get[string](item, "kind") == kind.Kind
		})
		if !isKind {
			continue
		}

		var props apiextensionsv1.JSONSchemaProps
		encoded, err := json.Marshal(model)
		if err == nil {
			err = json.Unmarshal(encoded, &props)
		}
		if err != nil {
			return nil, err
		}
		return newDefinition(&props, true)
	}
	return nil, errNoSchema
}

func newDefinition(external *apiextensionsv1.JSONSchemaProps, ownsStatus bool) (*Definition, error) {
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

	rules := sync.OnceValue(func() *cel.Validator { return cel.NewValidator(structural, true, celconfig.PerCallLimit) })
	return &Definition{OwnsStatus: ownsStatus, structural: structural, validator: validator, rules: rules}, nil
}

// simplify takes from a schema the messages that a rule computes, since they can quote a secret, and the references to
// ObjectMeta that publishing adds.
func simplify(props *apiextensionsv1.JSONSchemaProps) {
	for i := range props.XValidations {
		props.XValidations[i].MessageExpression = ""
	}
	for name, property := range props.Properties {
		if name == "metadata" && (property.Ref != nil || (len(property.AllOf) == 1 && property.AllOf[0].Ref != nil)) {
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
