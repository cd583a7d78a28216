package sweep

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/scanner/internal/kube/source"
)

// places is a set of kinds, each in a namespace or in all.
type places map[place]bool

func (p places) add(kind schema.GroupVersionKind, namespace string) {
	p[place{Kind: kind, Namespace: namespace}] = true
}

// places returns where to search for the unlisted objects of some releases: among the common kinds, and among those that
// the releases hold. A narrowed scan searches the common kinds in the releases' namespaces, and any other kind only
// where a release has it.
func (s *sweep) places(releases outcomes) []place {
	all := places{}
	add := func(kind schema.GroupVersionKind, namespace string) {
		if s.searchesAllNamespaces {
			namespace = ""
		}
		all.add(kind, namespace)
	}

	namespaces := slices.Clone(s.Cluster.Scope.Namespaces)
	if s.searchesAllNamespaces {
		namespaces = append(namespaces, "")
	}
	for _, o := range releases {
		if !s.searchesAllNamespaces {
			namespaces = append(namespaces, o.Entry.TargetNamespace)
		}
		for place := range o.kinds {
			add(place.Kind, place.Namespace)
			if place.Namespace != "" {
				s.addAttachable(add, place.Namespace)
			}
		}
		o.kinds = nil
	}
	for _, namespace := range namespaces {
		for _, common := range source.Common {
			add(common.Kind, namespace)
		}
		s.addAttachable(add, namespace)
	}
	for _, earlier := range s.AlsoSearch {
		add(schema.FromAPIVersionAndKind(earlier.APIVersion, earlier.Kind), earlier.Namespace)
	}

	return slices.SortedFunc(maps.Keys(all), func(a, b place) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Kind.String(), b.Kind.String()))
	})
}

// addAttachable adds the kinds that can act on a release's objects in a namespace.
func (s *sweep) addAttachable(add func(schema.GroupVersionKind, string), namespace string) {
	if s.search.attached != nil {
		for _, relation := range s.search.attached.Relations {
			add(relation.Kind, namespace)
		}
	}
}
