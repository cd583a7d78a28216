package report

import "slices"

// Settle recomputes everything that follows from a report's lists: their order, each release's State, the Complete flags
// and the Summary. Call it after changing a list. A report from a scan, [Read] or [Merge] is settled already.
func (r *Report) Settle() {
	r.SchemaVersion = SchemaVersion
	r.sort()
	r.sortHistory()
	r.trimHistory()
	r.settleEvents()
	r.setReleaseStates()
	r.setComplete()
	r.setSummary()
	r.replaceNilLists()
}

// setReleaseStates derives the State of each release from the findings and the errors.
func (r *Report) setReleaseStates() {
	hasDrift := map[ReleaseKey]bool{}
	for _, f := range r.Findings {
		for _, key := range f.ReleaseKeys() {
			hasDrift[key] = hasDrift[key] || f.IsDrift()
		}
	}

	hasError := map[ReleaseKey]bool{}
	// A search that failed might have found an unlisted object of any release in its namespace, or in all.
	type place struct{ cluster, namespace string }
	isUnsearched := map[place]bool{}
	for _, e := range r.Errors {
		if e.Release != nil {
			hasError[e.ReleaseKey()] = true
		} else if e.Topic == TopicUnlisted {
			isUnsearched[place{e.Cluster, e.Namespace}] = true
		}
	}

	for i := range r.Releases {
		release := &r.Releases[i]
		key := release.Key()

		// A release that an aborted scan did not finish has no error of its own, and only its earlier state tells.
		wasCutShort := release.State == Incomplete && r.wasAborted(key)
		// Likewise, the findings that made a release drifted may have been narrowed away.
		hasHiddenDrift := release.State == Drifted && r.isNarrowedBySeverity(release.Cluster)

		switch {
		case hasError[key] || wasCutShort:
			release.State = Incomplete
		case hasDrift[key] || hasHiddenDrift:
			release.State = Drifted
		case isUnsearched[place{release.Cluster, ""}] || isUnsearched[place{release.Cluster, release.TargetNamespace}]:
			release.State = Incomplete
		case release.IsUnsynced():
			release.State = Incomplete
		default:
			release.State = InSync
		}
	}
}

// wasAborted reports whether a scan that includes a release ended early.
func (r *Report) wasAborted(release ReleaseKey) bool {
	return slices.ContainsFunc(r.scansOf(release.Cluster), func(c Cluster) bool { return c.Aborted && c.includes(release) })
}

// isNarrowedBySeverity reports whether a scan of a cluster has lost its lesser findings to Narrow.
func (r *Report) isNarrowedBySeverity(cluster string) bool {
	return slices.ContainsFunc(r.scansOf(cluster), func(c Cluster) bool { return c.Scope.MinSeverity != "" })
}

// setComplete marks the report, and each of its scans, as complete unless it has an error that is not acknowledged.
func (r *Report) setComplete() {
	r.Complete = true
	for i := range r.Clusters {
		r.Clusters[i].Complete = true
	}

	for _, e := range r.Errors {
		if e.Acknowledged != nil {
			continue
		}
		r.Complete = false
		scans := r.scansOf(e.Cluster)
		for i := range scans {
			if e.Release == nil || scans[i].Scope.Includes(*e.Release) {
				scans[i].Complete = false
			}
		}
	}
}

// setSummary counts the report's lists. It keeps Summary.Ignored, which also counts routine changes that no list holds.
func (r *Report) setSummary() {
	s := Summary{
		Releases: len(r.Releases),
		Findings: len(r.Findings),
		Errors:   len(r.Errors),
		Ignored:  r.Summary.Ignored,
	}
	for _, release := range r.Releases {
		s.Resources += release.Resources
		if release.State == Drifted {
			s.Drifted++
		}
	}

	byNovelty := map[Novelty]int{}
	for _, f := range r.Findings {
		*s.BySeverity.counter(f.Severity)++
		byNovelty[f.Baseline]++
	}
	if r.Summary.Baseline != nil {
		s.Baseline = &BaselineCounts{
			New:       byNovelty[New],
			Changed:   byNovelty[Changed],
			Unchanged: byNovelty[Unchanged],
			Stale:     byNovelty[Stale],
			Resolved:  len(r.Resolved),
		}
	}
	r.Summary = s
}

// replaceNilLists makes each nil list an empty one. JSON would have null for it, which breaks `jq '.errors[]'`.
func (r *Report) replaceNilLists() {
	emptyIfNil(&r.Shards)
	emptyIfNil(&r.Clusters)
	emptyIfNil(&r.Releases, &r.Unscanned)
	emptyIfNil(&r.Events)
	emptyIfNil(&r.Errors)
	emptyIfNil(&r.Patches)
	emptyIfNil(&r.Checks)
	emptyIfNil(&r.Findings, &r.Resolved, &r.Ignored, &r.History)
	emptyIfNil(&r.Rules.Unused, &r.Rules.Accepted)

	for i := range r.Clusters {
		s := &r.Clusters[i].Scope
		emptyIfNil(&s.Namespaces, &s.ExcludeNamespaces, &s.Releases, &s.ExcludeReleases)
		emptyIfNil(&s.Storage)
		emptyIfNil(&s.Notes)
	}
	for _, release := range r.Releases {
		if release.Coverage != nil {
			emptyIfNil(&release.Coverage.Skipped)
		}
		if release.Record != nil {
			emptyIfNil(&release.Record.Deploys)
		}
	}
	for i := range r.Patches {
		emptyIfNil(&r.Patches[i].Patch)
		emptyIfNil(&r.Patches[i].Unrestored)
	}
}

func emptyIfNil[T any](lists ...*[]T) {
	for _, list := range lists {
		if *list == nil {
			*list = []T{}
		}
	}
}
