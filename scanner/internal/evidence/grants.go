package evidence

import (
	"errors"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/source"
)

// grantsAdmin reports whether a binding's role is cluster-admin or its like: it allows all, or lets its holder take all.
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
		l.report(binding, err, report.Note{
			Topic:   report.TopicContents,
			Kinds:   []string{role.Kind},
			Message: "of the roles that attached bindings grant, only cluster-admin was known to allow all",
		})
	}
	return slices.ContainsFunc(rules, func(rule rbacv1.PolicyRule) bool {
		// Within a namespace, even the role edit may impersonate service accounts.
		return allowsAll(rule) || (binding.Namespace == "" && allowsEscalation(rule))
	})
}

func (l lookups) rulesOf(role report.Resource) ([]rbacv1.PolicyRule, error) {
	if role.Kind == "ClusterRole" {
		all, err := l.listClusterRoles()
		if i := slices.IndexFunc(all, func(r clusterRole) bool { return r.Metadata.Name == role.Name }); i >= 0 {
			return all[i].Rules, err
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
	mayWrite := lists(rule.Verbs, "create") || lists(rule.Verbs, "update") || lists(rule.Verbs, "patch")
	isPowerful := lists(rule.APIGroups, "") || lists(rule.APIGroups, rbacv1.GroupName)
	return mayWrite && isPowerful && slices.Contains(rule.Resources, "*") && len(rule.ResourceNames) == 0
}

// allowsEscalation reports whether a rule lets its holder grant itself any role, or act as anyone.
func allowsEscalation(rule rbacv1.PolicyRule) bool {
	mayGrant := lists(rule.APIGroups, rbacv1.GroupName) && lists(rule.Resources, "clusterroles") &&
		(lists(rule.Verbs, "bind") || lists(rule.Verbs, "escalate"))
	mayPose := lists(rule.APIGroups, "") && lists(rule.Verbs, "impersonate") &&
		(lists(rule.Resources, "users") || lists(rule.Resources, "groups") || lists(rule.Resources, "serviceaccounts"))
	return (mayGrant || mayPose) && len(rule.ResourceNames) == 0
}
