package helmstore

import "github.com/driftscan/driftscan/report"

// Only returns the store as if it had been opened for one release of its scope. Its Relist is its own, and so are the revisions that
// it keeps. It is closed with the whole store.
func (s *Store) Only(release report.ReleaseRef) *Store {
	only := &Store{source: s.source, database: s.database, options: s.options, selector: s.selector}
	only.options.Scope.Namespaces, only.options.Scope.Releases = []string{release.Namespace}, []string{release.Name}
	only.options.KeepsRevisions = true

	for _, l := range s.locations {
		if l.namespace == "" || l.namespace == release.Namespace {
			own := &location{storage: l.storage, namespace: release.Namespace, histories: map[report.ReleaseRef]History{}}
			if history := l.histories[release]; history != nil {
				own.histories[release] = history
			}
			only.locations = append(only.locations, own)
		}
	}
	for _, gap := range s.gaps {
		if gap.Namespace == "" || gap.Namespace == release.Namespace {
			only.gaps = append(only.gaps, gap)
		}
	}
	return only
}
