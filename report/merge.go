package report

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// MaxShards is the largest [Shard.Count].
const MaxShards = 1000

// Merge joins reports into the one that a single scan would have given. Each shard that is lacking becomes an [Error]
// in the result. Merge refuses reports that scanned the same part of a cluster, since their findings would count twice.
func Merge(reports ...*Report) (*Report, error) {
	if len(reports) == 0 {
		return nil, errors.New("no report to merge")
	}

	merged := &Report{
		Tool:      reports[0].Tool,
		StartedAt: reports[0].StartedAt,
		Strict:    true,
		Rules:     mergeRules(reports),
	}
	var endedAt time.Time
	seen := scanned{scopes: map[string][]Scope{}, releases: map[ReleaseKey]bool{}, hasFindings: map[string]bool{}}
	for _, r := range reports {
		if err := cmp.Or(merged.refuseOverlap(r), seen.add(r)); err != nil {
			return nil, err
		}
		merged.add(r)
		if len(reports) > 1 {
			r.noteSelectors(merged.Releases[len(merged.Releases)-len(r.Releases):])
		}

		duration := time.Duration(r.DurationSeconds * float64(time.Second))
		if end := r.StartedAt.Add(duration); end.After(endedAt) {
			endedAt = end
		}
	}
	merged.DurationSeconds = endedAt.Sub(merged.StartedAt).Round(time.Millisecond).Seconds()

	coverage := newCoverageIndex(merged)
	if seen.sharesCluster {
		merged.ByRelease(func() { merged.dropSupersededFindings(coverage) })
	} else {
		merged.dropSupersededFindings(coverage)
	}
	merged.dropSupersededReleases(coverage)
	merged.addMissingShardErrors()
	merged.Settle()
	return merged, nil
}

// add appends the lists of another report, and combines its times and flags with the report's own.
func (r *Report) add(other *Report) {
	r.Shards = append(r.Shards, other.Shards...)
	r.Clusters = append(r.Clusters, other.Clusters...)
	r.Releases = append(r.Releases, other.Releases...)
	r.Findings = append(r.Findings, other.Findings...)
	r.Errors = append(r.Errors, other.Errors...)
	r.Patches = append(r.Patches, other.Patches...)
	r.Resolved = append(r.Resolved, other.Resolved...)
	r.Ignored = append(r.Ignored, other.Ignored...)
	r.History = append(r.History, other.History...)
	r.Events = append(r.Events, other.Events...)
	r.Unscanned = append(r.Unscanned, other.Unscanned...)
	r.Checks = append(r.Checks, other.Checks...)
	r.inheritClusterIDs(other)

	if other.StartedAt.Before(r.StartedAt) {
		r.StartedAt = other.StartedAt
	}
	if other.HistorySince.After(r.HistorySince) {
		r.HistorySince = other.HistorySince
	}

	r.Strict = r.Strict && other.Strict
	r.Unmasked = r.Unmasked || other.Unmasked
	r.Summary.Ignored += other.Summary.Ignored
	if other.Summary.Baseline != nil {
		r.Summary.Baseline = &BaselineCounts{}
	}
}

// noteSelectors gives copies of the report's releases the selector of their scan, by which alone two scans may differ.
func (r *Report) noteSelectors(releases []Release) {
	for i, release := range releases {
		if scans := r.scansOf(release.Cluster); len(scans) == 1 {
			releases[i].Selector = scans[0].Scope.Selector
		}
	}
}

// refuseOverlap returns an error if another report has a shard or a name that the report has already.
func (r *Report) refuseOverlap(other *Report) error {
	for _, a := range r.Shards {
		for _, b := range other.Shards {
			if a.Count != b.Count {
				return fmt.Errorf("the reports are shards of %d and of %d; merge the shards of one run", a.Count, b.Count)
			}
			if a == b {
				return fmt.Errorf("shard %d/%d is given twice; leave one out", a.Index, a.Count)
			}
		}
	}

	if names := other.OtherClusters(r); len(names) > 0 {
		return fmt.Errorf("two different clusters were scanned as %q; name them apart with --cluster-name", names[0])
	}
	return nil
}

// scanned is what the reports that were merged so far hold.
type scanned struct {
	scopes      map[string][]Scope
	releases    map[ReleaseKey]bool
	hasFindings map[string]bool
	// sharesCluster says that two of them have findings in one cluster, and so may each have a part of the same one.
	sharesCluster bool
}

// add records another report. It returns an error if that has a scope or a release that an earlier one has.
func (s *scanned) add(r *Report) error {
	for _, scan := range r.Clusters {
		if slices.ContainsFunc(s.scopes[scan.Name], scan.Scope.SameFilters) {
			return fmt.Errorf("cluster %q was scanned twice over the same scope; leave one report out, or name "+
				"different clusters apart with --cluster-name", scan.Name)
		}
	}
	for _, scan := range r.Clusters {
		s.scopes[scan.Name] = append(s.scopes[scan.Name], scan.Scope)
	}

	for _, release := range r.Releases {
		if s.releases[release.Key()] {
			return fmt.Errorf("release %s of cluster %q was scanned twice; merge reports whose scopes do not overlap",
				release.Ref(), release.Cluster)
		}
		s.releases[release.Key()] = true
	}

	hasFindings := map[string]bool{}
	for _, list := range [][]Finding{r.Findings, r.Ignored} {
		for i := range list {
			hasFindings[list[i].Cluster] = true
			s.sharesCluster = s.sharesCluster || s.hasFindings[list[i].Cluster]
		}
	}
	maps.Copy(s.hasFindings, hasFindings)
	return nil
}

// dropSupersededFindings removes repeated findings, and those that one report carried forward as stale while another
// report checked them.
func (r *Report) dropSupersededFindings(coverage coverageIndex) {
	isCurrent := map[string]bool{}
	var current []Finding
	for _, f := range r.Findings {
		if f.Baseline != Stale {
			isCurrent[f.ID] = true
			current = append(current, f)
		}
	}

	// A stale finding that is folded into a current one has not been checked by itself.
	matches := matchFindings(nil, current)
	wasChecked := func(stale *Finding) bool {
		isFolded, _ := matches.overlap(stale)
		return isCurrent[stale.ID] || (coverage.coversFinding(stale) && !isFolded)
	}

	seen := map[string]bool{}
	r.Findings = slices.DeleteFunc(r.Findings, func(f Finding) bool {
		if seen[f.ID] || (f.Baseline == Stale && wasChecked(&f)) {
			return true
		}
		seen[f.ID] = true
		return false
	})

	countBefore := len(r.Ignored)
	r.Ignored = slices.DeleteFunc(r.Ignored, func(f Finding) bool {
		if f.Baseline != Stale {
			return false
		}
		isSuperseded := seen[f.ID] || wasChecked(&f)
		seen[f.ID] = true
		return isSuperseded
	})
	r.Summary.Ignored -= countBefore - len(r.Ignored)
}

// dropSupersededReleases removes from Unscanned the releases that some report read, or found to be uninstalled. Of a
// release that several reports carried forward, it keeps the entry that was scanned last.
func (r *Report) dropSupersededReleases(coverage coverageIndex) {
	slices.SortStableFunc(r.Unscanned, func(a, b Release) int { return b.LastScanned.Compare(a.LastScanned) })

	seen := map[ReleaseKey]bool{}
	r.Unscanned = slices.DeleteFunc(r.Unscanned, func(release Release) bool {
		key := release.Key()
		if seen[key] {
			return true
		}
		seen[key] = true

		if now := coverage.releases[key]; now != nil {
			return now.wasRead()
		}
		return coverage.isUninstalled(&release)
	})
}

// addMissingShardErrors gives the report one error for each shard that it lacks, in place of those of an earlier merge.
func (r *Report) addMissingShardErrors() {
	r.dropMissingShardErrors()
	if len(r.Shards) == 0 {
		return
	}

	count := r.Shards[0].Count
	for index := range min(count, MaxShards) {
		if slices.Contains(r.Shards, Shard{Index: index, Count: count}) {
			continue
		}
		message := fmt.Sprintf("The report of shard %d/%d is missing, so its clusters were not checked. "+
			"Run that shard again.", index, count)
		r.Errors = append(r.Errors, Error{Code: CodeShardMissing, Message: message})
	}
}

func (r *Report) dropMissingShardErrors() {
	r.Errors = slices.DeleteFunc(r.Errors, func(e Error) bool { return e.Code == CodeShardMissing })
}

// mergeRules combines the Rules of some reports. A rule is unused only if it is unused in all of them. If they were made
// with different rules, the digest is a hash of their digests.
func mergeRules(reports []*Report) Rules {
	merged := Rules{Unused: slices.Clone(reports[0].Rules.Unused)}
	var digests []string
	for _, r := range reports {
		digests = append(digests, r.Rules.Digest)
		merged.Accepted = append(merged.Accepted, r.Rules.Accepted...)
		merged.Unused = slices.DeleteFunc(merged.Unused, func(rule string) bool {
			return !slices.Contains(r.Rules.Unused, rule)
		})
	}

	slices.Sort(digests)
	digests = slices.Compact(digests)
	merged.Digest = digests[0]
	if len(digests) > 1 {
		merged.Digest = fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(strings.Join(digests, "\n"))))
	}
	return merged
}
