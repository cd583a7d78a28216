package evidence

import (
	"context"
	"errors"
	"fmt"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
)

// This file tells whether an object's reference to a release's object has an effect, where the object alone does not show that.

// Link is a reference from an object that no release declares to one that a release does.
type Link struct {
	Relation *policy.Relation
	From     source.Ref
	// Fields are those of From.
	Fields map[string]any
	To     report.Resource
}

// HasEffect reports whether a link meets what its relation asks of the rest of the cluster. What is withheld counts as met,
// with a note. After any other failure the answer is false, and gaps has an error of the referring object.
func (c *Cluster) HasEffect(ctx context.Context, link Link, gaps Gaps) bool {
	l := lookups{Cluster: c, ctx: ctx, gaps: gaps}
	for _, condition := range []struct {
		isMet   func(Link) (bool, error)
		assumed string
	}{
		{l.matchesFieldSelector, "it matches " + link.Relation.FieldSelector},
		{l.hasReferenceGrant, "a ReferenceGrant allows it"},
		{l.hasRoleThatCounts, "its role allows enough for that"},
	} {
		isMet, err := condition.isMet(link)
		if err != nil {
			kind := link.From.Resource.Kind.Kind
			l.reportGap(link.From.Named(), err, report.Note{
				Topic:   report.TopicContents,
				Kinds:   []string{kind},
				Message: fmt.Sprintf("an object of kind %s was taken to be attached, without knowing that %s", kind, condition.assumed),
			})
			isMet = source.IsWithheld(err)
		}
		if !isMet {
			return false
		}
	}
	return true
}

// selection is the objects of a kind that a query finds.
type selection struct {
	resource source.Resource
	query    source.Query
}

// matchesFieldSelector reports whether the referring object matches its relation's field selector, if there is one. It
// lists only metadata, so that no Secret is read.
func (l lookups) matchesFieldSelector(link Link) (bool, error) {
	if link.Relation.FieldSelector == "" {
		return true, nil
	}

	wanted := selection{link.From.Resource, source.Query{Namespace: l.listedIn(link.From.Namespace), Fields: link.Relation.FieldSelector}}
	names, err := l.selected.Get(wanted, func() (map[types.NamespacedName]bool, error) {
		names := map[types.NamespacedName]bool{}
		err := l.Source.ListMetadata(l.ctx, wanted.resource, wanted.query, func(page []metav1.ObjectMeta) {
			for _, meta := range page {
				names[types.NamespacedName{Namespace: meta.Namespace, Name: meta.Name}] = true
			}
		})
		return names, err
	})
	return names[types.NamespacedName{Namespace: link.From.Namespace, Name: link.From.Name}], err
}

var referenceGrantKind = schema.GroupVersionKind{Group: "gateway.networking.k8s.io", Version: "v1", Kind: "ReferenceGrant"}

// referenceGrant is Gateway API's consent of a namespace to references from others.
type referenceGrant struct {
	Metadata struct {
		Namespace string `json:"namespace"`
	} `json:"metadata"`
	Spec struct {
		From []grantParty `json:"from"`
		To   []grantParty `json:"to"`
	} `json:"spec"`
}

// grantParty is an entry of a grant's from, which has no name, or of its to, which has no namespace.
type grantParty struct {
	Group     string `json:"group"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// allows reports whether the grant lets one object refer to another.
func (g referenceGrant) allows(from, to report.Resource) bool {
	isSource := func(p grantParty) bool { return p.isKindOf(from) && p.Namespace == from.Namespace }
	isTarget := func(p grantParty) bool { return p.isKindOf(to) && (p.Name == "" || p.Name == to.Name) }
	return g.Metadata.Namespace == to.Namespace && slices.ContainsFunc(g.Spec.From, isSource) && slices.ContainsFunc(g.Spec.To, isTarget)
}

func (p grantParty) isKindOf(object report.Resource) bool {
	return p.Kind == object.Kind && (p.Group == object.Group() || (p.Group == "core" && object.Group() == ""))
}

// hasReferenceGrant reports whether a link has the ReferenceGrant that it needs, if it needs one.
func (l lookups) hasReferenceGrant(link Link) (bool, error) {
	if !link.Relation.NeedsGrant || link.To.Namespace == "" || link.To.Namespace == link.From.Namespace {
		return true, nil
	}

	namespace := l.listedIn(link.To.Namespace)
	grants, err := l.referenceGrants.Get(namespace, func() (grants []referenceGrant, err error) {
		err = listAs(l, referenceGrantKind, namespace, func(g *referenceGrant) { grants = append(grants, *g) })
		return grants, err
	})
	if errors.Is(err, source.ErrNotFound) {
		return false, nil
	}
	return slices.ContainsFunc(grants, func(g referenceGrant) bool { return g.allows(link.From.Named(), link.To) }), err
}

// hasRoleThatCounts reports whether a binding's role allows what its relation asks for, if that asks for anything.
func (l lookups) hasRoleThatCounts(link Link) (bool, error) {
	role := roleOf(link.From.Namespace, link.Fields)
	if len(link.Relation.RoleAllows) == 0 || isClusterAdmin(role) {
		return true, nil
	}

	rules, err := l.rulesOf(role)
	if errors.Is(err, source.ErrNotFound) || (source.IsWithheld(err) && link.Relation.IsUsualRole(role.Name)) {
		return false, nil
	}
	return slices.ContainsFunc(rules, func(rule rbacv1.PolicyRule) bool {
		return slices.ContainsFunc(link.Relation.RoleAllows, func(access policy.Access) bool {
			return access.IsAllowedBy(rule.Verbs, rule.APIGroups, rule.Resources, rule.ResourceNames)
		})
	}), err
}
