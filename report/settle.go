package report

import (
	"cmp"
	"slices"
)

// Settle derives all that follows from a report's lists: their order, each release's state, what is complete, and the
// summary. Call it after changing a list.
func (r *Report) Settle() {
	r.SchemaVersion = SchemaVersion
	r.sort()
	r.settleHistory()
	r.judge()
	r.count()
	r.fillLists()
}

// Fails reports whether a finding at or above the threshold counts. Against a baseline, only the new, the changed and
// the critical do.
func (r *Report) Fails(threshold Severity) bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool {
		known := f.Baseline == Unchanged || f.Baseline == Stale
		return f.Severity.Rank() >= threshold.Rank() && (!known || f.Severity == Critical)
	})
}

type releaseKey struct {
	cluster string
	ReleaseRef
}

// judge derives the state of each release, and what is complete.
func (r *Report) judge() {
	states := map[releaseKey]State{}
	for _, f := range r.Findings {
		if f.Severity != Info && f.Baseline != Stale {
			states[releaseKey{f.Cluster, f.Release}] = Drifted
		}
	}
	var failedSearches []Error
	for _, e := range r.Errors {
		if e.Release != nil {
			states[releaseKey{e.Cluster, *e.Release}] = Incomplete
		} else if e.Topic == TopicUnlisted {
			failedSearches = append(failedSearches, e)
		}
	}

	for i := range r.Releases {
		release := &r.Releases[i]
		state := states[release.key()]
		switch {
		case state == "" && release.State == Drifted && r.hidesLesserFindings(release):
		case release.State == Incomplete && r.wasAborted(release):
			// A release that an aborted scan did not finish has no error of its own.
		case state == "" && slices.ContainsFunc(failedSearches, release.wasToBeSearched):
			release.State = Incomplete
		default:
			release.State = cmp.Or(state, InSync)
		}
	}

	r.Complete = !slices.ContainsFunc(r.Errors, func(e Error) bool { return e.Acknowledged == nil })
	for i := range r.Clusters {
		c := &r.Clusters[i]
		c.Complete = !slices.ContainsFunc(r.Errors, func(e Error) bool {
			return e.Acknowledged == nil && e.Cluster == c.Name && (e.Release == nil || c.Scope.Includes(*e.Release))
		})
	}
}

// hidesLesserFindings reports whether the scan that a release comes from was narrowed by severity.
func (r *Report) hidesLesserFindings(release *Release) bool {
	return slices.ContainsFunc(r.Clusters, func(c Cluster) bool { return c.Scope.MinSeverity != "" && c.Name == release.Cluster })
}

// wasAborted reports whether the scan that a release comes from ended early.
func (r *Report) wasAborted(release *Release) bool {
	return slices.ContainsFunc(r.Clusters, func(c Cluster) bool {
		return c.Aborted && c.Name == release.Cluster && c.Scope.Includes(release.Ref())
	})
}

// wasToBeSearched reports whether a search that failed might have found an unlisted object of the release.
func (r Release) wasToBeSearched(search Error) bool {
	return search.Cluster == r.Cluster && (search.Namespace == "" || search.Namespace == r.TargetNamespace)
}

func (r *Report) count() {
	s := Summary{Releases: len(r.Releases), Findings: len(r.Findings), Errors: len(r.Errors), Ignored: r.Summary.Ignored}
	for _, release := range r.Releases {
		s.Resources += release.Resources
		if release.State == Drifted {
			s.Drifted++
		}
	}
	novelty := map[Novelty]int{}
	for _, f := range r.Findings {
		*s.BySeverity.slot(f.Severity)++
		novelty[f.Baseline]++
	}
	if r.Summary.Baseline != nil {
		s.Baseline = &BaselineCounts{
			New: novelty[New], Changed: novelty[Changed], Unchanged: novelty[Unchanged], Stale: novelty[Stale],
			Resolved: len(r.Resolved),
		}
	}
	r.Summary = s
}

// fillLists keeps null out of the JSON form, where it would break `jq '.errors[]'`.
func (r *Report) fillLists() {
	fill(&r.Shards)
	fill(&r.Clusters)
	fill(&r.Releases, &r.Unscanned)
	fill(&r.Events)
	fill(&r.Errors)
	fill(&r.Patches)
	fill(&r.Checks)
	fill(&r.Findings, &r.Resolved, &r.Ignored, &r.History)
	fill(&r.Rules.Unused, &r.Rules.Accepted)
	for i := range r.Clusters {
		s := &r.Clusters[i].Scope
		fill(&s.Namespaces, &s.ExcludeNamespaces, &s.Releases, &s.ExcludeReleases)
		fill(&s.Storage)
		fill(&s.Notes)
	}
	for _, release := range r.Releases {
		if release.Coverage != nil {
			fill(&release.Coverage.Skipped)
		}
		if release.Record != nil {
			fill(&release.Record.Deploys)
		}
	}
	for i := range r.Patches {
		fill(&r.Patches[i].Patch)
		fill(&r.Patches[i].Unrestored)
	}
}

func fill[T any](lists ...*[]T) {
	for _, list := range lists {
		if *list == nil {
			*list = []T{}
		}
	}
}
