package sweep

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
)

// This file searches for the kinds that can act on a release, where the releases' own places do not cover them.

// discoverAttachable resolves the kinds that can act on a release. Most clusters lack some, which takes several round trips to
// establish, so the first pass does it while it reads the records.
func (u *search) discoverAttachable(ctx context.Context) {
	if u.attached == nil {
		return
	}
	parallel.Each(u.fetcher.Concurrency, len(u.attached.Relations), func(i int) {
		_, _ = u.fetcher.Source.Resolve(ctx, u.attached.Relations[i].Kind) // the source remembers, and the search reports
	})
}

// searchOtherNamespaces completes a narrowed search with the kinds that can act on a release from any namespace. It leaves
// the record to recordOtherNamespaces, so that the search of the releases' own namespaces can run beside it.
func (s *sweep) searchOtherNamespaces(ctx context.Context) []visit {
	if s.searchesAllNamespaces || s.search.attached == nil || len(s.outcomes) == 0 {
		return nil
	}

	var kinds []schema.GroupVersionKind
	for _, relation := range s.search.attached.Relations {
		isListed := slices.ContainsFunc(kinds, func(kind schema.GroupVersionKind) bool { return kind.GroupKind() == relation.Kind.GroupKind() })
		if relation.AnyNamespace && !isListed {
			kinds = append(kinds, relation.Kind)
		}
	}

	visits := make([]visit, len(kinds))
	parallel.Each(s.Concurrency, len(kinds), func(i int) {
		// A kind that cannot be resolved, or has no namespaces, is on record from the other search.
		if resource, err := s.Source.Resolve(ctx, kinds[i]); err == nil && resource.Namespaced {
			visits[i] = visit{resource: resource, err: s.search.list(ctx, resource, metav1.NamespaceAll)}
		}
	})
	return slices.DeleteFunc(visits, func(v visit) bool { return !v.resource.Namespaced })
}

// recordOtherNamespaces notes how the searches of searchOtherNamespaces ended. One that failed leaves the record of the releases'
// own namespaces as it is.
func (s *sweep) recordOtherNamespaces(visits []visit) {
	for _, v := range visits {
		if v.err == nil {
			s.search.record(v.resource, metav1.NamespaceAll, nil)
			continue
		}

		kind := v.resource.Kind.Kind
		cause := fmt.Errorf("objects of kind %s in other namespaces, which can act on a release too, were not searched: %w", kind, v.err)
		if source.IsWithheld(v.err) {
			s.notes = append(s.notes, report.Note{Topic: report.TopicAttached, Kinds: []string{kind}, Message: source.Sentence(cause)})
		} else {
			s.fail(report.Error{Topic: report.TopicUnlisted}, cause)
		}
	}
}

// readRolesOfAccounts reads the ClusterRoles if a release has a ServiceAccount. Kubernetes itself binds the groups that an account is
// in, so the report will ask what those bindings grant.
func (s *sweep) readRolesOfAccounts(ctx context.Context, p *pass) {
	if s.search.attached == nil {
		return
	}
	for key := range s.index.declared {
		if key.Kind == "ServiceAccount" {
			p.evidence.ReadClusterRoles(ctx)
			return
		}
	}
}
