package previewtest

import (
	"fmt"
	"strings"
)

// configMap returns the manifest of a ConfigMap. data is the inside of a YAML flow map, such as "a: b, c: d".
func configMap(name, data string) string {
	return fmt.Sprintf("---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata: {%s}\n", name, data)
}

// annotated is configMap with annotations, which are written as data is.
func annotated(name, annotations, data string) string {
	return strings.Replace(configMap(name, data), "}", ", annotations: {"+annotations+"}}", 1)
}

// gizmo returns the manifest of a custom resource that has validation rules: see testdata/widgets.yaml.
func gizmo(name, spec string) string {
	return fmt.Sprintf("---\napiVersion: rules.test/v1\nkind: Gizmo\nmetadata: {name: %s}\nspec: {%s}\n", name, spec)
}
