package report

import (
	"crypto/sha256"
	"errors"
	"fmt"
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
	for _, r := range reports {
		if err := merged.refuseOverlap(r); err != nil {
			return nil, err
		}
		merged.add(r)

		duration := time.Duration(r.DurationSeconds * float64(time.Second))
		if end := r.StartedAt.Add(duration); end.After(endedAt) {
			endedAt = end
		}
	}
	merged.DurationSeconds = endedAt.Sub(merged.StartedAt).Round(time.Millisecond).Seconds()

	coverage := newCoverageIndex(merged)
	merged.dropSupersededFindings(coverage)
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

// refuseOverlap returns an error if another report has a shard, a name, a scope or a release that the report has already.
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

	if names := r.OtherClusters(other); len(names) > 0 {
		return fmt.Errorf("two different clusters were scanned as %q; name them apart with --cluster-name", names[0])
	}
	for _, a := range r.Clusters {
		for _, b := range other.Clusters {
			if a.Name == b.Name && a.Scope.SameFilters(b.Scope) {
				return fmt.Errorf("cluster %q was scanned twice over the same scope; leave one report out, or name "+
					"different clusters apart with --cluster-name", a.Name)
			}
		}
	}

	scanned := newCoverageIndex(r).releases
	for _, release := range other.Releases {
		if scanned[release.Key()] != nil {
			return fmt.Errorf("release %s of cluster %q was scanned twice; merge reports whose scopes do not overlap",
				release.Ref(), release.Cluster)
		}
	}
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
