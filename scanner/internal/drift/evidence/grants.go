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
	return l.isAdminRole(binding, roleOf(binding.Namespace, fields), map[report.Resource]bool{})
}

// roleOf returns the role that a binding in a namespace, or in none, grants.
func roleOf(namespace string, binding map[string]any) report.Resource {
	return roleNamed(field.Get[string](binding, "roleRef", "kind"), namespace, field.Get[string](binding, "roleRef", "name"))
}

// roleNamed returns the Role or ClusterRole that a name means in a namespace.
func roleNamed(kind, namespace, name string) report.Resource {
	if kind != "Role" {
		namespace = ""
	}
	return report.Resource{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: kind, Namespace: namespace, Name: name}
}

func isClusterAdmin(role report.Resource) bool {
	return role.Kind == "ClusterRole" && role.Name == "cluster-admin"
}

// isAdminRole reports whether a role makes an administrator of its holder, where a binding applies. seen holds the roles
// that were asked about before, since roles can name each other.
func (l lookups) isAdminRole(binding, role report.Resource, seen map[report.Resource]bool) bool {
	if isClusterAdmin(role) {
		return true
	}
	if seen[role] {
		return false
	}
	seen[role] = true

	rules, err := l.rulesOf(role)
	if err != nil && !errors.Is(err, source.ErrNotFound) {
		l.reportGap(binding, err, report.Note{
			Topic:   report.TopicContents,
			Kinds:   []string{role.Kind},
			Message: "of the roles that attached bindings grant, only cluster-admin was known to allow all",
		})
	}

	isClusterWide := binding.Namespace == ""
	return slices.ContainsFunc(rules, func(rule rbacv1.PolicyRule) bool {
		namesAdmin := func(kind string) bool {
			return slices.ContainsFunc(rule.ResourceNames, func(name string) bool {
				return l.isAdminRole(binding, roleNamed(kind, binding.Namespace, name), seen)
			})
		}

		// A ClusterRole can be bound within a namespace, but changed only by a right across the cluster.
		takesClusterRoles := allowsOnRoles(rule, "clusterroles", "bind") || (isClusterWide && allowsOnRoles(rule, "clusterroles", "escalate"))
		switch {
		case allowsAll(rule):
			return true
		case isClusterWide && allowsImpersonation(rule):
			// Within a namespace, even the role edit may impersonate service accounts.
			return true
		case takesClusterRoles && (len(rule.ResourceNames) == 0 || namesAdmin("ClusterRole")):
			return true
		default:
			return !isClusterWide && allowsOnRoles(rule, "roles", "bind", "escalate") && namesAdmin("Role")
		}
	})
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

	return l.roleRules.Get(role, func() ([]rbacv1.PolicyRule, error) {
		fields, err := l.get(role)
		if err != nil {
			return nil, err
		}
		var decoded rbacv1.Role
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &decoded)
		return decoded.Rules, err
	})
}

// allowsAll reports whether a rule allows writing to every kind of the core group or of RBAC.
func allowsAll(rule rbacv1.PolicyRule) bool {
	mayWrite := includes(rule.Verbs, "create", "update", "patch")
	hasPowerfulGroup := includes(rule.APIGroups, "", rbacv1.GroupName)
	hasEveryObject := slices.Contains(rule.Resources, "*") && len(rule.ResourceNames) == 0
	return mayWrite && hasPowerfulGroup && hasEveryObject
}

// allowsOnRoles reports whether a rule allows any of the verbs on roles or on clusterroles, be it only on some.
func allowsOnRoles(rule rbacv1.PolicyRule, resource string, verbs ...string) bool {
	return includes(rule.APIGroups, rbacv1.GroupName) && includes(rule.Resources, resource) && includes(rule.Verbs, verbs...)
}

// allowsImpersonation reports whether a rule lets its holder act as anyone, or as the group that the server allows everything.
// A group can be impersonated only together with a user, but any other rule or binding can give that.
func allowsImpersonation(rule rbacv1.PolicyRule) bool {
	isOfAnyone := len(rule.ResourceNames) == 0 && includes(rule.Resources, "users", "groups", "serviceaccounts")
	isOfMasters := slices.Contains(rule.ResourceNames, "system:masters") && includes(rule.Resources, "groups")
	return (isOfAnyone || isOfMasters) && includes(rule.APIGroups, "") && includes(rule.Verbs, "impersonate")
}

// includes reports whether a list in a rule has the wildcard, or any of the wanted values.
func includes(list []string, wanted ...string) bool {
	return slices.ContainsFunc(list, func(value string) bool { return value == "*" || slices.Contains(wanted, value) })
}
