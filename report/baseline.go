package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// ApplyBaseline compares the report with an earlier one, and marks each finding as [New], [Changed] or [Unchanged].
//
// A finding that only the baseline has goes to Resolved and History if this report checked it. Otherwise it is carried
// forward as [Stale]. A finding that has only moved within a list keeps the ID that it had in the baseline.
//
// ApplyBaseline also fills Events and Unscanned, and adds a finding for each of Helm's records that was rewritten. A nil
// baseline stands for the first scan, in which everything is new. A second call replaces the marks of the first.
func (r *Report) ApplyBaseline(baseline *Report) {
	baseline = new(orZero(baseline)) // a copy, since it is split
	r.clearBaseline()
	r.inheritHistory(baseline)
	r.inheritClusterIDs(baseline)
	history := r.History
	r.History = nil

	ids, baselineIDs := r.split(), baseline.split()
	maps.Copy(ids, baselineIDs)

	// The releases come first, since a rewritten record is one of the current findings.
	c := newBaselineDiff(baseline, r)
	c.findRewrittenRecords()
	r.Events = c.events()
	r.Unscanned = c.unscanned()

	matches := matchFindings(baseline.Findings, r.Findings)
	c.markFindings(matches)
	goneAccepted := c.dateAccepted(matches)

	// The baseline's findings are added last, so that no step above takes one of them for a current finding.
	goesOn := c.continuedFindings(baselineIDs)
	c.carryFindings(matches, goesOn)
	c.carryAccepted(goneAccepted, goesOn)

	joiner := r.join(ids)
	r.History = slices.Concat(history, joiner.clone().join(r.History, nil))
	r.Resolved = joiner.join(r.Resolved, nil)

	r.Summary.Baseline = &BaselineCounts{}
	r.Settle()
}

// clearBaseline removes the findings that an earlier ApplyBaseline added. It keeps the history.
func (r *Report) clearBaseline() {
	isFromBaseline := func(f Finding) bool { return f.Baseline == Stale || f.IsRecordRewritten() }
	r.Findings = slices.DeleteFunc(r.Findings, isFromBaseline)
	r.Resolved = nil

	dropped := map[string]bool{}
	for _, f := range r.Ignored {
		if isFromBaseline(f) {
			dropped[f.ID] = true
			r.Summary.Ignored--
		}
	}
	r.Ignored = slices.DeleteFunc(r.Ignored, isFromBaseline)
	r.Rules.Accepted = slices.DeleteFunc(r.Rules.Accepted, func(id string) bool { return dropped[id] })
}

// baselineDiff is a report beside its baseline, while ApplyBaseline runs. Its methods change the report only.
type baselineDiff struct {
	report   *Report
	baseline *Report
	// coverage is that of the report.
	coverage         coverageIndex
	baselineCoverage coverageIndex
	// before holds each release as the baseline knew it: from its own scan, or carried forward from an earlier one.
	before map[ReleaseKey]*Release
}

func newBaselineDiff(baseline, r *Report) baselineDiff {
	before := map[ReleaseKey]*Release{}
	for _, release := range slices.Concat(baseline.Releases, baseline.Unscanned) {
		release.LastScanned = cmp.Or(release.LastScanned, baseline.StartedAt)
		before[release.Key()] = &release
	}
	coverage := newCoverageIndex(r)
	coverage.before = before
	return baselineDiff{
		report:           r,
		baseline:         baseline,
		coverage:         coverage,
		baselineCoverage: newCoverageIndex(baseline),
		before:           before,
	}
}

// unscanned returns the baseline's releases that this scan neither read nor found to be uninstalled.
func (c baselineDiff) unscanned() []Release {
	var releases []Release
	for key, before := range c.before {
		now := c.coverage.releases[key]
		wasReadAgain := now != nil && now.wasRead()
		if !before.wasRead() || wasReadAgain || c.coverage.isUninstalled(before) {
			continue
		}

		carried := *before
		carried.Coverage = nil
		releases = append(releases, carried)
	}
	return releases
}

// markFindings gives each current finding its ID, its relation to the baseline, and the time when it was first seen.
func (c baselineDiff) markFindings(matches *matching) {
	for i := range c.report.Findings {
		now := &c.report.Findings[i]
		before := matches.earlier[now]
		c.inheritLabels(now, before)
		if before == nil {
			now.ID = matches.freeID(now)
			now.Baseline = New
			now.FirstSeen = cmp.Or(now.FirstSeen, c.report.StartedAt)
			continue
		}

		now.ID = before.ID
		now.inheritRevocation(before)
		now.FirstSeen = cmp.Or(before.FirstSeen, c.baseline.StartedAt)
		switch {
		case c.wasLeftUntold(before):
			now.Baseline = before.Baseline
		case now.Severity.Rank() <= before.Severity.Rank() && sameValues(before, now):
			now.Baseline = Unchanged
		default:
			now.Baseline = Changed
		}
		now.inheritUser(before)
		c.narrowWindow(now, before)
	}
}

// wasLeftUntold reports whether a finding was new or changed in a baseline whose run a signal ended. Such a run is tried
// again, as when its node was drained, and the second try must not pass for having seen the drift before.
func (c baselineDiff) wasLeftUntold(before *Finding) bool {
	ofCluster := c.baselineCoverage.errors[ReleaseKey{Cluster: before.Cluster}]
	wasInterrupted := slices.ContainsFunc(ofCluster, func(e Error) bool { return e.Code == CodeInterrupted })
	return wasInterrupted && (before.Baseline == New || before.Baseline == Changed)
}

// inheritLabels gives a finding whose release is not listed the labels that the baseline knew. So what an uninstall left
// behind stays in its team's part of the report. before can be nil.
func (c baselineDiff) inheritLabels(now, before *Finding) {
	if now.Labels != nil || c.coverage.releases[now.ReleaseKey()] != nil {
		return
	}
	now.Labels = orZero(before).Labels
	if release := c.before[now.ReleaseKey()]; release != nil {
		now.Labels = orZero(release.Labels)
	}
}

// continuedFindings returns a function that reports whether a part of a baseline's finding has a sibling in this scan. An object
// that has let go of one release, and still acts on another, is not resolved.
func (c baselineDiff) continuedFindings(wholes wholeIDs) func(*Finding) bool {
	goesOn := map[string]bool{}
	for _, list := range [][]Finding{c.report.Findings, c.report.Ignored} {
		for i := range list {
			if whole := wholes[list[i].ID]; whole != "" {
				goesOn[whole] = true
			}
		}
	}
	return func(part *Finding) bool { return goesOn[wholes[part.ID]] }
}

// carryFindings adds the baseline's unmatched findings to the report: to Resolved and History if they were checked, and
// otherwise to Findings as stale.
func (c baselineDiff) carryFindings(matches *matching, goesOn func(*Finding) bool) {
	r := c.report
	accepted := r.acceptedIDs()

	var stale []Finding
	for _, gone := range matches.unmatched() {
		// Drift that a rule now accepts has not been fixed, and neither has drift that is now reported in parts.
		isFolded, isSplit := matches.overlap(gone)
		if isSplit || containsID(accepted, gone) {
			continue
		}

		f := c.carry(gone)
		wasChecked := !isFolded && c.coverage.coversFinding(&f)
		f = r.admit(f, c.baseline)
		if !wasChecked {
			// As stale it would count as known. Left out, it is new to the next scan that checks it.
			if gone.Baseline != New || !c.wasLeftUntold(gone) {
				f.Baseline = Stale
				stale = append(stale, f)
			}
			continue
		}

		if !goesOn(gone) {
			f = c.resolve(f)
			r.Resolved = append(r.Resolved, f)
			r.addToHistory(f)
		}
	}
	r.Findings = append(r.Findings, stale...)
}

// carry returns a copy of a baseline's finding that can stand in the report even if its release is not listed there. It
// also adds the finding's check to the report.
func (c baselineDiff) carry(gone *Finding) Finding {
	f := *gone
	f.FirstSeen = cmp.Or(f.FirstSeen, c.baseline.StartedAt)
	f.Window.NotAfter = cmp.Or(f.Window.NotAfter, c.baseline.ScanWindow(gone).NotAfter)
	if release := c.before[f.ReleaseKey()]; release != nil {
		f.Chart = cmp.Or(f.Chart, release.Chart)
		f.Labels = orZero(release.Labels)
		f.Storage = cmp.Or(f.Storage, release.optionalStorage())
	}

	c.report.inheritCheck(c.baseline, f.Check)
	return f
}

// resolve returns a finding marked as ended by this scan.
func (c baselineDiff) resolve(f Finding) Finding {
	f.Baseline = ""
	f.Window = Window{}
	f.ResolvedAt = c.report.StartedAt
	f.Resolution = c.resolutionOf(f.ReleaseKey())
	f.Outcome = c.outcomeOf(&f)
	return f
}

// resolutionOf returns what ended a finding of a release, going by what Helm did to the release meanwhile.
func (c baselineDiff) resolutionOf(key ReleaseKey) Resolution {
	before := c.before[key]
	now := c.coverage.releases[key]
	switch {
	case before == nil && now != nil:
		return ResolvedByDeploy
	case before == nil || (now != nil && !before.wasRead()):
		return ResolvedByRestore
	case now == nil || wasReinstalled(before, now):
		return ResolvedByUninstall
	case !isSameDeploy(before, now) || before.Status != now.Status:
		return ResolvedByDeploy
	default:
		return ResolvedByRestore
	}
}

// admit returns a finding of a baseline as it may stand in the report. That is without its field and its values if only the
// baseline is unmasked, which means that the caller has not given it to scanner.Mask.
func (r *Report) admit(f Finding, baseline *Report) Finding {
	if baseline.Unmasked && !r.Unmasked && (f.Field != "" || strings.Contains(f.Message, HelmSays)) {
		f.Message = "The baseline is unmasked, so what it says of this finding is left out."
		f.Field, f.Path, f.Diff, f.Digest = "", "", "", ""
		f.Expected, f.Actual, f.ChangedKeys, f.Effects = nil, nil, nil, nil
		f.Redacted, f.Truncated = true, false
	}
	return f
}
