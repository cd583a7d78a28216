package evidence

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/source"
)

// isAggregating reports whether the change of a label can move a ClusterRole into or out of an aggregated one.
func (l lookups) isAggregating(role report.Resource, label string, declared, live any) bool {
	requirements, err := l.aggregations.Get(struct{}{}, l.listAggregations)
	if err != nil {
		l.report(role, err, report.Note{
			Topic:   report.TopicAggregation,
			Message: "only the usual names of the labels that aggregate ClusterRoles were known",
		})
	}

	with := func(value any) labels.Set {
		if text, ok := value.(string); ok {
			return labels.Set{label: text}
		}
		return nil
	}
	return slices.ContainsFunc(requirements, func(r labels.Requirement) bool { return r.Matches(with(declared)) != r.Matches(with(live)) })
}

// listAggregations returns all that aggregated ClusterRoles select by.
func (l lookups) listAggregations() (all []labels.Requirement, err error) {
	type role struct{ AggregationRule rbacv1.AggregationRule }
	err = listAs(l, source.ClusterRoles.Kind, metav1.NamespaceAll, func(r *role) {
		for _, given := range r.AggregationRule.ClusterRoleSelectors {
			// A selector that is not valid selects nothing for the aggregation controller either.
			if selector, err := metav1.LabelSelectorAsSelector(&given); err == nil {
				requirements, _ := selector.Requirements()
				all = append(all, requirements...)
			}
		}
	})
	return all, err
}
