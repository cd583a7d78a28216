package object

import (
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
)

// The markers that Helm puts on what it installs, and the policy under which it leaves an object behind.
const (
	ManagedByLabel             = "app.kubernetes.io/managed-by"
	ReleaseNameAnnotation      = "meta.helm.sh/release-name"
	ReleaseNamespaceAnnotation = "meta.helm.sh/release-namespace"
	ResourcePolicyAnnotation   = "helm.sh/resource-policy"
)

// Owner is the release that Helm's markers name. It is not a report.ReleaseRef, whose namespace is that of the records: Flux
// can keep those elsewhere.
type Owner struct {
	// TargetNamespace is where the release's objects go by default.
	TargetNamespace, Name string
}

func (o Owner) String() string { return o.Likely().String() }

// Likely returns the release that the owner is, if its records lie beside its objects as they do under the helm command.
func (o Owner) Likely() report.ReleaseRef {
	return report.ReleaseRef{Namespace: o.TargetNamespace, Name: o.Name}
}

// Owner returns what the object's markers say. It is zero if there are none.
func (o Object) Owner() Owner {
	return Owner{TargetNamespace: o.Annotation(ReleaseNamespaceAnnotation), Name: o.Annotation(ReleaseNameAnnotation)}
}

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
func (o Object) Mark(owner Owner) {
	metadata := Child(o.Fields, "metadata")
	Child(metadata, "labels")[ManagedByLabel] = "Helm"

	annotations := Child(metadata, "annotations")
	annotations[ReleaseNameAnnotation] = owner.Name
	annotations[ReleaseNamespaceAnnotation] = owner.TargetNamespace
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
