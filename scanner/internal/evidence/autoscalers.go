package evidence

import (
	"cmp"
	"errors"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/driftscan/driftscan/internal/field"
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

// allows reports whether an autoscaler could have chosen this count. Only KEDA goes below the minimum: to the idle count
// of its ScaledObject, or to zero if that is the minimum there.
func (l lookups) allows(a autoscaler, workload report.Resource, replicas int64) bool {
	if replicas >= a.Spec.MinReplicas {
		return replicas <= a.Spec.MaxReplicas
	}
	i := slices.IndexFunc(a.Metadata.OwnerReferences, func(owner metav1.OwnerReference) bool { return owner.Kind == "ScaledObject" })
	if i < 0 {
		return false
	}

	owner := a.Metadata.OwnerReferences[i]
	scaled, err := l.get(report.Resource{APIVersion: owner.APIVersion, Kind: owner.Kind, Namespace: workload.Namespace, Name: owner.Name})
	if err != nil {
		if !errors.Is(err, source.ErrNotFound) {
			l.report(workload, err, report.Note{Topic: report.TopicAutoscalers, Message: "KEDA was taken to be allowed to scale to zero"})
		}
		return true
	}
	return field.Get[any](scaled, "spec", "idleReplicaCount") == replicas || field.Get[int64](scaled, "spec", "minReplicaCount") <= replicas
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
	return slices.ContainsFunc(all[source.KeyOf(workload)], func(a autoscaler) bool { return l.allows(a, workload, replicas) }), true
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
