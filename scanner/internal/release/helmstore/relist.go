package helmstore

import (
	"context"

	"github.com/driftscan/driftscan/report"
)

// Relist lists the records again, and returns the releases for which they differ, once for each storage. Helm writes a
// record before it touches any object, so between the two lists it changed no other release. After an error the store is
// as it was.
//
// It passes over the storages and namespaces that held no record, unless evenIfEmpty is set.
func (s *Store) Relist(ctx context.Context, evenIfEmpty bool) ([]report.ReleaseRef, error) {
	var old, fresh []*location
	for _, l := range s.locations {
		if len(l.histories) > 0 || evenIfEmpty {
			old = append(old, l)
			fresh = append(fresh, &location{storage: l.storage, namespace: l.namespace})
		}
	}

	s.listAll(ctx, fresh)
	for _, l := range fresh {
		if l.err != nil {
			return nil, l.err
		}
	}

	var differing []report.ReleaseRef
	for i, l := range fresh {
		differing = append(differing, l.differingFrom(old[i])...)
		old[i].histories = l.histories
	}
	return differing, nil
}

// differingFrom returns the releases whose records were not the same in an earlier list of the location.
func (l *location) differingFrom(old *location) []report.ReleaseRef {
	var differing []report.ReleaseRef
	for release := range old.histories {
		if l.histories[release] == nil {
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
