package source

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/report"
)

// Resource is a kind as it is served.
type Resource struct {
	Kind       schema.GroupVersionKind
	Plural     string
	Namespaced bool
}

// String returns the name that RBAC and kubectl use.
func (r Resource) String() string {
	return schema.GroupResource{Group: r.Kind.Group, Resource: r.Plural}.String()
}

// Object returns the form in which a report names one object of the kind.
func (r Resource) Object(namespace, name string) report.Resource {
	return report.Resource{APIVersion: r.Kind.GroupVersion().String(), Kind: r.Kind.Kind, Namespace: namespace, Name: name}
}

// common returns a kind that every supported server has.
func common(group, version, kind, plural string, namespaced bool) Resource {
	return Resource{
		Kind:       schema.GroupVersionKind{Group: group, Version: version, Kind: kind},
		Plural:     plural,
		Namespaced: namespaced,
	}
}

// The common kinds that a scan reads for a purpose of their own.
var (
	ConfigMaps   = common("", "v1", "ConfigMap", "configmaps", true)
	Secrets      = common("", "v1", "Secret", "secrets", true)
	Namespaces   = common("", "v1", "Namespace", "namespaces", false)
	Autoscalers  = common("autoscaling", "v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers", true)
	ClusterRoles = common("rbac.authorization.k8s.io", "v1", "ClusterRole", "clusterroles", false)
)

// Common holds the kinds that are searched for unlisted objects even when no release has one. Every supported
// version of Kubernetes serves them as they stand here, so they need no discovery.
var Common = []Resource{
	ConfigMaps,
	Secrets,
	common("", "v1", "Service", "services", true),
	common("", "v1", "ServiceAccount", "serviceaccounts", true),
	common("", "v1", "PersistentVolumeClaim", "persistentvolumeclaims", true),
	common("apps", "v1", "Deployment", "deployments", true),
	common("apps", "v1", "StatefulSet", "statefulsets", true),
	common("apps", "v1", "DaemonSet", "daemonsets", true),
	common("batch", "v1", "Job", "jobs", true),
	common("batch", "v1", "CronJob", "cronjobs", true),
	common("networking.k8s.io", "v1", "Ingress", "ingresses", true),
	common("networking.k8s.io", "v1", "NetworkPolicy", "networkpolicies", true),
	common("policy", "v1", "PodDisruptionBudget", "poddisruptionbudgets", true),
	common("rbac.authorization.k8s.io", "v1", "Role", "roles", true),
	common("rbac.authorization.k8s.io", "v1", "RoleBinding", "rolebindings", true),
	ClusterRoles,
	common("rbac.authorization.k8s.io", "v1", "ClusterRoleBinding", "clusterrolebindings", false),
	common("admissionregistration.k8s.io", "v1", "MutatingWebhookConfiguration", "mutatingwebhookconfigurations", false),
	common("admissionregistration.k8s.io", "v1", "ValidatingWebhookConfiguration", "validatingwebhookconfigurations", false),
	Autoscalers,
}

// CurrentGroup returns the API group that serves a kind today.
func CurrentGroup(kind schema.GroupVersionKind) string {
	return Resource{Kind: kind}.Object("", "").Key().Group
}

// IsLikelyNamespaced guesses whether a kind has namespaces. It is for naming an object whose kind could not be discovered.
func IsLikelyNamespaced(kind schema.GroupKind) bool {
	isClusterScoped := func(r Resource) bool { return r.Kind.GroupKind() == kind && !r.Namespaced }
	return !strings.HasPrefix(kind.Kind, "Cluster") && !slices.ContainsFunc(Common, isClusterScoped)
}
