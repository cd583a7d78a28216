package evidence

import (
	"errors"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/utils/ptr"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
)

// mutator is a mutating webhook, or a mutating policy with one of its bindings.
type mutator struct {
	// name is how a finding lists it in admittedBy.
	name      string
	isWebhook bool
	// filters must all match a request. A webhook has one, and a policy has its own and its binding's.
	filters []admissionv1.MatchResources
}

// matchingMutators names the mutating webhooks and policies whose rules and selectors match an object, under any of the
// given sets of labels. It does not evaluate matchConditions. known is false if they could not be listed.
func (l lookups) matchingMutators(object report.Resource, labelSets ...map[string]any) (names []string, known bool) {
	// No webhook in the API sees admission's own configuration. A policy sees that of webhooks, but not that of policies. See
	// IsExemptAdmissionConfigurationResource and admissionResources in
	// https://github.com/kubernetes/apiserver/tree/v0.37.1/pkg/admission/plugin.
	isConfiguration := object.Group() == admissionv1.GroupName
	if isConfiguration && !strings.HasSuffix(object.Kind, "WebhookConfiguration") {
		l.noteStaticMutators()
		return nil, true
	}

	mutators, err := l.mutators.Get(struct{}{}, l.listMutators)
	if err != nil {
		l.reportGap(object, err, report.Note{
			Topic:   report.TopicAdmission,
			Message: "a change that Helm owns and no revision explains was put down to admission, although no webhook or policy is known to match",
		})
		return nil, false
	}

	request := l.requestFor(object, labelSets)
	for _, m := range mutators {
		isExempt := isConfiguration && m.isWebhook
		if !isExempt && request.matchesAll(m.filters) {
			names = append(names, m.name)
		}
	}
	if len(names) == 0 {
		l.noteStaticMutators()
	}
	slices.Sort(names)
	return slices.Compact(names), true
}

// staticSince is the first version of Kubernetes that can, by default, read webhooks and policies from files.
var staticSince = version.MajorMinor(1, 37)

// noteStaticMutators says, of a server that can have them, that static webhooks and policies were not seen. They are not
// assumed to match: every such cluster would then excuse any edit that leaves no author, or is made under Helm's name.
func (l lookups) noteStaticMutators() {
	if server, err := version.ParseGeneric(l.ServerVersion); err == nil && server.AtLeast(staticSince) {
		l.gaps.Note(report.Note{
			Topic: report.TopicAdmission,
			Message: "No webhook or policy in the API matches an object that has a change without a known author. This server " +
				"can also have static ones, which the API does not show. What they change is reported with the cause unknown.",
		})
	}
}

// listMutators returns the cluster's mutating webhooks, and its mutating policies that are bound.
func (l lookups) listMutators() ([]mutator, error) {
	webhooks, err := l.listWebhooks()
	if err != nil {
		return nil, err
	}

	// Most servers have no mutating policies, and saved files cannot show that a kind has no objects.
	policies, err := l.listPolicies()
	if errors.Is(err, source.ErrNotFound) || source.CodeOf(err) == report.CodeNotChecked {
		return webhooks, nil
	}
	return append(webhooks, policies...), err
}

// listWebhooks returns the mutating webhooks. It leaves out any without rules, which matches nothing.
func (l lookups) listWebhooks() ([]mutator, error) {
	kind := admissionv1.SchemeGroupVersion.WithKind("MutatingWebhookConfiguration")

	var webhooks []mutator
	err := listAs(l, kind, metav1.NamespaceAll, func(config *admissionv1.MutatingWebhookConfiguration) {
		for _, webhook := range config.Webhooks {
			if len(webhook.Rules) == 0 {
				continue
			}
			webhooks = append(webhooks, mutator{
				name:      kind.Kind + "/" + config.Name + "/" + webhook.Name,
				isWebhook: true,
				filters:   []admissionv1.MatchResources{filterOf(webhook)},
			})
		}
	})
	return webhooks, err
}

// filterOf returns a webhook's rules and selectors in the form that a policy has them in.
func filterOf(webhook admissionv1.MutatingWebhook) admissionv1.MatchResources {
	filter := admissionv1.MatchResources{
		NamespaceSelector: webhook.NamespaceSelector,
		ObjectSelector:    webhook.ObjectSelector,
		MatchPolicy:       webhook.MatchPolicy,
	}
	for _, rule := range webhook.Rules {
		filter.ResourceRules = append(filter.ResourceRules, admissionv1.NamedRuleWithOperations{RuleWithOperations: rule})
	}
	return filter
}

// listPolicies returns a mutator for each binding of a mutating policy. An older server serves them at an alpha or beta
// version, which has the same fields for matching.
func (l lookups) listPolicies() ([]mutator, error) {
	policyKind := admissionv1.SchemeGroupVersion.WithKind("MutatingAdmissionPolicy")
	bindingKind := admissionv1.SchemeGroupVersion.WithKind("MutatingAdmissionPolicyBinding")

	constraints := map[string]admissionv1.MatchResources{}
	err := listAs(l, policyKind, metav1.NamespaceAll, func(policy *admissionv1.MutatingAdmissionPolicy) {
		constraints[policy.Name] = ptr.Deref(policy.Spec.MatchConstraints, admissionv1.MatchResources{})
	})
	if err != nil || len(constraints) == 0 {
		return nil, err
	}

	var bound []mutator
	err = listAs(l, bindingKind, metav1.NamespaceAll, func(binding *admissionv1.MutatingAdmissionPolicyBinding) {
		name := binding.Spec.PolicyName
		if ofPolicy, exists := constraints[name]; exists {
			bound = append(bound, mutator{
				name:    policyKind.Kind + "/" + name,
				filters: []admissionv1.MatchResources{ofPolicy, ptr.Deref(binding.Spec.MatchResources, admissionv1.MatchResources{})},
			})
		}
	})
	return bound, err
}
