package plan

import (
	"context"
	"encoding/json"
	"errors"

	storagev1 "k8s.io/api/storage/v1"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

var storageClassResource = source.Resource{
	Kind:   storagev1.SchemeGroupVersion.WithKind("StorageClass"),
	Plural: "storageclasses",
}

// isClaimResize reports whether a change is to the size of a PersistentVolumeClaim.
func isClaimResize(o *plannedObject, change diff.Change) bool {
	return o.kind().Kind == "PersistentVolumeClaim" && change.Path.Pointer() == "/spec/resources/requests/storage"
}

// checkExpansion refuses a claim that grows, unless its StorageClass allows that. So does an admission plugin:
// https://github.com/kubernetes/kubernetes/blob/v1.34.3/plugin/pkg/admission/storage/persistentvolume/resize/admission.go#L117
func (c checker) checkExpansion(ctx context.Context, o *plannedObject, liveClaim map[string]any) {
	isAllowed, err := c.allowsExpansion(ctx, field.Get[string](liveClaim, "spec", "storageClassName"))
	switch {
	case err != nil:
		c.out.Warn("%s grows, and whether its StorageClass allows that was not checked: %v.", o.resource, err)
	case !isAllowed:
		c.out.refuseField(o, result.ReasonImmutable, "spec.resources.requests.storage",
			"%s cannot grow, since it has no StorageClass with allowVolumeExpansion.", o.resource)
	}
}

// allowsExpansion reports whether a StorageClass of that name exists, and lets its volumes grow.
func (c checker) allowsExpansion(ctx context.Context, className string) (bool, error) {
	if className == "" {
		return false, nil
	}
	encoded, err := c.storageClass(ctx, className)
	if errors.Is(err, source.ErrNotFound) {
		return false, nil
	}
	if err != nil {
		return false, err
	}

	// The class can come from the chart. Only this field is decoded, so that a mistake in another does not hide the answer.
	var class struct{ AllowVolumeExpansion bool }
	err = json.Unmarshal(encoded, &class)
	return class.AllowVolumeExpansion, err
}

// storageClass returns the JSON of a StorageClass as the chart leaves it, or else as the cluster has it. Helm writes
// classes before claims: https://github.com/helm/helm/blob/v3.22.1/pkg/releaseutil/kind_sorter.go#L43
func (c checker) storageClass(ctx context.Context, name string) ([]byte, error) {
	for _, o := range c.objects {
		if o.kind() == storageClassResource.Kind && o.resource.Name == name && o.after != nil {
			return o.after, nil
		}
	}
	return c.client.Get(ctx, storageClassResource, "", name)
}
