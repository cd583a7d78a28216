package evidence

import (
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/rules"
	"k8s.io/utils/ptr"

	"github.com/driftscan/driftscan/report"
)

// This file matches an object against the rules and selectors of a webhook or a policy, as the server does. The server's
// own matcher of selectors needs its caches, so only that of rules is used.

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

// matchesAll reports whether a create, or an update, passes all the filters. Each is judged on its own, since an exclusion
// holds only for its operations, and a policy and its binding must agree on one. See Matches in
// https://github.com/kubernetes/apiserver/blob/v0.37.1/pkg/admission/plugin/policy/matching/matching.go.
func (r request) matchesAll(filters []admissionv1.MatchResources) bool {
	return slices.ContainsFunc([]admission.Operation{admission.Create, admission.Update}, func(operation admission.Operation) bool {
		return !slices.ContainsFunc(filters, func(filter admissionv1.MatchResources) bool { return !r.matches(filter, operation) })
	})
}

// matches reports whether a filter lets the request in. One without rules, as a binding's can be, lets in every kind.
func (r request) matches(filter admissionv1.MatchResources, operation admission.Operation) bool {
	isExact := ptr.Deref(filter.MatchPolicy, admissionv1.Equivalent) == admissionv1.Exact
	matchesRule := func(rule admissionv1.NamedRuleWithOperations) bool { return r.matchesRule(rule, operation, isExact) }

	if len(filter.ResourceRules) > 0 && !slices.ContainsFunc(filter.ResourceRules, matchesRule) {
		return false
	}
	if slices.ContainsFunc(filter.ExcludeResourceRules, matchesRule) {
		return false
	}
	// The namespace comes last, because its labels can cost a request.
	return r.matchesObjectSelector(filter.ObjectSelector) && r.matchesNamespaceSelector(filter.NamespaceSelector)
}

// matchesRule reports whether a rule covers an operation on the object. The version counts only if isExact.
func (r request) matchesRule(rule admissionv1.NamedRuleWithOperations, operation admission.Operation, isExact bool) bool {
	if len(rule.ResourceNames) > 0 && !slices.Contains(rule.ResourceNames, r.object.Name) {
		return false
	}
	if !isExact {
		rule.APIVersions = []string{"*"}
	}
	write := admission.NewAttributesRecord(
		nil, nil, schema.GroupVersionKind{}, r.object.Namespace, r.object.Name, r.resource, "", operation, nil, false, nil)
	return (&rules.Matcher{Rule: rule.RuleWithOperations, Attr: write}).Matches()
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
