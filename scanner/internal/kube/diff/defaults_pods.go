package diff

import (
	"reflect"
	"strings"

	"github.com/distribution/reference"
	corev1 "k8s.io/api/core/v1"

	"github.com/driftscan/driftscan/internal/field"
)

// isDefaultPullPolicy reports whether the pull policy of a container or an image volume is the default for its image:
// Always for the tag latest, and otherwise IfNotPresent.
func isDefaultPullPolicy(_ *Defaults, u Undeclared) bool {
	image, isContainer := sibling(u, "image").(string)
	if !isContainer {
		image, _ = sibling(u, "reference").(string)
	}

	if isLatest(image) {
		return u.Value == "Always"
	}
	return u.Value == "IfNotPresent"
}

// isLatest reports whether an image has the tag latest, or neither a tag nor a digest. As for the server, a name that
// cannot be parsed has no tag.
func isLatest(image string) bool {
	named, err := reference.ParseNormalizedNamed(image)
	if err != nil {
		return false
	}
	tagged, ok := reference.TagNameOnly(named).(reference.Tagged)
	return ok && tagged.Tag() == "latest"
}

// isDefaultHostPort reports whether a hostPort is the containerPort, in a pod on the host's network.
func isDefaultHostPort(r *Defaults, u Undeclared) bool {
	podSpec := r.liveAncestor(u, 5) // spec.containers[i].ports[j].hostPort
	return u.Value == u.Parent["containerPort"] && field.Get[bool](podSpec, "hostNetwork")
}

// isRequestFromLimit reports whether the request for a resource is its limit.
func isRequestFromLimit(r *Defaults, u Undeclared) bool {
	resources := r.liveAncestor(u, 2) // resources.requests.cpu
	return u.Value == field.Get[any](resources, "limits", u.Path.Last().Key)
}

// isEvictionToleration reports whether a toleration is one of the two that admission adds to every Pod. See
// https://github.com/kubernetes/kubernetes/blob/v1.34.3/plugin/pkg/admission/defaulttolerationseconds/admission.go.
func isEvictionToleration(_ *Defaults, u Undeclared) bool {
	key := field.Get[string](u.Value, "key")
	if key != corev1.TaintNodeNotReady && key != corev1.TaintNodeUnreachable {
		return false
	}
	return reflect.DeepEqual(u.Value, map[string]any{
		"key":               key,
		"operator":          "Exists",
		"effect":            "NoExecute",
		"tolerationSeconds": int64(300),
	})
}

// isTokenVolume reports whether a volume or a mount is the one that admission adds for the service account's token.
// It need look no closer, since a Pod's volumes and mounts cannot be edited. See
// https://github.com/kubernetes/kubernetes/blob/v1.34.3/plugin/pkg/admission/serviceaccount/admission.go.
func isTokenVolume(_ *Defaults, u Undeclared) bool {
	if !strings.HasPrefix(field.Get[string](u.Value, "name"), "kube-api-access-") {
		return false
	}
	isProjectedVolume := field.Get[any](u.Value, "projected") != nil
	isReadOnlyMount := field.Get[bool](u.Value, "readOnly")
	return isProjectedVolume || isReadOnlyMount
}

// isAppArmorFromAnnotation reports whether the manifest has the old annotation from which the server makes a container's
// appArmorProfile. The value needs no check, since a Pod's security context cannot be edited. See applyAppArmorVersionSkew
// in https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/registry/core/pod/strategy.go.
func isAppArmorFromAnnotation(r *Defaults, u Undeclared) bool {
	container := r.liveAncestor(u, 2) // containers[i].securityContext.appArmorProfile
	annotation := corev1.DeprecatedAppArmorBetaContainerAnnotationKeyPrefix + field.Get[string](container, "name")
	return field.Get[string](r.Declared, "metadata", "annotations", annotation) != ""
}
