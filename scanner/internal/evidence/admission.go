package evidence

import (
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/driftscan/driftscan/report"
)

// This file matches an object against the rules and selectors of a webhook or a policy, as the server does.

// request is what admission sees of Helm's write to an object. Whether that was a create or an update is not known.
type request struct {
	object   report.Resource
	resource schema.GroupVersionResource
	// labelSets holds the object's labels before and after admission.
	labelSets []labels.Set
	// namespaceLabels returns the labels of the object's namespace. complete is false if only its name is known.
	namespaceLabels func() (set labels.Set, complete bool)
}

func (l lookups) requestFor(object report.Resource, labelSets []map[string]any) request {
	r := request{
		object:          object,
		resource:        l.resourceOf(schema.FromAPIVersionAndKind(object.APIVersion, object.Kind)),
		namespaceLabels: func() (labels.Set, bool) { return l.namespaceLabels(object) },
	}

	for _, given := range labelSets {
		set := labels.Set{}
		for key, value := range given {
			set[key], _ = value.(string)
		}
		r.labelSets = append(r.labelSets, set)
	}
	return r
}

// resourceOf returns the resource by which rules name a kind. This costs no request, since the object has been fetched.
// Saved files do not give a kind's plural, so there it is guessed.
func (l lookups) resourceOf(kind schema.GroupVersionKind) schema.GroupVersionResource {
	served, err := l.Source.Resolve(l.ctx, kind)
	if err == nil && served.Plural != "" {
		return served.Kind.GroupVersion().WithResource(served.Plural)
	}
	guessed, _ := meta.UnsafeGuessKindToResource(kind)
	return guessed
}

func (r request) matchesAll(filters []admissionv1.MatchResources) bool {
	for _, filter := range filters {
		if !r.matches(filter) {
			return false
		}
	}
	return true
}

// matches reports whether a filter lets the request in. One without rules, as a binding's can be, lets in every kind.
func (r request) matches(filter admissionv1.MatchResources) bool {
	isExact := ptr.Deref(filter.MatchPolicy, admissionv1.Equivalent) == admissionv1.Exact
	matchesRule := func(rule admissionv1.NamedRuleWithOperations) bool { return r.matchesRule(rule, isExact) }

	if len(filter.ResourceRules) > 0 && !slices.ContainsFunc(filter.ResourceRules, matchesRule) {
		return false
	}
	if slices.ContainsFunc(filter.ExcludeResourceRules, matchesRule) {
		return false
	}
	// The namespace comes last, because its labels can cost a request.
	return r.matchesObjectSelector(filter.ObjectSelector) && r.matchesNamespaceSelector(filter.NamespaceSelector)
}

// matchesRule reports whether a rule covers a create or an update of the object. The version counts only if isExact.
func (r request) matchesRule(rule admissionv1.NamedRuleWithOperations, isExact bool) bool {
	if !includes(rule.Operations, admissionv1.Create, admissionv1.Update) {
		return false
	}
	if !includes(rule.APIGroups, r.resource.Group) {
		return false
	}
	if isExact && !includes(rule.APIVersions, r.resource.Version) {
		return false
	}
	if len(rule.ResourceNames) > 0 && !slices.Contains(rule.ResourceNames, r.object.Name) {
		return false
	}
	return r.matchesResources(rule.Resources) && r.matchesScope(rule.Scope)
}

// matchesResources reports whether a rule's resources have the object's. pods/* covers pods as well as their subresources.
func (r request) matchesResources(resources []string) bool {
	return slices.ContainsFunc(resources, func(resource string) bool {
		resource = strings.TrimSuffix(resource, "/*")
		return resource == r.resource.Resource || resource == "*"
	})
}

func (r request) matchesScope(scope *admissionv1.ScopeType) bool {
	switch {
	case scope == nil || *scope == admissionv1.AllScopes:
		return true
	case r.object.Namespace == "":
		return *scope == admissionv1.ClusterScope
	default:
		return *scope == admissionv1.NamespacedScope
	}
}

// includes reports whether a list in an admission or RBAC rule has the wildcard, or any of the wanted values.
func includes[T ~string](list []T, wanted ...T) bool {
	return slices.ContainsFunc(list, func(value T) bool { return value == "*" || slices.Contains(wanted, value) })
}

func (r request) matchesObjectSelector(given *metav1.LabelSelector) bool {
	selector := selectorOf(given)
	return slices.ContainsFunc(r.labelSets, func(set labels.Set) bool { return selector.Matches(set) })
}

// matchesNamespaceSelector reports whether the object's namespace matches. A label that cannot be read counts as matching.
//
// A Namespace is matched by its own labels, and any other cluster-scoped object always matches. See
// https://github.com/kubernetes/apiserver/blob/v0.37.1/pkg/admission/plugin/webhook/predicates/namespace/matcher.go.
func (r request) matchesNamespaceSelector(given *metav1.LabelSelector) bool {
	requirements, _ := selectorOf(given).Requirements()
	if len(requirements) == 0 {
		return true
	}
	if r.object.Namespace == "" {
		return r.object.Kind != "Namespace" || r.matchesObjectSelector(given)
	}

	set, complete := r.namespaceLabels()
	for _, requirement := range requirements {
		isKnown := complete || set.Has(requirement.Key())
		if isKnown && !requirement.Matches(set) {
			return false
		}
	}
	return true
}

// selectorOf parses a selector. An absent one selects everything, as in admission. So does an invalid one, which the server
// would not have stored.
func selectorOf(given *metav1.LabelSelector) labels.Selector {
	selector, err := metav1.LabelSelectorAsSelector(given)
	if given == nil || err != nil {
		return labels.Everything()
	}
	return selector
}
