package preview_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/scanner/internal/fixture"
)

// widgetFields is the schema of the custom kind Widget.
const widgetFields = `{spec: {type: object, properties: {size: {type: integer, maximum: 9}, colour: {type: string}}}}`

// serveKinds gives a server the kinds that the histories use.
func serveKinds(t *testing.T, server *fixture.Server) {
	const texts = "{type: object, additionalProperties: {type: string}}"
	server.Serve(t, "v1",
		fixture.Kind{Name: "ConfigMap", Properties: "{data: " + texts + ", immutable: {type: boolean}}"},
		fixture.Kind{Name: "Secret", Properties: "{data: " + texts + ", stringData: " + texts + ", type: {type: string}}"},
		fixture.Kind{Name: "Service"}, fixture.Kind{Name: "PersistentVolumeClaim"},
		fixture.Kind{Name: "Namespace", IsClusterScoped: true})
	server.Serve(t, "apps/v1", fixture.Kind{Name: "Deployment"}, fixture.Kind{Name: "ReplicaSet"})
	server.Serve(t, "batch/v1", fixture.Kind{Name: "Job"})
	server.Serve(t, "storage.k8s.io/v1", fixture.Kind{Name: "StorageClass", IsClusterScoped: true})
	server.Serve(t, "apiextensions.k8s.io/v1", fixture.Kind{Name: "CustomResourceDefinition", IsClusterScoped: true})
	server.Serve(t, "example.test/v1", fixture.Kind{Name: "Widget", Properties: widgetFields})
}

// document returns an object in YAML. metadata and fields are the entries of maps, without their braces.
func document(api, kind, metadata, fields string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {%s}, %s}", api, kind, metadata, fields)
}

// with adds entries to a document's metadata.
func with(document string, metadata ...string) string {
	return strings.Replace(document, "metadata: {", "metadata: {"+strings.Join(metadata, ", ")+", ", 1)
}

const (
	inShop = "namespace: shop"
	keep   = "annotations: {helm.sh/resource-policy: keep}"
)

// runOn returns the metadata of a hook.
func runOn(events string) string {
	return `annotations: {helm.sh/hook: "` + events + `"}`
}

// ownedBy returns managedFields. Each owner is a manager, its operation, and its key of data.
func ownedBy(owners ...string) string {
	var entries []string
	for _, owner := range owners {
		words := strings.Fields(owner)
		entries = append(entries, fmt.Sprintf(
			`{manager: %s, operation: %s, apiVersion: v1, fieldsType: FieldsV1, fieldsV1: {"f:data": {"f:%s": {}} } }`,
			words[0], words[1], words[2]))
	}
	return "managedFields: [" + strings.Join(entries, ", ") + "]"
}

func configMap(name, data string) string {
	return document("v1", "ConfigMap", "name: "+name, "data: {"+data+"}")
}

// settings returns the ConfigMap that most histories are about.
func settings(data string) string { return configMap("settings", data) }

func secret(fields string) string { return document("v1", "Secret", "name: login", fields) }

func widget(spec string) string {
	return document("example.test/v1", "Widget", "name: gear", "spec: {"+spec+"}")
}

// gadget returns an object of a kind that the server does not have.
func gadget(spec string) string {
	return document("new.test/v1", "Gadget", "name: dial", "spec: {"+spec+"}")
}

// definition returns the CustomResourceDefinition of a kind with widgetFields.
func definition(group, kind string) string {
	plural := strings.ToLower(kind) + "s"
	return document("apiextensions.k8s.io/v1", "CustomResourceDefinition", "name: "+plural+"."+group, fmt.Sprintf(
		`spec: {group: %s, scope: Namespaced, names: {kind: %s, plural: %s}, versions: [{name: v1, served: true,
  storage: true, schema: {openAPIV3Schema: {type: object, properties: %s} } }]}`, group, kind, plural, widgetFields))
}

// workload returns a Deployment or the like, which selects by one label, and gives its pods another.
func workload(kind, selected, labelled, container string) string {
	return document("apps/v1", kind, "name: web", fmt.Sprintf(`spec: {selector: {matchLabels: {app: %s}}, template: {
  metadata: {labels: {app: %s}}, spec: {containers: [{name: web, %s}]} } }`, selected, labelled, container))
}

func deployment(container string) string { return workload("Deployment", "web", "web", container) }

func job(metadata string) string {
	return document("batch/v1", "Job", metadata,
		"spec: {template: {spec: {restartPolicy: Never, containers: [{name: task, image: task}]} } }")
}
