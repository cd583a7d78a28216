package report

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Merge joins reports into the one that a single scan would have given. A shard that is lacking becomes an error in
// the result. Reports that scanned the same part of a cluster are refused, since their findings would count twice.
func Merge(reports ...*Report) (*Report, error) {
	if len(reports) == 0 {
		return nil, errors.New("no report to merge")
	}
	merged := &Report{Tool: reports[0].Tool, StartedAt: reports[0].StartedAt, Rules: mergeRules(reports)}
	merged.Strict = !slices.ContainsFunc(reports, func(r *Report) bool { return !r.Strict })
	var ended time.Time
	for _, r := range reports {
		if err := merged.refuseOverlap(r); err != nil {
			return nil, err
		}
		if r.StartedAt.Before(merged.StartedAt) {
			merged.StartedAt = r.StartedAt
		}
		if end := r.StartedAt.Add(time.Duration(r.DurationSeconds * float64(time.Second))); end.After(ended) {
			ended = end
		}
		merged.add(r)
	}
	merged.DurationSeconds = ended.Sub(merged.StartedAt).Round(time.Millisecond).Seconds()
	merged.dropSuperseded()
	merged.noteLostShards()
	merged.Settle()
	return merged, nil
}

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
	if other.HistorySince.After(r.HistorySince) {
		r.HistorySince = other.HistorySince
	}
	r.Checks = append(r.Checks, other.Checks...)
	r.Unmasked = r.Unmasked || other.Unmasked
	r.Summary.Ignored += other.Summary.Ignored
	if other.Summary.Baseline != nil {
		r.Summary.Baseline = &BaselineCounts{}
	}
}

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
	for _, a := range r.Clusters {
		for _, b := range other.Clusters {
			if a.Name == b.Name && a.Scope.SameFilters(b.Scope) {
				return fmt.Errorf("cluster %q was scanned twice over the same scope; leave one report out, or name "+
					"different clusters apart with --cluster-name", a.Name)
			}
		}
	}
	scanned := newCoverage(r).scanned
	for _, release := range other.Releases {
		if scanned[release.key()] != nil {
			return fmt.Errorf("release %s of cluster %q was scanned twice; merge reports whose scopes do not overlap",
				release.Ref(), release.Cluster)
		}
	}
	return nil
}

// SameFilters reports whether two scans were asked for the same releases.
func (s Scope) SameFilters(other Scope) bool {
	return s.Selector == other.Selector &&
		slices.Equal(s.Namespaces, other.Namespaces) && slices.Equal(s.ExcludeNamespaces, other.ExcludeNamespaces) &&
		slices.Equal(s.Releases, other.Releases) && slices.Equal(s.ExcludeReleases, other.ExcludeReleases)
}

// dropSuperseded removes repeats, and what one report carried forward as stale while another checked it.
func (r *Report) dropSuperseded() {
	checked := newCoverage(r)
	current := map[string]bool{}
	var tonight []Finding
	for _, f := range r.Findings {
		if f.Baseline != Stale {
			current[f.ID] = true
			tonight = append(tonight, f)
		}
	}
	// A stale finding that is folded into a current one is not checked by itself.
	folds := pairFindings(nil, tonight)
	isChecked := func(f *Finding) bool {
		isInside, _ := folds.overlap(f)
		return current[f.ID] || (checked.covers(f) && !isInside)
	}

	kept := map[string]bool{}
	r.Findings = slices.DeleteFunc(r.Findings, func(f Finding) bool {
		if kept[f.ID] || (f.Baseline == Stale && isChecked(&f)) {
			return true
		}
		kept[f.ID] = true
		return false
	})

	r.Ignored = slices.DeleteFunc(r.Ignored, func(f Finding) bool {
		isDropped := f.Baseline == Stale && (kept[f.ID] || isChecked(&f))
		if isDropped {
			r.Summary.Ignored--
		}
		kept[f.ID] = kept[f.ID] || f.Baseline == Stale
		return isDropped
	})

	// Of several sights of a release, the latest counts.
	slices.SortStableFunc(r.Unscanned, func(a, b Release) int { return b.LastScanned.Compare(a.LastScanned) })
	seen := map[releaseKey]bool{}
	r.Unscanned = slices.DeleteFunc(r.Unscanned, func(release Release) bool {
		now := checked.scanned[release.key()]
		isDropped := seen[release.key()] || (now != nil && now.wasRead()) || (now == nil && checked.covers(probeFor(&release)))
		seen[release.key()] = true
		return isDropped
	})
}

func (r *Report) noteLostShards() {
	r.Errors = slices.DeleteFunc(r.Errors, func(e Error) bool { return e.Code == CodeShardMissing })
	if len(r.Shards) == 0 {
		return
	}
	count := r.Shards[0].Count
	for index := range min(count, MaxShards) {
		if !slices.Contains(r.Shards, Shard{Index: index, Count: count}) {
			r.Errors = append(r.Errors, Error{Code: CodeShardMissing, Message: fmt.Sprintf(
				"The report of shard %d/%d is missing, so its clusters were not checked. Run that shard again.", index, count)})
		}
	}
}

// MaxShards is the largest Shard.Count.
const MaxShards = 1000

func mergeRules(reports []*Report) Rules {
	merged := Rules{Unused: slices.Clone(reports[0].Rules.Unused)}
	var digests []string
	for _, r := range reports {
		digests = append(digests, r.Rules.Digest)
		merged.Accepted = append(merged.Accepted, r.Rules.Accepted...)
		merged.Unused = slices.DeleteFunc(merged.Unused, func(rule string) bool { return !slices.Contains(r.Rules.Unused, rule) })
	}
	slices.Sort(digests)
	digests = slices.Compact(digests)
	merged.Digest = digests[0]
	if len(digests) > 1 {
		merged.Digest = fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(strings.Join(digests, "\n"))))
	}
	return merged
}
