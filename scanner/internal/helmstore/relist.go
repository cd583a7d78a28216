package helmstore

import (
	"context"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/driftscan/driftscan/report"
)

// maxNamespacesToRelist bounds the requests that Relist sends in place of one list across the cluster.
const maxNamespacesToRelist = 20

// Listing is a later list of some of the records, from storage. Update makes it the store's.
type Listing struct {
	// replaces maps each place that was listed again to the store's location that includes it.
	replaces map[*location]*location
}

// IsCached reports whether some records came from the server's watch cache, and no list from storage has replaced them.
func (s *Store) IsCached() bool {
	return s.cachedLocation() != nil
}

// cachedLocation returns the location whose records came from the watch cache, or nil.
func (s *Store) cachedLocation() *location {
	i := slices.IndexFunc(s.locations, func(l *location) bool { return l.cached })
	if i < 0 {
		return nil
	}
	return s.locations[i]
}

// ListAllSecrets lists from storage the records of a store that IsCached. It does not change the store.
//
// It hands every other Secret of the cluster to otherSecrets, page by page. With an old etcd a server reads all Secrets
// for any list of them, whatever the selector, so this spares the caller a second such list.
func (s *Store) ListAllSecrets(ctx context.Context, otherSecrets func([]metav1.ObjectMeta)) (Listing, error) {
	fresh := &location{storage: report.StorageSecret}
	fresh.histories, fresh.err = s.list(ctx, fresh, otherSecrets)
	if fresh.err != nil {
		return Listing{}, fresh.err
	}

	// The listing waits beside the store for a whole pass, so the two share what is the same.
	cached := s.cachedLocation()
	for release, history := range cached.histories {
		if history.isSame(fresh.histories[release]) {
			fresh.histories[release] = history
		}
	}
	return Listing{replaces: map[*location]*location{fresh: cached}}, nil
}

// Changed lists each storage that holds records as it was listed before, from the watch cache if that was used. It returns
// the releases whose records have changed there, and does not change the store.
func (s *Store) Changed(ctx context.Context) ([]report.ReleaseRef, error) {
	var changed []report.ReleaseRef
	for _, old := range s.locations {
		if len(old.histories) == 0 && !old.cached {
			continue
		}

		fresh := &location{storage: old.storage, namespace: old.namespace, cached: old.cached}
		fresh.histories, fresh.err = s.list(ctx, fresh, nil)
		if fresh.err != nil {
			return nil, fresh.err
		}
		changed = append(changed, fresh.differingFrom(old)...)
	}
	return changed, nil
}

// Relist lists the records of at least the given namespaces again, or with nil all of them, and returns what Update does.
// After an error the store is as it was.
func (s *Store) Relist(ctx context.Context, namespaces []string) ([]report.ReleaseRef, error) {
	listing := Listing{replaces: map[*location]*location{}}
	var all []*location
	for _, old := range s.locations {
		for _, namespace := range old.namespacesToRelist(namespaces) {
			fresh := &location{storage: old.storage, namespace: namespace}
			listing.replaces[fresh] = old
			all = append(all, fresh)
		}
	}

	s.listAll(ctx, all)
	for _, fresh := range all {
		if fresh.err != nil {
			return nil, fresh.err
		}
	}
	return s.Update(listing), nil
}

// namespacesToRelist returns the namespaces to list for a location: the wanted ones, if they are a small share of a whole
// cluster, and otherwise its own.
func (l *location) namespacesToRelist(wanted []string) []string {
	isSmallShare := len(wanted) <= maxNamespacesToRelist && len(wanted)*listPaysAtOneIn < len(l.histories)
	if l.namespace == metav1.NamespaceAll && wanted != nil && isSmallShare {
		return wanted
	}
	return []string{l.namespace}
}

// Update takes a listing's records in place of the store's, and returns the releases for which they differ, once for
// each storage. Helm writes a record before it touches any object, so between the two lists it changed no other release
// of the listed namespaces.
func (s *Store) Update(listing Listing) []report.ReleaseRef {
	var differing []report.ReleaseRef
	for fresh, old := range listing.replaces {
		differing = append(differing, fresh.differingFrom(old)...)

		maps.DeleteFunc(old.histories, func(release report.ReleaseRef, _ History) bool { return fresh.includes(release) })
		maps.Copy(old.histories, fresh.histories)
		if fresh.namespace == old.namespace {
			old.cached = false
		}
	}
	return differing
}

// includes reports whether a location is one where a release's records can be.
func (l *location) includes(release report.ReleaseRef) bool {
	return l.namespace == metav1.NamespaceAll || l.namespace == release.Namespace
}

// differingFrom returns the releases of a location whose records were not the same in an earlier list that included it.
func (l *location) differingFrom(old *location) []report.ReleaseRef {
	var differing []report.ReleaseRef
	for release := range old.histories {
		if l.includes(release) && l.histories[release] == nil {
			differing = append(differing, release)
		}
	}
	for release, history := range l.histories {
		if !history.isSame(old.histories[release]) {
			differing = append(differing, release)
		}
	}
	return differing
}
