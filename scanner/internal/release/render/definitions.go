package render

import (
	"encoding/json"
	"fmt"

	"helm.sh/helm/v3/pkg/chart"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/scanner/internal/kube/object"
)

// Definition is an object in a chart's crds folder, usually a CustomResourceDefinition. An install writes it, and an
// upgrade never does.
type Definition struct {
	object.Encoded
	// Kinds holds the defined kind in each version that is served.
	Kinds []schema.GroupVersionKind
	// Namespaced says that the objects of that kind live in namespaces.
	Namespaced bool
}

// Definitions returns the objects in the crds folders of a chart and its subcharts.
func Definitions(c *chart.Chart) ([]Definition, error) {
	var all []Definition
	for _, file := range c.CRDObjects() {
		objects, err := object.ParseManifest(string(file.File.Data))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Filename, err)
		}

		for _, o := range objects {
			o.Template = file.Filename
			definition, err := newDefinition(o)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", file.Filename, err)
			}
			all = append(all, definition)
		}
	}
	return all, nil
}

func newDefinition(o object.Encoded) (Definition, error) {
	var crd apiextensionsv1.CustomResourceDefinition
	if err := json.Unmarshal(o.JSON, &crd); err != nil {
		return Definition{}, err
	}

	definition := Definition{Encoded: o, Namespaced: crd.Spec.Scope == apiextensionsv1.NamespaceScoped}
	kind := schema.GroupKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind}
	for _, version := range crd.Spec.Versions {
		if version.Served {
			definition.Kinds = append(definition.Kinds, kind.WithVersion(version.Name))
		}
	}
	return definition, nil
}
