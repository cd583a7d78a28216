package argocd

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/driftscan/driftscan/report"
)

// Deploys reports whether Argo CD deploys an object, by its marks. helmAt is when Helm last deployed it, or zero.
func Deploys(key report.ObjectKey, meta *metav1.ObjectMeta, helmAt time.Time) bool {
	_, isMarked := markOn(key, meta)
	return isMarked && !isReclaimed(meta, helmAt)
}

// isReclaimed reports whether Argo CD has synced an object, and only before a deploy by Helm.
func isReclaimed(meta *metav1.ObjectMeta, helmAt time.Time) bool {
	syncs := slices.DeleteFunc(slices.Clone(meta.ManagedFields), func(e metav1.ManagedFieldsEntry) bool {
		return e.Manager != applyManager && e.Manager != controllerManager
	})
	return len(syncs) > 0 && !slices.ContainsFunc(syncs, func(e metav1.ManagedFieldsEntry) bool {
		return e.Time == nil || !e.Time.Time.Before(helmAt.Truncate(time.Second))
	})
}
