package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Narrowing holds the filters for [Report.Narrow]. An empty field lets everything through.
type Narrowing struct {
	// Clusters, Namespaces and Releases list the names to keep, of a release also as namespace/name. A
	// release's namespace is where its records are.
	Clusters, Namespaces, Releases []string
	// Selector is the text of a label selector, which Narrow only records in each Scope. Selects applies that selector. It
	// is given a release's labels, with the release's name under the key "name".
	Selector string
	Selects  func(Labels) bool
	// MinSeverity leaves out the findings below it. A release that has only such findings stays drifted.
	MinSeverity Severity
}

// Keeps reports whether the narrowing would remove nothing from a scan, because the scan's own filters are at least as
// narrow.
func (n Narrowing) Keeps(c Cluster) bool {
	keepsNames := keepsAll(n.Namespaces, c.Scope.Namespaces) && keepsAll(n.Releases, c.Scope.Releases)
	keepsLabels := n.Selector == "" || strings.Contains(","+c.Scope.Selector+",", ","+n.Selector+",")
	if !allows(n.Clusters, c.Name) || !keepsNames || !keepsLabels {
		return false
	}
	return !n.raisesMinSeverity(c.Scope)
}

// keepsAll reports whether the filter wanted allows every name that the filter scanned does.
func keepsAll(wanted, scanned []string) bool {
	if len(wanted) == 0 {
		return true
	}
	isUnwanted := func(name string) bool { return !slices.Contains(wanted, name) }
	return len(scanned) > 0 && !slices.ContainsFunc(scanned, isUnwanted)
}

// raisesMinSeverity reports whether the narrowing leaves out a severity that a scope has.
func (n Narrowing) raisesMinSeverity(s Scope) bool {
	return n.MinSeverity.Rank() > max(s.MinSeverity.Rank(), Info.Rank())
}

// keepsName reports whether a release passes the filters that need no labels.
func (n Narrowing) keepsName(key ReleaseKey) bool {
	return allows(n.Clusters, key.Cluster) && allows(n.Namespaces, key.Release.Namespace) && allowsRelease(n.Releases, key.Release)
}

// keepsRelease reports whether a release with the given labels passes the filters.
func (n Narrowing) keepsRelease(key ReleaseKey, labels Labels) bool {
	if !n.keepsName(key) {
		return false
	}
	if n.Selects == nil {
		return true
	}

	withName := Labels{"name": key.Release.Name}
	maps.Copy(withName, labels)
	return n.Selects(withName)
}

// Narrow reduces the report to what a scan with the given filters would have found. Whatever may have hidden a part of
// that stays too, such as the error of a whole cluster. The filters are recorded in each [Scope], so the result does not
// pass for a scan of everything.
func (r *Report) Narrow(n Narrowing) {
	// If the report has every wanted cluster, a missing shard cannot have held one of them.
	if len(n.Clusters) > 0 && !slices.ContainsFunc(n.Clusters, r.lacksCluster) {
		r.Shards = nil
		r.dropMissingShardErrors()
	}

	// A release's current labels, if it has any, take precedence over those that a finding or an event carries.
	labelsOf := r.LabelsByRelease()
	isUnwanted := func(key ReleaseKey, labels Labels) bool {
		if current := labelsOf[key]; len(current) > 0 {
			labels = current
		}
		return !n.keepsRelease(key, labels)
	}

	for _, list := range []*[]Release{&r.Releases, &r.Unscanned} {
		*list = slices.DeleteFunc(*list, func(release Release) bool { return isUnwanted(release.Key(), nil) })
	}
	for _, list := range []*[]Finding{&r.Findings, &r.Resolved, &r.Ignored, &r.History} {
		kept := (*list)[:0]
		for _, f := range *list {
			f, isWanted := f.Only(func(key ReleaseKey, labels Labels) bool { return !isUnwanted(key, labels) })
			if isWanted && f.Severity.Rank() >= n.MinSeverity.Rank() {
				kept = append(kept, f)
			}
		}
		*list = kept
	}
	r.Events = slices.DeleteFunc(r.Events, func(e Event) bool { return isUnwanted(e.ReleaseKey(), e.Labels) })

	concerns := r.concerns(n)
	r.narrowClusters(n, concerns)
	r.Errors = slices.DeleteFunc(r.Errors, func(e Error) bool {
		if e.Release != nil {
			// A release that could not even be listed may have any labels.
			key := e.ReleaseKey()
			return !n.keepsName(key) || (labelsOf[key] != nil && isUnwanted(key, nil))
		}
		return e.Cluster != "" && (r.lacksCluster(e.Cluster) || !concerns(e.Topic, e.Namespace))
	})
	maps.DeleteFunc(r.ClusterIDs, func(name string, _ ClusterID) bool { return !allows(n.Clusters, name) })

	r.dropUnreferenced()
	r.Settle()
}

// LabelsByRelease returns the labels of each release in Releases or Unscanned. One without labels has an empty map, and
// never nil.
func (r *Report) LabelsByRelease() map[ReleaseKey]Labels {
	labels := map[ReleaseKey]Labels{}
	for _, release := range slices.Concat(r.Unscanned, r.Releases) {
		labels[release.Key()] = *cmp.Or(release.Labels, &Labels{})
	}
	return labels
}

func (r *Report) lacksCluster(name string) bool {
	return len(r.scansOf(name)) == 0
}

// concerns returns a function that reports whether a note or an error about a namespace matters to a report whose releases and
// findings have been narrowed. The empty namespace stands for all, and always matters.
func (r *Report) concerns(n Narrowing) func(topic Topic, namespace string) bool {
	matters := map[string]bool{"": true}
	for _, namespace := range n.Namespaces {
		matters[namespace] = true
	}
	for _, release := range r.Releases {
		matters[release.Namespace], matters[release.TargetNamespace] = true, true
	}
	for _, f := range r.Findings {
		matters[f.ObjectKey().Namespace] = true
		for _, key := range f.ReleaseKeys() {
			matters[key.Release.Namespace] = true
		}
	}

	keepsAllReleases := len(n.Namespaces) == 0 && len(n.Releases) == 0 && n.Selects == nil
	return func(topic Topic, namespace string) bool {
		// Records that were not read can be those of a release with any name and labels.
		mayHideRelease := topic == TopicRecords && len(n.Namespaces) == 0
		return keepsAllReleases || mayHideRelease || matters[namespace]
	}
}

// narrowClusters records the filters in each scope, and drops the scans of which nothing is left.
func (r *Report) narrowClusters(n Narrowing, concerns func(Topic, string) bool) {
	var kept []Cluster
	for _, c := range r.Clusters {
		scope := &c.Scope
		namespaces, hasNamespaces := intersect(scope.Namespaces, scope.ExcludeNamespaces, n.Namespaces)
		releases, hasReleases := intersectReleases(scope.Releases, scope.ExcludeReleases, n.Releases)
		if !hasNamespaces || !hasReleases || !allows(n.Clusters, c.Name) {
			continue
		}

		scope.Namespaces = namespaces
		scope.Releases = releases
		if n.Selector != scope.Selector {
			scope.Selector = strings.Trim(scope.Selector+","+n.Selector, ",")
		}
		if n.raisesMinSeverity(*scope) {
			scope.MinSeverity = n.MinSeverity
		}
		scope.Notes = slices.DeleteFunc(scope.Notes, func(note Note) bool { return !concerns(note.Topic, note.Namespace) })
		kept = append(kept, c)
	}
	r.Clusters = kept
}

// intersect returns the filter that allows the wanted names which pass only and except. It reports false if none does.
func intersect(only, except, wanted []string) ([]string, bool) {
	if len(wanted) == 0 {
		return only, true
	}

	names := slices.Compact(slices.Sorted(slices.Values(wanted)))
	names = slices.DeleteFunc(names, func(name string) bool { return !passesFilter(only, except, name) })
	return names, len(names) > 0
}

// dropUnreferenced removes the patches, checks and accepted ids that no finding refers to any more.
func (r *Report) dropUnreferenced() {
	needsPatch := map[ReleaseObject]bool{}
	for _, f := range r.Findings {
		if f.Severity != Info {
			needsPatch[f.ReleaseObject()] = true
		}
	}
	r.Patches = slices.DeleteFunc(r.Patches, func(p Patch) bool {
		return !needsPatch[p.ReleaseObject()]
	})

	isUsed := map[string]bool{}
	for _, f := range slices.Concat(r.Findings, r.Resolved, r.Ignored, r.History) {
		isUsed[f.Check] = true
	}
	r.Checks = slices.DeleteFunc(r.Checks, func(c Check) bool { return !isUsed[c.ID] })

	// Unused rules, and the routine changes that were only counted, belong to no release. So they go too.
	accepted := r.Accepted()
	r.Rules = Rules{Digest: r.Rules.Digest}
	for _, f := range accepted {
		r.Rules.Accepted = append(r.Rules.Accepted, f.ID)
	}
	r.Summary.Ignored = len(r.Ignored)
}
