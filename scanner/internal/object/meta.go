package object

import (
	"slices"

	"github.com/driftscan/driftscan/internal/field"
)

// The markers that Helm puts on what it installs, and the policy under which it leaves an object behind.
const (
	ManagedByLabel             = "app.kubernetes.io/managed-by"
	ReleaseNameAnnotation      = "meta.helm.sh/release-name"
	ReleaseNamespaceAnnotation = "meta.helm.sh/release-namespace"
	ResourcePolicyAnnotation   = "helm.sh/resource-policy"
)

// Key identifies an object, whatever the version at which it is read.
type Key struct{ Group, Kind, Namespace, Name string }

// Name returns the object's name.
func (o Object) Name() string { return field.Get[string](o.Fields, "metadata", "name") }

// Namespace returns the namespace that the object itself gives.
func (o Object) Namespace() string { return field.Get[string](o.Fields, "metadata", "namespace") }

// Labels returns the object's own map of labels, which may be nil.
func (o Object) Labels() map[string]any {
	return field.Get[map[string]any](o.Fields, "metadata", "labels")
}

// Annotation returns one annotation, or "".
func (o Object) Annotation(key string) string {
	return field.Get[string](o.Fields, "metadata", "annotations", key)
}

// IsBeingDeleted reports whether only finalizers or a grace period keep the object.
func (o Object) IsBeingDeleted() bool {
	return field.Get[string](o.Fields, "metadata", "deletionTimestamp") != ""
}

// HasController reports whether a controller owns the object.
func (o Object) HasController() bool {
	return slices.ContainsFunc(field.Get[[]any](o.Fields, "metadata", "ownerReferences"), func(owner any) bool {
		return field.Get[bool](owner, "controller")
	})
}

// Mark adds Helm's markers, as Helm does to each object of a manifest when it applies it: see setMetadataVisitor in
// https://github.com/helm/helm/blob/v3.22.1/pkg/action/validate.go.
func (o Object) Mark(releaseName, releaseNamespace string) {
	metadata := Child(o.Fields, "metadata")
	Child(metadata, "labels")[ManagedByLabel] = "Helm"

	annotations := Child(metadata, "annotations")
	annotations[ReleaseNameAnnotation] = releaseName
	annotations[ReleaseNamespaceAnnotation] = releaseNamespace
}

// Child returns the map under a key, and puts one there if there is none.
func Child(parent map[string]any, key string) map[string]any {
	child, ok := parent[key].(map[string]any)
	if !ok {
		child = map[string]any{}
		parent[key] = child
	}
	return child
}
