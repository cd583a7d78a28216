package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
)

// ApplyBaseline marks each finding as new, changed or unchanged since an earlier report. The earlier findings that are
// gone go to Resolved if this report checked them, and are otherwise carried forward as stale. A nil baseline stands
// for the first night: everything is new.
//
// A finding that has only moved within a list keeps the ID that it had in the baseline.
func (r *Report) ApplyBaseline(baseline *Report) {
	baseline = cmp.Or(baseline, &Report{})
	r.Findings = slices.DeleteFunc(r.Findings, func(f Finding) bool { return f.Baseline == Stale })
	r.Resolved = nil

	pairs := pairFindings(baseline.Findings, r.Findings)
	for i := range r.Findings {
		now := &r.Findings[i]
		before := pairs.earlier[now]
		if before == nil {
			now.ID = pairs.freeID(now)
			now.Baseline = New
			now.FirstSeen = r.StartedAt
			continue
		}

		now.ID = before.ID
		now.FirstSeen = cmp.Or(before.FirstSeen, baseline.StartedAt)
		now.Baseline = Changed
		if sameDrift(before, now) {
			now.Baseline = Unchanged
		}
	}

	r.carryOver(baseline, pairs)
	r.Summary.Baseline = &BaselineCounts{}
	r.Settle()
}

// carryOver adds the baseline's findings that have no counterpart: to Resolved, or to Findings as stale.
func (r *Report) carryOver(baseline *Report, pairs *pairing) {
	accepted := map[string]bool{}
	for _, id := range r.Rules.Accepted {
		accepted[id] = true
	}
	releases := map[releaseKey]Release{}
	for _, release := range baseline.Releases {
		releases[releaseKey{release.Cluster, release.Ref()}] = release
	}

	checked := newCoverage(r)
	var stale []Finding
	for _, gone := range pairs.gone() {
		isInside, isAround := pairs.overlap(gone)
		// What a rule now accepts is not put right, and neither is what is now reported in parts.
		if isAmong(accepted, gone) || isAround {
			continue
		}

		f := *gone
		f.FirstSeen = cmp.Or(f.FirstSeen, baseline.StartedAt)
		release := releases[releaseKey{f.Cluster, f.Release}]
		f.Chart = cmp.Or(f.Chart, release.Chart)
		if release.Storage == StorageSQL {
			f.Storage = StorageSQL
		}
		if baseline.Unmasked && !r.Unmasked {
			f.dropValues()
		}
		if checked.covers(&f) && !isInside {
			f.Baseline = ""
			r.Resolved = append(r.Resolved, f)
		} else {
			f.Baseline = Stale
			stale = append(stale, f)
		}

		if i := slices.IndexFunc(baseline.Checks, func(c Check) bool { return c.ID == f.Check }); i >= 0 {
			r.Checks = append(r.Checks, baseline.Checks[i])
		}
	}
	r.Findings = append(r.Findings, stale...)
}

// sameDrift reports whether a finding is as it was in the baseline, and no more severe.
func sameDrift(before, now *Finding) bool {
	// A masked value shows only its size, so another write is the only sign of a new value of the same size.
	if now.Redacted {
		a := orZero(before.ChangedBy)
		b := orZero(now.ChangedBy)
		if a.Manager != b.Manager || !a.Time.Equal(b.Time) {
			return false
		}
	}

	// A baseline that was masked anew may no longer know even the size.
	isUnknown := now.Redacted && bytes.Contains(slices.Concat(before.Expected, before.Actual), []byte("redacted: size unknown"))
	return now.Severity.Rank() <= before.Severity.Rank() && (isUnknown || valuesOf(before) == valuesOf(now))
}

// dropValues hides every value, since which of them are secret is no longer known.
func (f *Finding) dropValues() {
	for _, value := range []*json.RawMessage{&f.Expected, &f.Actual} {
		if *value != nil {
			*value = json.RawMessage(`"<redacted>"`)
			f.Redacted = true
		}
	}
	f.Diff = ""
	f.ChangedKeys = nil
	f.Digest = ""
	f.Truncated = false
}
