package evidence

import (
	"context"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
)

// The control plane overwrites the rules of an aggregated ClusterRole with those of the other roles that it selects. See
// https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/controller/clusterroleaggregation/clusterroleaggregation_controller.go

// isAggregating reports whether the change of a label can move a ClusterRole into or out of an aggregated one.
func (l lookups) isAggregating(role report.Resource, label string, declared, live any) bool {
	before := labelSetOf(label, declared)
	after := labelSetOf(label, live)
	tellsApart := func(r labels.Requirement) bool { return r.Matches(before) != r.Matches(after) }

	for _, other := range l.clusterRolesForAggregation(role) {
		for _, selector := range aggregationSelectors(other) {
			requirements, _ := selector.Requirements()
			if slices.ContainsFunc(requirements, tellsApart) {
				return true
			}
		}
	}
	return false
}

// labelSetOf returns a set with only that label, or an empty one if the value is absent.
func labelSetOf(label string, value any) labels.Set {
	if text, ok := value.(string); ok {
		return labels.Set{label: text}
	}
	return nil
}

// hasAggregatedRules reports whether each live rule of a ClusterRole comes from a role that its manifest selects.
func (l lookups) hasAggregatedRules(role report.Resource, declaredFields, liveFields map[string]any) bool {
	var declared, live rbacv1.ClusterRole
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(declaredFields, &declared); err != nil {
		return false
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(liveFields, &live); err != nil {
		return false
	}

	var aggregated []rbacv1.PolicyRule
	selectors := aggregationSelectors(declared)
	for _, other := range l.clusterRolesForAggregation(role) {
		isSelected := slices.ContainsFunc(selectors, func(s labels.Selector) bool { return s.Matches(labels.Set(other.Labels)) })
		if isSelected && other.Name != role.Name {
			aggregated = append(aggregated, other.Rules...)
		}
	}

	for _, rule := range live.Rules {
		isSame := func(other rbacv1.PolicyRule) bool { return equality.Semantic.DeepEqual(rule, other) }
		if !slices.ContainsFunc(aggregated, isSame) {
			return false
		}
	}
	return true
}

// aggregationSelectors returns the selectors of a role's aggregation rule. It leaves out any that is not valid, by which
// the control plane cannot aggregate either.
func aggregationSelectors(role rbacv1.ClusterRole) []labels.Selector {
	var valid []labels.Selector
	for _, given := range ptr.Deref(role.AggregationRule, rbacv1.AggregationRule{}).ClusterRoleSelectors {
		if selector, err := metav1.LabelSelectorAsSelector(&given); err == nil {
			valid = append(valid, selector)
		}
	}
	return valid
}

// clusterRolesForAggregation returns all ClusterRoles, and reports a failure as a gap in what is known about one of them.
func (l lookups) clusterRolesForAggregation(about report.Resource) []rbacv1.ClusterRole {
	roles, err := l.clusterRoles()
	if err != nil {
		l.reportGap(about, err, report.Note{
			Topic:   report.TopicAggregation,
			Message: "only the usual names of the labels and the controller that aggregate ClusterRoles were known",
		})
	}
	return roles
}

// clusterRoles returns all ClusterRoles, which it lists once. Of their metadata it keeps only the name and the labels.
func (l lookups) clusterRoles() ([]rbacv1.ClusterRole, error) {
	return l.roles.Get(struct{}{}, func() ([]rbacv1.ClusterRole, error) {
		var roles []rbacv1.ClusterRole
		err := listAs(l, source.ClusterRoles.Kind, metav1.NamespaceAll, func(role *rbacv1.ClusterRole) {
			role.ObjectMeta = metav1.ObjectMeta{Name: role.Name, Labels: role.Labels}
			roles = append(roles, *role)
		})
		return roles, err
	})
}

// ReadClusterRoles lists the ClusterRoles ahead of the look-ups that need them, which also report a failure.
func (c *Cluster) ReadClusterRoles(ctx context.Context) {
	_, _ = lookups{Cluster: c, ctx: ctx}.clusterRoles()
}
