package evidence

import (
	"errors"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
)

// grantsAdmin reports whether a binding's role is cluster-admin or as powerful: it allows everything, or lets its holder
// obtain everything.
func (l lookups) grantsAdmin(binding report.Resource, fields map[string]any) bool {
	role := report.Resource{
		APIVersion: rbacv1.SchemeGroupVersion.String(),
		Kind:       field.Get[string](fields, "roleRef", "kind"),
		Name:       field.Get[string](fields, "roleRef", "name"),
	}
	if role.Kind == "ClusterRole" && role.Name == "cluster-admin" {
		return true
	}
	if role.Kind == "Role" {
		role.Namespace = binding.Namespace
	}

	rules, err := l.rulesOf(role)
	if err != nil && !errors.Is(err, source.ErrNotFound) {
		l.reportGap(binding, err, report.Note{
			Topic:   report.TopicContents,
			Kinds:   []string{role.Kind},
			Message: "of the roles that attached bindings grant, only cluster-admin was known to allow all",
		})
	}

	// Escalation counts only across the cluster. Within a namespace, even the role edit may impersonate service accounts.
	isClusterWide := binding.Namespace == ""
	return slices.ContainsFunc(rules, allowsAll) || (isClusterWide && slices.ContainsFunc(rules, allowsEscalation))
}

// rulesOf returns the rules of a Role or ClusterRole.
func (l lookups) rulesOf(role report.Resource) ([]rbacv1.PolicyRule, error) {
	if role.Kind == "ClusterRole" {
		all, err := l.clusterRoles()
		for _, other := range all {
			if other.Name == role.Name {
				return other.Rules, err
			}
		}
		return nil, err
	}

	fields, err := l.get(role)
	if err != nil {
		return nil, err
	}
	var decoded rbacv1.Role
	err = runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &decoded)
	return decoded.Rules, err
}

// allowsAll reports whether a rule allows writing to every kind of the core group or of RBAC.
func allowsAll(rule rbacv1.PolicyRule) bool {
	mayWrite := includes(rule.Verbs, "create", "update", "patch")
	hasPowerfulGroup := includes(rule.APIGroups, "", rbacv1.GroupName)
	hasEveryObject := slices.Contains(rule.Resources, "*") && len(rule.ResourceNames) == 0
	return mayWrite && hasPowerfulGroup && hasEveryObject
}

// allowsEscalation reports whether a rule lets its holder grant itself any role, or act as anyone.
func allowsEscalation(rule rbacv1.PolicyRule) bool {
	if len(rule.ResourceNames) > 0 {
		return false
	}

	mayGrant := includes(rule.APIGroups, rbacv1.GroupName) &&
		includes(rule.Resources, "clusterroles") &&
		includes(rule.Verbs, "bind", "escalate")
	mayImpersonate := includes(rule.APIGroups, "") &&
		includes(rule.Resources, "users", "groups", "serviceaccounts") &&
		includes(rule.Verbs, "impersonate")
	return mayGrant || mayImpersonate
}

// includes reports whether a list in a rule has the wildcard, or any of the wanted values.
func includes(list []string, wanted ...string) bool {
	return slices.ContainsFunc(list, func(value string) bool { return value == "*" || slices.Contains(wanted, value) })
}
