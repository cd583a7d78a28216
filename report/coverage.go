package report

import "slices"

// coverage knows what a report looked at, and so whether the absence of a finding means that it is gone.
type coverage struct {
	clusters []Cluster
	scanned  map[releaseKey]*Release
	// errors is keyed by release; those of a whole cluster are under the empty release.
	errors map[releaseKey][]Error
}

func newCoverage(r *Report) coverage {
	c := coverage{clusters: r.Clusters, scanned: map[releaseKey]*Release{}, errors: map[releaseKey][]Error{}}
	for i, release := range r.Releases {
		c.scanned[release.key()] = &r.Releases[i]
	}
	for _, e := range r.Errors {
		key := releaseKey{e.Cluster, orZero(e.Release)}
		c.errors[key] = append(c.errors[key], e)
	}
	return c
}

// covers reports whether the report would hold a finding if it still stood.
func (c coverage) covers(f *Finding) bool {
	release := releaseKey{f.Cluster, f.Release}
	if slices.ContainsFunc(c.errors[release], func(e Error) bool { return hides(e, f) }) {
		return false
	}
	// Attached objects have no origin, as the manifest's, but only a scan with a record of coverage looked for them.
	scanned := c.scanned[release]
	isBeyondManifest := f.Type == TypeAttached || orZero(f.Resource).Origin != ""
	if scanned != nil && isBeyondManifest && !scanned.Coverage.includes(f) {
		return false
	}
	if scanned != nil && f.IsRecordRewritten() && scanned.Record == nil {
		return false
	}
	return slices.ContainsFunc(c.clusters, func(cluster Cluster) bool {
		if cluster.Name != f.Cluster || cluster.Aborted || !cluster.Scope.Includes(f.Release) || f.Severity.Rank() < cluster.Scope.MinSeverity.Rank() {
			return false
		}
		if f.IsAgainstDesired() && !cluster.Scope.comparedWithDesired(f, scanned) {
			return false
		}
		isSought := f.Type == TypeUnlisted || (f.Type == TypeAttached && scanned != nil)
		if isSought && !cluster.Scope.searchedFor(f) {
			return false
		}
		if scanned == nil && f.Storage != "" && !slices.Contains(cluster.Scope.Storage, f.Storage) {
			return false
		}
		// A release that is not listed is known to be gone only if every record of its namespace was seen.
		return scanned != nil || (cluster.Scope.Selector == "" && len(c.errors[releaseKey{cluster: f.Cluster}]) == 0 &&
			!cluster.Scope.notes(TopicRecords, "", f.Release.Namespace))
	})
}

// hides reports whether an error of a finding's release kept the finding's object from being checked.
func hides(e Error, f *Finding) bool {
	return e.Resource == nil || (f.Resource != nil && compareResources(*e.Resource, *f.Resource) == 0)
}

// searchedFor reports whether the scan looked where an unlisted or attached object was, and would have reported it.
func (s Scope) searchedFor(f *Finding) bool {
	object := *f.Resource
	if s.notes(TopicUnlisted, object.Kind, object.Namespace) {
		return false
	}
	// A note without kinds is on the objects of a namespace's unknown releases, wherever those objects are.
	if s.notes(TopicUnlisted, "", f.Release.Namespace) {
		return false
	}
	// The first release kept no record of its search. Only a scan that was not narrowed went everywhere.
	if s.Searched == nil {
		return len(s.Namespaces)+len(s.Releases) == 0 && s.Selector == ""
	}

	kind := object.Kind
	if object.Group() != "" {
		kind += "." + object.Group()
	}
	return slices.ContainsFunc(s.Searched, func(search Search) bool {
		return slices.Contains(search.Kinds, kind) && admits(search.Namespaces, nil, object.Namespace)
	})
}

// notes reports whether a note on a topic applies to a kind in a namespace.
func (s Scope) notes(topic Topic, kind, namespace string) bool {
	return slices.ContainsFunc(s.Notes, func(n Note) bool {
		return n.Topic == topic && admits(n.Kinds, nil, kind) && (n.Namespace == "" || n.Namespace == namespace)
	})
}
