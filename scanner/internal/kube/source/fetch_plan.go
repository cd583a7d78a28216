package source

import (
	"cmp"
	"slices"
)

const (
	// FewNamespaces is the most namespaces for which a list in each is cheaper than one across the cluster.
	FewNamespaces = 4
	// Up to fewObjects of a kind without namespaces are cheaper to fetch by name than among all the cluster's.
	fewObjects = 10
	// An object of largeObjectBytes is worth a request of its own, where a list would bring many that are not wanted.
	largeObjectBytes = 64 << 10
)

// group is objects of one kind that are fetched in one way: by a list in a namespace or in all, or each by name.
type group struct {
	resource  Resource
	namespace string
	byName    bool

	wanted Wanted
	// bytes is the size of the objects' declarations.
	bytes int

	// other and done are set if a search has joined the list: see Search.Join.
	other func(item []byte)
	done  func(error)
}

// itemBytes returns the likely size of a live object of the group, which has its defaults and its managedFields too.
func (g *group) itemBytes() int { return 2*g.bytes/len(g.wanted) + smallItemBytes }

// plan sorts the objects into groups, the largest first, so that the last request to end is a short one.
func (f Fetcher) plan(wanted Wanted) []*group {
	var groups []*group
	for _, kind := range groupBy(wanted, func(Ref) string { return "" }) {
		switch {
		case f.IsPartial && kind.bytes/len(kind.wanted) >= largeObjectBytes:
			kind.byName = true
			groups = append(groups, kind)
		case !kind.resource.Namespaced:
			kind.byName = !f.AllNamespaces && len(kind.wanted) <= fewObjects
			groups = append(groups, kind)
		case f.AllNamespaces:
			groups = append(groups, kind)
		default:
			groups = append(groups, groupBy(kind.wanted, func(ref Ref) string { return ref.Namespace })...)
		}
	}

	slices.SortFunc(groups, func(a, b *group) int {
		return cmp.Or(
			cmp.Compare(b.bytes, a.bytes),
			cmp.Compare(a.resource.String(), b.resource.String()),
			cmp.Compare(a.namespace, b.namespace),
		)
	})
	return groups
}

// groupBy returns a group for each kind and each namespace that the function gives.
func groupBy(wanted Wanted, namespaceOf func(Ref) string) []*group {
	var groups []*group
	known := map[Ref]*group{}
	for ref, bytes := range wanted {
		key := Ref{Resource: ref.Resource, Namespace: namespaceOf(ref)}
		if known[key] == nil {
			known[key] = &group{resource: key.Resource, namespace: key.Namespace, wanted: Wanted{}}
			groups = append(groups, known[key])
		}
		known[key].wanted[ref] = bytes
		known[key].bytes += bytes
	}
	return groups
}
