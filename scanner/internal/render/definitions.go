package render

import (
	"encoding/json"
	"fmt"

	"helm.sh/helm/v3/pkg/chart"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/scanner/internal/manifest"
)

// Definition is an object in a chart's crds folder. Only an install writes it.
type Definition struct {
	manifest.Object
	// Kinds are those that it makes the server serve.
	Kinds      []schema.GroupVersionKind
	Namespaced bool
}

// Definitions returns those of a chart and its subcharts.
func Definitions(c *chart.Chart) ([]Definition, error) {
	var all []Definition
	for _, file := range c.CRDObjects() {
		objects, err := manifest.Parse(string(file.File.Data))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Filename, err)
		}
		for _, o := range objects {
			var crd apiextensionsv1.CustomResourceDefinition
			if err := json.Unmarshal(o.JSON, &crd); err != nil {
				return nil, fmt.Errorf("%s: %w", file.Filename, err)
			}
			o.Template = file.Filename
			definition := Definition{Object: o, Namespaced: crd.Spec.Scope == apiextensionsv1.NamespaceScoped}
			for _, version := range crd.Spec.Versions {
				if version.Served {
					definition.Kinds = append(definition.Kinds, schema.GroupVersionKind{Group: crd.Spec.Group, Version: version.Name, Kind: crd.Spec.Names.Kind})
				}
			}
			all = append(all, definition)
		}
	}
	return all, nil
}
