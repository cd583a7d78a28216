package report

import (
	"cmp"
	"slices"
)

func (r *Report) sort() {
	slices.SortFunc(r.Shards, func(a, b Shard) int { return cmp.Compare(a.Index, b.Index) })
	slices.SortStableFunc(r.Clusters, func(a, b Cluster) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), slices.Compare(a.Scope.Namespaces, b.Scope.Namespaces),
			slices.Compare(a.Scope.Releases, b.Scope.Releases))
	})
	for _, c := range r.Clusters {
		slices.SortFunc(c.Scope.Notes, func(a, b Note) int {
			return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Message, b.Message))
		})
	}
	for _, releases := range [][]Release{r.Releases, r.Unscanned} {
		slices.SortFunc(releases, func(a, b Release) int {
			return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), compareReleases(a.Ref(), b.Ref()))
		})
	}
	// The events of one release are in order already.
	slices.SortStableFunc(r.Events, func(a, b Event) int {
		return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), compareReleases(a.Release, b.Release))
	})
	for _, release := range r.Releases {
		slices.SortFunc(orZero(release.Coverage).Skipped, func(a, b Skipped) int {
			return cmp.Or(cmp.Compare(a.Origin, b.Origin), cmp.Compare(a.What, b.What))
		})
	}
	for _, findings := range [][]Finding{r.Findings, r.Resolved, r.Ignored} {
		slices.SortFunc(findings, compareFindings)
	}
	slices.SortFunc(r.Errors, func(a, b Error) int {
		return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), compareReleases(orZero(a.Release), orZero(b.Release)),
			compareResources(orZero(a.Resource), orZero(b.Resource)), cmp.Compare(a.Code, b.Code), cmp.Compare(a.Message, b.Message))
	})
	slices.SortFunc(r.Patches, func(a, b Patch) int {
		return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), compareReleases(a.Release, b.Release), compareResources(a.Resource, b.Resource))
	})
	slices.SortStableFunc(r.Checks, func(a, b Check) int { return cmp.Compare(a.ID, b.ID) })
	r.Checks = slices.CompactFunc(r.Checks, func(a, b Check) bool { return a.ID == b.ID })
	slices.Sort(r.Rules.Accepted)
}

func compareFindings(a, b Finding) int {
	return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), compareReleases(a.Release, b.Release),
		compareResources(orZero(a.Resource), orZero(b.Resource)), cmp.Compare(a.Field, b.Field), cmp.Compare(a.Type, b.Type))
}

func compareReleases(a, b ReleaseRef) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}

func compareResources(a, b Resource) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name),
		cmp.Compare(a.Group(), b.Group()))
}

func orZero[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}
