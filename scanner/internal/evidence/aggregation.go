package evidence

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/source"
)

// clusterRole is the part of a ClusterRole that bears on aggregation.
type clusterRole struct {
	Metadata struct {
		Name   string     `json:"name"`
		Labels labels.Set `json:"labels"`
	} `json:"metadata"`
	AggregationRule rbacv1.AggregationRule `json:"aggregationRule"`
	Rules           []rbacv1.PolicyRule    `json:"rules"`
}

// selectors leaves out any that is not valid, which selects nothing for the aggregation controller either.
func (r clusterRole) selectors() (valid []labels.Selector) {
	for _, given := range r.AggregationRule.ClusterRoleSelectors {
		if selector, err := metav1.LabelSelectorAsSelector(&given); err == nil {
			valid = append(valid, selector)
		}
	}
	return valid
}

func (l lookups) listClusterRoles() ([]clusterRole, error) {
	return l.roles.Get(struct{}{}, func() (all []clusterRole, err error) {
		err = listAs(l, source.ClusterRoles.Kind, metav1.NamespaceAll, func(r *clusterRole) { all = append(all, *r) })
		return all, err
	})
}

// clusterRoles returns them all, for a question about the aggregation of the given one.
func (l lookups) clusterRoles(about report.Resource) []clusterRole {
	roles, err := l.listClusterRoles()
	if err != nil {
		l.report(about, err, report.Note{
			Topic:   report.TopicAggregation,
			Message: "only the usual names of the labels and the controller that aggregate ClusterRoles were known",
		})
	}
	return roles
}

// isAggregating reports whether the change of a label can move a ClusterRole into or out of an aggregated one.
func (l lookups) isAggregating(role report.Resource, label string, declared, live any) bool {
	with := func(value any) labels.Set {
		if text, ok := value.(string); ok {
			return labels.Set{label: text}
		}
		return nil
	}
	tellsApart := func(r labels.Requirement) bool { return r.Matches(with(declared)) != r.Matches(with(live)) }

	for _, other := range l.clusterRoles(role) {
		for _, selector := range other.selectors() {
			if requirements, _ := selector.Requirements(); slices.ContainsFunc(requirements, tellsApart) {
				return true
			}
		}
	}
	return false
}

// hasAggregatedRules reports whether each live rule of a ClusterRole is one of a role that its manifest selects.
func (l lookups) hasAggregatedRules(role report.Resource, declaredFields, liveFields map[string]any) bool {
	var declared, live clusterRole
	converter := runtime.DefaultUnstructuredConverter
	if converter.FromUnstructured(declaredFields, &declared) != nil || converter.FromUnstructured(liveFields, &live) != nil {
		return false
	}

	var granted []rbacv1.PolicyRule
	selectors := declared.selectors()
	for _, other := range l.clusterRoles(role) {
		isSelected := slices.ContainsFunc(selectors, func(s labels.Selector) bool { return s.Matches(other.Metadata.Labels) })
		if isSelected && other.Metadata.Name != role.Name {
			granted = append(granted, other.Rules...)
		}
	}
	return !slices.ContainsFunc(live.Rules, func(rule rbacv1.PolicyRule) bool {
		return !slices.ContainsFunc(granted, func(other rbacv1.PolicyRule) bool { return equality.Semantic.DeepEqual(rule, other) })
	})
}
