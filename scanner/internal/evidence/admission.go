package evidence

import (
	"errors"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/source"
)

// mutator is a mutating webhook, or a mutating policy with one of its bindings.
type mutator struct {
	name string
	// filters must all match. A policy has its own and its binding's.
	filters []admissionv1.MatchResources
}

// witnesses names the mutating webhooks and policies whose rules and selectors match an object, under any of the given
// sets of labels. It does not evaluate matchConditions. known is false if they could not be listed.
func (l lookups) witnesses(object report.Resource, labelSets ...map[string]any) (names []string, known bool) {
	mutators, err := l.mutators.Get(struct{}{}, l.listMutators)
	if err != nil {
		l.report(object, err, report.Note{
			Topic:   report.TopicAdmission,
			Message: "a change that Helm owns and no revision explains was put down to admission without a witness",
		})
		return nil, false
	}
	// The server never sends its own admission configuration to admission.
	if object.Group() == admissionv1.GroupName {
		return nil, true
	}

	request := l.requestFor(object, labelSets)
	for _, m := range mutators {
		if !slices.ContainsFunc(m.filters, request.escapes) {
			names = append(names, m.name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), true
}

func (l lookups) listMutators() (all []mutator, err error) {
	const kind = "MutatingWebhookConfiguration"
	err = listAs(l, admissionv1.SchemeGroupVersion.WithKind(kind), "", func(config *admissionv1.MutatingWebhookConfiguration) {
		for _, hook := range config.Webhooks {
			filter := admissionv1.MatchResources{
				NamespaceSelector: hook.NamespaceSelector,
				ObjectSelector:    hook.ObjectSelector,
				MatchPolicy:       hook.MatchPolicy,
			}
			for _, rule := range hook.Rules {
				filter.ResourceRules = append(filter.ResourceRules, admissionv1.NamedRuleWithOperations{RuleWithOperations: rule})
			}
			if len(hook.Rules) > 0 {
				all = append(all, mutator{kind + "/" + config.Name + "/" + hook.Name, []admissionv1.MatchResources{filter}})
			}
		}
	})
	if err != nil {
		return nil, err
	}

	// Most servers have no mutating policies, and saved files cannot show that a kind has no objects.
	policies, err := l.listPolicies()
	if errors.Is(err, source.ErrNotFound) || source.CodeOf(err) == report.CodeNotChecked {
		return all, nil
	}
	return append(all, policies...), err
}

// policyOrBinding is the part of a MutatingAdmissionPolicy, or of its binding, that every version has.
type policyOrBinding struct {
	Metadata struct{ Name string }
	Spec     struct {
		PolicyName                       string
		MatchConstraints, MatchResources admissionv1.MatchResources
	}
}

func (l lookups) listPolicies() (bound []mutator, err error) {
	const kind = "MutatingAdmissionPolicy"
	constraints := map[string]admissionv1.MatchResources{}
	err = listAs(l, admissionv1.SchemeGroupVersion.WithKind(kind), "", func(policy *policyOrBinding) {
		constraints[policy.Metadata.Name] = policy.Spec.MatchConstraints
	})
	if err != nil || len(constraints) == 0 {
		return nil, err
	}

	err = listAs(l, admissionv1.SchemeGroupVersion.WithKind(kind+"Binding"), "", func(binding *policyOrBinding) {
		name := binding.Spec.PolicyName
		if own, exists := constraints[name]; exists {
			bound = append(bound, mutator{kind + "/" + name, []admissionv1.MatchResources{own, binding.Spec.MatchResources}})
		}
	})
	return bound, err
}

// request is what admission sees of Helm's write to an object.
type request struct {
	object   report.Resource
	resource schema.GroupVersionResource
	// labels holds the object's labels before and after admission.
	labels []labels.Set
	// namespace returns the labels of the object's namespace. complete is false if only its name is known.
	namespace func() (set labels.Set, complete bool)
}

func (l lookups) requestFor(object report.Resource, labelSets []map[string]any) request {
	kind := schema.FromAPIVersionAndKind(object.APIVersion, object.Kind)
	r := request{object: object}

	// Saved files do not give a kind's plural. The object has been fetched, so a server's answer is at hand.
	r.resource, _ = meta.UnsafeGuessKindToResource(kind)
	if served, err := l.Source.Resolve(l.ctx, kind); err == nil && served.Plural != "" {
		r.resource = served.Kind.GroupVersion().WithResource(served.Plural)
	}

	for _, given := range labelSets {
		set := labels.Set{}
		for key, value := range given {
			set[key], _ = value.(string)
		}
		r.labels = append(r.labels, set)
	}
	r.namespace = func() (labels.Set, bool) { return l.namespaceLabels(object) }
	return r
}

// escapes reports whether a filter leaves the request out. A filter without rules, as a binding's can be, has all kinds.
func (r request) escapes(filter admissionv1.MatchResources) bool {
	isExact := filter.MatchPolicy != nil && *filter.MatchPolicy == admissionv1.Exact
	isCovered := func(rule admissionv1.NamedRuleWithOperations) bool { return r.isCoveredBy(rule, isExact) }
	if len(filter.ResourceRules) > 0 && !slices.ContainsFunc(filter.ResourceRules, isCovered) {
		return true
	}
	return slices.ContainsFunc(filter.ExcludeResourceRules, isCovered) ||
		!r.hasLabels(filter.ObjectSelector) || !r.isInNamespace(filter.NamespaceSelector)
}

func (r request) isCoveredBy(rule admissionv1.NamedRuleWithOperations, isExact bool) bool {
	scope := admissionv1.NamespacedScope
	if r.object.Namespace == "" {
		scope = admissionv1.ClusterScope
	}
	resources := make([]string, len(rule.Resources))
	for i, resource := range rule.Resources {
		resources[i] = strings.TrimSuffix(resource, "/*")
	}

	return (lists(rule.Operations, admissionv1.Create) || lists(rule.Operations, admissionv1.Update)) &&
		lists(rule.APIGroups, r.resource.Group) &&
		(!isExact || lists(rule.APIVersions, r.resource.Version)) &&
		lists(resources, r.resource.Resource) &&
		(rule.Scope == nil || *rule.Scope == scope || *rule.Scope == admissionv1.AllScopes) &&
		(len(rule.ResourceNames) == 0 || slices.Contains(rule.ResourceNames, r.object.Name))
}

// lists reports whether a part of a rule has a value, or the wildcard.
func lists[T ~string](values []T, value T) bool {
	return slices.Contains(values, value) || slices.Contains(values, "*")
}

func (r request) hasLabels(given *metav1.LabelSelector) bool {
	selector := selectorOf(given)
	return slices.ContainsFunc(r.labels, func(set labels.Set) bool { return selector.Matches(set) })
}

// isInNamespace applies a namespace selector as the server does: to a Namespace's own labels, and to no other
// cluster-scoped object. A label that cannot be read counts as matching.
func (r request) isInNamespace(given *metav1.LabelSelector) bool {
	requirements, _ := selectorOf(given).Requirements()
	switch {
	case len(requirements) == 0:
		return true
	case r.object.Namespace == "":
		return r.object.Kind != "Namespace" || r.hasLabels(given)
	}

	set, complete := r.namespace()
	return !slices.ContainsFunc(requirements, func(requirement labels.Requirement) bool {
		return (complete || set.Has(requirement.Key())) && !requirement.Matches(set)
	})
}

// selectorOf takes a selector that is absent for one of everything, as admission does. The server has validated it.
func selectorOf(given *metav1.LabelSelector) labels.Selector {
	selector, err := metav1.LabelSelectorAsSelector(given)
	if given == nil || err != nil {
		return labels.Everything()
	}
	return selector
}
