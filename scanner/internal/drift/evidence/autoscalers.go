package evidence

import (
	"cmp"
	"errors"
	"slices"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
)

// autoscalersByTarget holds autoscalers under the workload that they scale. They are decoded as autoscaling/v1 whatever
// version they were read at, since every version has the target and the bounds in the same fields.
type autoscalersByTarget map[report.ObjectKey][]*autoscalingv1.HorizontalPodAutoscaler

// isAutoscaled reports whether an autoscaler could have given a workload this many replicas. known is false if
// autoscalers cannot be listed.
func (l lookups) isAutoscaled(workload report.Resource, replicas int64) (scaled, known bool) {
	namespace := l.listedIn(workload.Namespace)
	byTarget, err := l.autoscalers.Get(namespace, func() (autoscalersByTarget, error) { return l.listAutoscalers(namespace) })
	if err != nil {
		l.reportGap(workload, err, report.Note{
			Topic:     report.TopicAutoscalers,
			Namespace: namespace,
			Message:   "replicas count as autoscaled only where the control plane last set them",
		})
		return false, false
	}

	for _, autoscaler := range byTarget[workload.Key()] {
		if l.autoscalerAllows(autoscaler, workload, replicas) {
			return true, true
		}
	}
	return false, true
}

// autoscalerAllows reports whether an autoscaler could have chosen this count. Only KEDA, whose ScaledObject then owns the
// autoscaler, goes below the minimum.
func (l lookups) autoscalerAllows(a *autoscalingv1.HorizontalPodAutoscaler, workload report.Resource, replicas int64) bool {
	if replicas >= int64(ptr.Deref(a.Spec.MinReplicas, 0)) {
		return replicas <= int64(a.Spec.MaxReplicas)
	}

	i := slices.IndexFunc(a.OwnerReferences, func(owner metav1.OwnerReference) bool { return owner.Kind == "ScaledObject" })
	return i >= 0 && l.scaledObjectAllows(a.OwnerReferences[i], workload, replicas)
}

// scaledObjectAllows reports whether KEDA could have chosen a count below its autoscaler's minimum: the idle count of its
// ScaledObject, or zero if that is the minimum there. A ScaledObject that cannot be read is taken to allow it.
// See https://keda.sh/docs/latest/reference/scaledobject-spec.
func (l lookups) scaledObjectAllows(owner metav1.OwnerReference, workload report.Resource, replicas int64) bool {
	scaledObject, err := l.get(report.Resource{
		APIVersion: owner.APIVersion,
		Kind:       owner.Kind,
		Namespace:  workload.Namespace,
		Name:       owner.Name,
	})
	if errors.Is(err, source.ErrNotFound) {
		return true
	}
	if err != nil {
		l.reportGap(workload, err, report.Note{
			Topic:   report.TopicAutoscalers,
			Message: "KEDA was taken to be allowed to scale to zero",
		})
		return true
	}

	isIdle := field.Get[any](scaledObject, "spec", "idleReplicaCount") == replicas
	return isIdle || replicas >= field.Get[int64](scaledObject, "spec", "minReplicaCount")
}

// listAutoscalers lists the autoscalers of a namespace, or of all. Of their metadata it keeps only the owners.
func (l lookups) listAutoscalers(namespace string) (autoscalersByTarget, error) {
	byTarget := autoscalersByTarget{}
	err := listAs(l, source.Autoscalers.Kind, namespace, func(a *autoscalingv1.HorizontalPodAutoscaler) {
		target := a.Spec.ScaleTargetRef
		key := report.Resource{
			APIVersion: cmp.Or(target.APIVersion, "v1"),
			Kind:       target.Kind,
			Namespace:  a.Namespace,
			Name:       target.Name,
		}.Key()

		a.ObjectMeta = metav1.ObjectMeta{OwnerReferences: a.OwnerReferences}
		byTarget[key] = append(byTarget[key], a)
	})
	return byTarget, err
}
