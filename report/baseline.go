package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// ApplyBaseline marks each finding as new, changed or unchanged since an earlier report. The earlier findings that are
// gone go to Resolved and History if this report checked them, and are otherwise carried forward as stale. A nil baseline
// stands for the first night: everything is new. It also fills Events, and finds the records that were rewritten.
//
// A finding that has only moved within a list keeps the ID that it had in the baseline.
func (r *Report) ApplyBaseline(baseline *Report) {
	baseline = cmp.Or(baseline, &Report{})

	// The releases come first, since a rewritten record is one of tonight's findings.
	r.dropDerived()
	r.inheritHistory(baseline)

	releases := compareReleasesWith(baseline, r)
	releases.findRewritten()
	r.Events = releases.events()
	r.Unscanned = releases.unscanned()

	pairs := pairFindings(baseline.Findings, r.Findings)
	for i := range r.Findings {
		now := &r.Findings[i]
		before := pairs.earlier[now]
		if before == nil {
			now.ID = pairs.freeID(now)
			now.Baseline = New
			now.FirstSeen = cmp.Or(now.FirstSeen, r.StartedAt)
			continue
		}

		now.ID = before.ID
		now.FirstSeen = cmp.Or(before.FirstSeen, baseline.StartedAt)
		now.Baseline = Changed
		if sameDrift(before, now) {
			now.Baseline = Unchanged
		}
		now.inheritUser(before)
	}

	// What is carried over comes last, so that none of it is taken for tonight's.
	goneAccepted := r.ageAccepted(baseline, pairs.gone())
	releases.carryOver(pairs)
	releases.carryAccepted(goneAccepted)
	r.Summary.Baseline = &BaselineCounts{}
	r.Settle()
}

// carryOver adds the baseline's findings that have no counterpart: to Resolved and History, or to Findings as stale.
func (c releaseChanges) carryOver(pairs *pairing) {
	r := c.report
	accepted := r.acceptedIDs()
	var stale []Finding
	for _, gone := range pairs.gone() {
		isInside, isAround := pairs.overlap(gone)
		// What a rule now accepts is not put right, and neither is what is now reported in parts.
		if isAmong(accepted, gone) || isAround {
			continue
		}

		f := c.carry(gone)
		if c.checked.covers(&f) && !isInside {
			f = c.ended(f)
			r.Resolved = append(r.Resolved, f)
			r.remember(f)
		} else {
			f.Baseline = Stale
			stale = append(stale, f)
		}
	}
	r.Findings = append(r.Findings, stale...)
}

// carry returns a baseline's finding with all that it needs to stand in tonight's report, and adds its check to that.
func (c releaseChanges) carry(gone *Finding) Finding {
	f := *gone
	f.FirstSeen = cmp.Or(f.FirstSeen, c.baseline.StartedAt)
	if release := c.before[releaseKey{f.Cluster, f.Release}]; release != nil {
		f.Chart = cmp.Or(f.Chart, release.Chart)
		f.Labels = orZero(release.Labels)
		f.Storage = cmp.Or(f.Storage, probeFor(release).Storage)
	}
	if c.baseline.Unmasked && !c.report.Unmasked {
		f.dropValues()
	}
	c.report.inheritCheck(c.baseline, f.Check)
	return f
}

func (c releaseChanges) ended(f Finding) Finding {
	f.Baseline = ""
	f.ResolvedAt = c.report.StartedAt
	f.Resolution = c.resolutionOf(&f)
	return f
}

// sameDrift reports whether a finding is as it was in the baseline, and no more severe.
func sameDrift(before, now *Finding) bool {
	return now.Severity.Rank() <= before.Severity.Rank() && sameValues(before, now)
}

func sameValues(before, now *Finding) bool {
	// A masked value shows only its size, so another write is the only sign of a new value of the same size.
	managerBefore, writtenBefore := before.lastWrite()
	manager, written := now.lastWrite()
	if now.Redacted && (manager != managerBefore || !written.Equal(writtenBefore)) {
		return false
	}

	// A baseline that was masked anew may no longer know even the size.
	isUnknown := now.Redacted && bytes.Contains(slices.Concat(before.Expected, before.Actual), []byte("redacted: size unknown"))
	return isUnknown || valuesOf(before) == valuesOf(now)
}

// dropValues hides every value, since which of them are secret is no longer known.
func (f *Finding) dropValues() {
	for _, value := range []*json.RawMessage{&f.Expected, &f.Actual} {
		if *value != nil {
			*value = json.RawMessage(`"<redacted>"`)
			f.Redacted = true
		}
	}
	f.Message, _, _ = strings.Cut(f.Message, HelmSays)
	f.Diff = ""
	f.ChangedKeys = nil
	f.Digest = ""
	f.Truncated = false
}
