package evidence

import (
	"cmp"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/object"
	"github.com/driftscan/driftscan/scanner/internal/source"
)

// autoscalers is keyed by the workload that they scale.
type autoscalers map[object.Key][]autoscaler

// autoscaler is the part of a HorizontalPodAutoscaler that every version of it has.
type autoscaler struct {
	Metadata struct {
		Namespace       string
		OwnerReferences []metav1.OwnerReference
	}
	Spec struct {
		ScaleTargetRef           autoscalingv2.CrossVersionObjectReference
		MinReplicas, MaxReplicas int64
	}
}

// allows reports whether the autoscaler could have chosen this count. Only KEDA scales below the minimum, to zero.
func (a autoscaler) allows(replicas int64) bool {
	byKEDA := slices.ContainsFunc(a.Metadata.OwnerReferences, func(owner metav1.OwnerReference) bool { return owner.Kind == "ScaledObject" })
	return replicas <= a.Spec.MaxReplicas && (byKEDA || replicas >= a.Spec.MinReplicas)
}

// isAutoscaled reports whether an autoscaler accounts for a workload's replicas, and whether that could be found out.
func (l lookups) isAutoscaled(workload report.Resource, replicas int64) (scaled, known bool) {
	namespace := workload.Namespace
	if l.AllNamespaces {
		namespace = metav1.NamespaceAll
	}
	all, err := l.autoscalers.Get(namespace, func() (autoscalers, error) { return l.listAutoscalers(namespace) })
	if err != nil {
		l.report(workload, err, report.Note{
			Topic:     report.TopicAutoscalers,
			Namespace: namespace,
			Message:   "replicas count as autoscaled only where the control plane last set them",
		})
		return false, false
	}
	return slices.ContainsFunc(all[source.KeyOf(workload)], func(a autoscaler) bool { return a.allows(replicas) }), true
}

func (l lookups) listAutoscalers(namespace string) (autoscalers, error) {
	all := autoscalers{}
	return all, listAs(l, source.Autoscalers.Kind, namespace, func(a *autoscaler) {
		target := a.Spec.ScaleTargetRef
		key := source.KeyOf(report.Resource{
			APIVersion: cmp.Or(target.APIVersion, "v1"), Kind: target.Kind, Namespace: a.Metadata.Namespace, Name: target.Name,
		})
		all[key] = append(all[key], *a)
	})
}
