package source

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
)

// This file reads the live objects of given names in few requests. It groups them by kind, lists each group, and asks by
// name for whatever the list did not bring. It holds no object longer than its page, and promises no order, and no snapshot
// across kinds.

// Ref says where a live object is read. Namespace is empty for a cluster-scoped one.
type Ref struct {
	Resource        Resource
	Namespace, Name string
}

// RefOf returns where an item of a list was read.
func RefOf(resource Resource, item []byte) Ref {
	namespace, name := object.Identify(item)
	return Ref{Resource: resource, Namespace: namespace, Name: name}
}

// Named returns the form in which a report names the object.
func (r Ref) Named() report.Resource { return r.Resource.Object(r.Namespace, r.Name) }

// Key returns what identifies the object at every API version.
func (r Ref) Key() report.ObjectKey { return r.Named().Key() }

// Answer is the result of fetching one object. With neither JSON nor Err, the object does not exist.
type Answer struct {
	JSON []byte
	Err  error
}

// Wanted holds objects to fetch, each with the size of its declaration in bytes.
type Wanted map[Ref]int

// Fetcher fetches from one source.
type Fetcher struct {
	Source      Source
	Concurrency int
	// AllNamespaces allows lists across the cluster.
	AllNamespaces bool
	// IsPartial says that the objects are only a share of those that will be fetched, so a list brings many others.
	IsPartial bool
	// IsUnlabelled says that the objects need not have Helm's label. A list of Secrets still brings no others'.
	IsUnlabelled bool
	// Fetched holds answers that are at hand already. Their objects are not asked for.
	Fetched map[Ref]Answer
	// Search, unless it is nil, is offered each list, which then serves it too. The rest of it runs beside them.
	Search *Search
}

// Search is a search for undeclared objects that shares a Fetcher's lists.
type Search struct {
	// Join returns what to do with each object of a list that is not wanted by name, and with the end of the list. It returns nil
	// to decline.
	Join func(resource Resource, namespace string) (other func(item []byte), done func(error))
	// Rest searches where no list was joined.
	Rest func()
}

// RoomBytes is how much is asked of a source at once, by the expected size of the replies. Small requests so run side by side in
// any number, and large ones a few at a time.
const RoomBytes = 3 * MaxPageBytes

// Fetch calls deliver once for each wanted object, from several goroutines. It does so even after ctx has ended, with
// that as the error, so that no object goes unanswered. It uses up wanted.
func (f Fetcher) Fetch(ctx context.Context, wanted Wanted, deliver func(Ref, Answer)) {
	for ref, answer := range f.Fetched {
		if _, isWanted := wanted[ref]; isWanted {
			delete(wanted, ref)
			deliver(ref, answer)
		}
	}

	groups := f.plan(wanted)
	room := parallel.NewGate(RoomBytes)
	jobs := []func(){func() {
		parallel.Each(f.Concurrency, len(groups), func(i int) { f.fetchGroup(ctx, groups[i], room, deliver) })
	}}
	if f.Search != nil {
		for _, g := range groups {
			if !g.byName {
				g.other, g.done = f.Search.Join(g.resource, g.namespace)
			}
		}
		jobs = append(jobs, f.Search.Rest)
	}
	parallel.Do(f.Concurrency, jobs...)
}

// FetchOne asks for a single object by name. The right to get it or the right to list its kind is enough.
func FetchOne(ctx context.Context, from Source, ref Ref) Answer {
	return Fetcher{Source: from}.get(ctx, ref, nil)
}

// fetchGroup delivers every object of a group. Each request waits for room.
func (f Fetcher) fetchGroup(ctx context.Context, g *group, room parallel.Gate, deliver func(Ref, Answer)) {
	itemBytes := g.itemBytes()

	var listErr error
	if !g.byName {
		room.Do(min(itemBytes*len(g.wanted), MaxPageBytes), func() { listErr = f.listGroup(ctx, g, deliver) })
	}

	// A list may hold only what has Helm's label, so the rest is asked for by name before it is called missing.
	rest := slices.Collect(maps.Keys(g.wanted))
	parallel.Each(f.Concurrency, len(rest), func(i int) {
		room.Do(itemBytes, func() { deliver(rest[i], f.get(ctx, rest[i], listErr)) })
	})
}

// listGroup delivers the objects of a group that its lists bring.
func (f Fetcher) listGroup(ctx context.Context, g *group, deliver func(Ref, Answer)) error {
	err := f.list(ctx, g, f.queryFor(g), deliver)
	if f.IsUnlabelled && g.resource.Kind == Secrets.Kind && err == nil && len(g.wanted) > fewObjects {
		if query, isExact := f.queryForUnlabelled(ctx, g); isExact {
			return f.list(ctx, g, query, deliver)
		}
	}
	return err
}

// queryFor returns the query that lists a group.
func (f Fetcher) queryFor(g *group) Query {
	query := Query{Namespace: g.namespace, Selector: object.ManagedByLabel + "=Helm", ItemBytes: g.itemBytes()}
	if f.IsUnlabelled && g.resource.Kind != Secrets.Kind {
		query.Selector = object.NoRecordSelector
	}
	return query
}

// maxExclusionBytes bounds a field selector, to what any proxy takes in a URL.
const maxExclusionBytes = 4 << 10

// queryForUnlabelled returns a query for the Secrets of a group that lack Helm's label. So that it brings nobody else's, it excludes
// each of those by its namespace or its name, which it takes from their metadata. isExact is false if they are too many for that.
func (f Fetcher) queryForUnlabelled(ctx context.Context, g *group) (query Query, isExact bool) {
	hasWanted := map[string]bool{}
	for ref := range g.wanted {
		hasWanted[ref.Namespace] = true
	}

	query = Query{Namespace: g.namespace, Selector: object.NoRecordSelector + "," + object.ManagedByLabel + "!=Helm"}
	exclusions := map[string]bool{}
	err := f.Source.ListMetadata(ctx, g.resource, query, func(page []metav1.ObjectMeta) {
		for _, meta := range page {
			switch _, isWanted := g.wanted[Ref{Resource: g.resource, Namespace: meta.Namespace, Name: meta.Name}]; {
			case !hasWanted[meta.Namespace]:
				exclusions["metadata.namespace!="+meta.Namespace] = true
			case !isWanted:
				exclusions["metadata.name!="+meta.Name] = true
			}
		}
	})

	query.Fields = strings.Join(slices.Sorted(maps.Keys(exclusions)), ",")
	return query, err == nil && len(query.Fields) <= maxExclusionBytes
}

// list delivers the objects that a query brings, and takes them out of the group.
func (f Fetcher) list(ctx context.Context, g *group, query Query, deliver func(Ref, Answer)) (err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	other := func([]byte) {}
	isShared := g.other != nil
	if isShared {
		// For the search, the list holds every object and goes on to its end.
		query.Selector = ""
		other = g.other
		defer func() { g.done(err) }()
	}

	return f.Source.List(ctx, g.resource, query, func(items [][]byte) {
		var deliveries []func()
		for _, item := range items {
			ref := RefOf(g.resource, item)
			if _, isWanted := g.wanted[ref]; !isWanted {
				other(item)
				continue
			}

			delete(g.wanted, ref)
			deliveries = append(deliveries, func() { deliver(ref, Answer{JSON: item}) })
		}

		if !isShared && len(g.wanted) == 0 {
			stop()
		}
		parallel.Do(parallel.ForCPU(f.Concurrency), deliveries...)
	})
}

// get asks for one object by name, and falls back on a list if the role may not get it. listErr is how the list of its
// kind ended, if there was one: after an outage the object is not asked for again.
func (f Fetcher) get(ctx context.Context, ref Ref, listErr error) Answer {
	mayList := CodeOf(listErr) != report.CodeForbidden
	if listErr != nil && mayList {
		return Answer{Err: listErr}
	}

	data, err := f.Source.Get(ctx, ref.Resource, ref.Namespace, ref.Name)
	switch {
	case errors.Is(err, ErrNotFound):
		return Answer{}
	case CodeOf(err) != report.CodeForbidden:
		return Answer{JSON: data, Err: err}
	case mayList:
		data, listErr = f.listOne(ctx, ref)
	}

	if CodeOf(listErr) == report.CodeForbidden {
		return Answer{Err: fmt.Errorf("%w, or grant get on %s", listErr, ref.Resource)}
	}
	return Answer{JSON: data, Err: listErr}
}

// listOne returns an object through a list, or nil if it does not exist.
func (f Fetcher) listOne(ctx context.Context, ref Ref) (found []byte, err error) {
	err = f.Source.List(ctx, ref.Resource, Query{Namespace: ref.Namespace, Name: ref.Name}, func(items [][]byte) {
		for _, item := range items {
			if RefOf(ref.Resource, item).Name == ref.Name {
				found = item
			}
		}
	})
	return found, err
}
