package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Narrowing picks a part of a report. A field that is empty narrows nothing.
type Narrowing struct {
	// Namespaces go by where a release's records are, and Releases by name.
	Clusters, Namespaces, Releases []string
	// Selector is recorded in each scope, and Selects applies it to a release's labels, among which is its name.
	Selector string
	Selects  func(Labels) bool
	// MinSeverity leaves out lesser findings. A release that has only those stays drifted.
	MinSeverity Severity
}

// Narrow leaves of a report what a scan with such filters would have found. What may have hidden any of that stays too,
// such as an error of a whole cluster.
func (r *Report) Narrow(n Narrowing) {
	// A lost shard cannot have held a cluster that another has.
	if len(n.Clusters) > 0 && !slices.ContainsFunc(n.Clusters, r.lacksCluster) {
		r.Shards = nil
		r.Errors = slices.DeleteFunc(r.Errors, func(e Error) bool { return e.Code == CodeShardMissing })
	}

	// A release's labels of today go before those that a finding ended with.
	known := r.LabelsByRelease()
	lacks := func(cluster string, release ReleaseRef, labels Labels) bool {
		if today := known(cluster, release); today != nil {
			labels = today
		}
		return !n.admits(cluster, release, labels)
	}
	for _, list := range []*[]Release{&r.Releases, &r.Unscanned} {
		*list = slices.DeleteFunc(*list, func(release Release) bool { return lacks(release.Cluster, release.Ref(), nil) })
	}
	for _, list := range []*[]Finding{&r.Findings, &r.Resolved, &r.Ignored, &r.History} {
		*list = slices.DeleteFunc(*list, func(f Finding) bool {
			return lacks(f.Cluster, f.Release, f.Labels) || f.Severity.Rank() < n.MinSeverity.Rank()
		})
	}
	r.Events = slices.DeleteFunc(r.Events, func(e Event) bool { return lacks(e.Cluster, e.Release, e.Labels) })

	r.narrowClusters(n)
	r.Errors = slices.DeleteFunc(r.Errors, func(e Error) bool {
		if e.Release != nil {
			return lacks(e.Cluster, *e.Release, nil)
		}
		return e.Cluster != "" && (r.lacksCluster(e.Cluster) || !r.concernsNamespace(n, e.Namespace))
	})
	r.dropUnreferenced()
	r.Settle()
}

func (r *Report) lacksCluster(name string) bool {
	return !slices.ContainsFunc(r.Clusters, func(c Cluster) bool { return c.Name == name })
}

// Keeps reports whether the narrowing would leave all of a scan.
func (n Narrowing) Keeps(c Cluster) bool {
	keepsAll := func(wanted, scanned []string) bool {
		isOutside := func(name string) bool { return !slices.Contains(wanted, name) }
		return len(wanted) == 0 || (len(scanned) > 0 && !slices.ContainsFunc(scanned, isOutside))
	}
	return admits(n.Clusters, nil, c.Name) && keepsAll(n.Namespaces, c.Scope.Namespaces) && keepsAll(n.Releases, c.Scope.Releases) &&
		(n.Selector == "" || strings.Contains(","+c.Scope.Selector+",", ","+n.Selector+",")) &&
		n.MinSeverity.Rank() <= max(c.Scope.MinSeverity.Rank(), Info.Rank())
}

func (n Narrowing) admits(cluster string, release ReleaseRef, labels Labels) bool {
	all := Labels{"name": release.Name}
	maps.Copy(all, labels)
	return admits(n.Clusters, nil, cluster) && admits(n.Namespaces, nil, release.Namespace) && admits(n.Releases, nil, release.Name) &&
		(n.Selects == nil || n.Selects(all))
}

// LabelsByRelease returns a function that gives the labels of a release that the report lists, scanned or not, and
// otherwise nil.
func (r *Report) LabelsByRelease() func(cluster string, release ReleaseRef) Labels {
	all := map[releaseKey]Labels{}
	for _, release := range slices.Concat(r.Unscanned, r.Releases) {
		all[release.key()] = *cmp.Or(release.Labels, &Labels{})
	}
	return func(cluster string, release ReleaseRef) Labels { return all[releaseKey{cluster, release}] }
}

// concernsNamespace reports whether what is said of a namespace, or of all, bears on a narrowed report.
func (r *Report) concernsNamespace(n Narrowing, namespace string) bool {
	isWhole := len(n.Namespaces)+len(n.Releases) == 0 && n.Selects == nil
	return namespace == "" || isWhole || slices.Contains(n.Namespaces, namespace) ||
		slices.ContainsFunc(r.Releases, func(release Release) bool {
			return release.Namespace == namespace || release.TargetNamespace == namespace
		})
}

// narrowClusters records the filters in each scope, and drops the scans that are left with none.
func (r *Report) narrowClusters(n Narrowing) {
	var kept []Cluster
	for _, c := range r.Clusters {
		s := &c.Scope
		var hasNamespaces, hasReleases bool
		s.Namespaces, hasNamespaces = intersect(s.Namespaces, s.ExcludeNamespaces, n.Namespaces)
		s.Releases, hasReleases = intersect(s.Releases, s.ExcludeReleases, n.Releases)
		if n.Selector != s.Selector {
			s.Selector = strings.Trim(s.Selector+","+n.Selector, ",")
		}
		if n.MinSeverity.Rank() > max(s.MinSeverity.Rank(), Info.Rank()) {
			s.MinSeverity = n.MinSeverity
		}
		s.Notes = slices.DeleteFunc(s.Notes, func(note Note) bool { return !r.concernsNamespace(n, note.Namespace) })

		if hasNamespaces && hasReleases && admits(n.Clusters, nil, c.Name) {
			kept = append(kept, c)
		}
	}
	r.Clusters = kept
}

// intersect narrows a filter by names to those that are wanted, and reports whether any can be left.
func intersect(only, except, wanted []string) (_ []string, hasAny bool) {
	if len(wanted) == 0 {
		return only, true
	}
	names := slices.Compact(slices.Sorted(slices.Values(wanted)))
	names = slices.DeleteFunc(names, func(name string) bool { return !admits(only, except, name) })
	return names, len(names) > 0
}

// dropUnreferenced removes the patches, checks and ids that no finding is left for.
func (r *Report) dropUnreferenced() {
	patched := map[string]bool{}
	for _, f := range r.Findings {
		patched[objectOf(&f)] = patched[objectOf(&f)] || f.Severity != Info
	}
	r.Patches = slices.DeleteFunc(r.Patches, func(p Patch) bool {
		return !patched[objectOf(&Finding{Cluster: p.Cluster, Release: p.Release, Resource: &p.Resource})]
	})

	checks := map[string]bool{}
	for _, f := range slices.Concat(r.Findings, r.Resolved, r.Ignored, r.History) {
		checks[f.Check] = true
	}
	r.Checks = slices.DeleteFunc(r.Checks, func(c Check) bool { return !checks[c.ID] })

	// Routine findings that were only counted belong to no release, and a rule that is unused to no team.
	accepted := r.Accepted()
	r.Rules = Rules{Digest: r.Rules.Digest}
	for _, f := range accepted {
		r.Rules.Accepted = append(r.Rules.Accepted, f.ID)
	}
	r.Summary.Ignored = len(r.Ignored)
}
