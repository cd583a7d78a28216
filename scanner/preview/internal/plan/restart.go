package plan

import (
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
)

// restartsWithoutDiff reports whether a workload replaces its pods although none of its changes is in the pod template.
// Our comparison ignores the order of a keyed list, such as env, and the workload's controller does not:
// https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/controller/deployment/util/deployment_util.go#L619
func restartsWithoutDiff(o *plannedObject, changes []diff.Change) bool {
	isUpdated := !o.isHook() && o.old != nil && o.next != nil
	// A ReplicaSet leaves its pods alone when its template changes.
	rollsOut := o.isAppsWorkload() && o.kind().Kind != "ReplicaSet"
	if !isUpdated || !rollsOut {
		return false
	}

	isInDiff := slices.ContainsFunc(changes, func(change diff.Change) bool {
		return field.Keys("spec", "template").Contains(change.Path)
	})
	return !isInDiff && !equality.Semantic.DeepEqual(podTemplate(o.old), podTemplate(o.next))
}

// podTemplate returns the pod template of a workload of any kind.
func podTemplate(declaration *declared.Object) corev1.PodTemplateSpec {
	var workload struct {
		Spec struct{ Template corev1.PodTemplateSpec }
	}
	_ = json.Unmarshal(declaration.JSON, &workload) // the server refuses a field of the wrong type, and then no pod restarts

	// The server stores an absent securityContext as an empty one, which many charts write out:
	// https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/apis/core/v1/defaults.go#L225
	template := workload.Spec.Template
	if template.Spec.SecurityContext == nil {
		template.Spec.SecurityContext = &corev1.PodSecurityContext{}
	}
	return template
}
