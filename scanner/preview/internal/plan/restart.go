package plan

import (
	"encoding/json"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/driftscan/driftscan/scanner/internal/declared"
	"github.com/driftscan/driftscan/scanner/internal/diff"
)

// restartsUnseen reports whether a workload's pod template changes in none of the fields that a comparison finds, and yet
// does for its controller, to which the order of every list counts.
func restartsUnseen(it *item, changes []diff.Change) bool {
	if it.hook != nil || it.old == nil || it.next == nil || it.kind().Group != "apps" || it.kind().Kind == "ReplicaSet" ||
		slices.ContainsFunc(changes, func(c diff.Change) bool { return strings.HasPrefix(c.Path.Pointer(), "/spec/template") }) {
		return false
	}
	return !equality.Semantic.DeepEqual(podTemplate(it.old), podTemplate(it.next))
}

func podTemplate(o *declared.Object) corev1.PodTemplateSpec {
	var workload struct {
		Spec struct{ Template corev1.PodTemplateSpec }
	}
	_ = json.Unmarshal(o.JSON, &workload) // the server refuses what has the wrong type, and then no pod restarts
	template := workload.Spec.Template
	if template.Spec.SecurityContext == nil {
		template.Spec.SecurityContext = &corev1.PodSecurityContext{} // as the server does
	}
	return template
}
