package helmstore

import (
	"context"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/driftscan/driftscan/report"
)

// IsCached reports whether some records came from the server's watch cache, and Relist has not yet confirmed them.
func (s *Store) IsCached() bool {
	return slices.ContainsFunc(s.locations, func(l *location) bool { return l.cached })
}

// Relist lists the records again, from storage, and returns the releases whose records differ from the last list. Helm
// writes a record before it touches any object, so it changed no other release in between. After an error the store
// is as it was.
//
// While the store IsCached, Relist hands every other Secret of the cluster to otherSecrets. With an old etcd a server
// reads all Secrets for any list of them, whatever the selector, so this spares the caller a second such list.
func (s *Store) Relist(ctx context.Context, otherSecrets func(*metav1.ObjectMeta)) ([]report.ReleaseRef, error) {
	var fresh, uncached []*location
	for _, old := range s.locations {
		l := &location{storage: old.storage, namespace: old.namespace}
		fresh = append(fresh, l)
		if !old.cached {
			uncached = append(uncached, l)
			continue
		}
		// This list comes first: a release in other storage can own one of the Secrets that it shows.
		l.histories, l.err = s.list(ctx, l, otherSecrets)
	}
	s.listAll(ctx, uncached)

	differing := map[report.ReleaseRef]bool{}
	for i, l := range fresh {
		if l.err != nil {
			return nil, l.err
		}
		markDiffering(differing, l.histories, s.locations[i].histories)
		markDiffering(differing, s.locations[i].histories, l.histories)
	}
	s.locations = fresh
	return slices.Collect(maps.Keys(differing)), nil
}

// markDiffering marks the releases of one list whose records are not the same in the other.
func markDiffering(marks map[report.ReleaseRef]bool, one, other map[report.ReleaseRef]History) {
	for release, history := range one {
		if !slices.EqualFunc(history, other[release], Record.isSame) {
			marks[release] = true
		}
	}
}
