package report

import (
	"cmp"
	"slices"
)

// sort puts each list but the history in its fixed order, and removes repeated checks.
func (r *Report) sort() {
	slices.SortFunc(r.Shards, func(a, b Shard) int { return cmp.Compare(a.Index, b.Index) })

	slices.SortStableFunc(r.Clusters, compareClusters)
	for _, c := range r.Clusters {
		slices.SortFunc(c.Scope.Notes, func(a, b Note) int {
			return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Message, b.Message))
		})
	}

	for _, releases := range [][]Release{r.Releases, r.Unscanned} {
		slices.SortFunc(releases, func(a, b Release) int { return compareReleases(a.Key(), b.Key()) })
	}
	for _, release := range r.Releases {
		slices.SortFunc(orZero(release.Coverage).Objects, func(a, b SyncedObject) int {
			return cmp.Or(cmp.Compare(a.Resource.String(), b.Resource.String()), cmp.Compare(a.Resource.APIVersion, b.Resource.APIVersion))
		})
		slices.SortFunc(orZero(release.Coverage).Skipped, func(a, b Skipped) int {
			return cmp.Or(cmp.Compare(a.Origin, b.Origin), cmp.Compare(a.What, b.What))
		})
	}

	for _, findings := range [][]Finding{r.Findings, r.Resolved, r.Ignored} {
		slices.SortFunc(findings, compareFindings)
	}
	slices.SortFunc(r.Errors, compareErrors)
	slices.SortFunc(r.Patches, comparePatches)

	slices.SortStableFunc(r.Checks, func(a, b Check) int { return cmp.Compare(a.ID, b.ID) })
	r.Checks = slices.CompactFunc(r.Checks, func(a, b Check) bool { return a.ID == b.ID })
	slices.Sort(r.Rules.Accepted)
}

func compareClusters(a, b Cluster) int {
	return cmp.Or(
		cmp.Compare(a.Name, b.Name),
		slices.Compare(a.Scope.Namespaces, b.Scope.Namespaces),
		slices.Compare(a.Scope.Releases, b.Scope.Releases),
	)
}

func compareFindings(a, b Finding) int {
	return cmp.Or(
		compareReleases(a.ReleaseKey(), b.ReleaseKey()),
		compareResources(orZero(a.Resource), orZero(b.Resource)),
		cmp.Compare(a.Field, b.Field),
		cmp.Compare(a.Type, b.Type),
	)
}

func compareErrors(a, b Error) int {
	return cmp.Or(
		compareReleases(a.ReleaseKey(), b.ReleaseKey()),
		compareResources(orZero(a.Resource), orZero(b.Resource)),
		cmp.Compare(a.Code, b.Code),
		cmp.Compare(a.Message, b.Message),
	)
}

func comparePatches(a, b Patch) int {
	return cmp.Or(
		compareReleases(a.ReleaseKey(), b.ReleaseKey()),
		compareResources(a.Resource, b.Resource),
	)
}

func compareReleases(a, b ReleaseKey) int {
	return cmp.Or(
		cmp.Compare(a.Cluster, b.Cluster),
		cmp.Compare(a.Release.Namespace, b.Release.Namespace),
		cmp.Compare(a.Release.Name, b.Release.Name),
	)
}

// compareResources orders objects. It returns 0 for the same object in two versions of its API.
func compareResources(a, b Resource) int {
	return cmp.Or(
		cmp.Compare(a.Kind, b.Kind),
		cmp.Compare(a.Namespace, b.Namespace),
		cmp.Compare(a.Name, b.Name),
		cmp.Compare(a.Group(), b.Group()),
	)
}
