package report

import (
	"cmp"
	"slices"
	"time"
)

// Resolution says what ended a finding.
type Resolution string

// The ways in which a finding can end.
const (
	// ResolvedByRestore says that the drift is gone, while the release has the same revision as before.
	ResolvedByRestore Resolution = "restored"
	// ResolvedByDeploy says that Helm has deployed the release meanwhile.
	ResolvedByDeploy Resolution = "deployed"
	// ResolvedByUninstall says that the release was uninstalled, whether or not it was installed again.
	ResolvedByUninstall Resolution = "uninstalled"
)

// Outcome says what became of the change behind a finding that has ended.
type Outcome string

// The outcomes. A finding has none where nothing tells, or where someone undid the change without a deploy.
const (
	// Adopted says that the change still stands, and is now what the release or the desired state declares.
	Adopted Outcome = "adopted"
	// Overwritten says that the change was gone after a deploy.
	Overwritten Outcome = "overwritten"
)

// outcomeOf returns what became of the change behind a finding that has its Resolution.
func (c baselineDiff) outcomeOf(f *Finding) Outcome {
	now := c.coverage.releases[f.ReleaseKey()]
	switch {
	case now == nil || f.Resolution == ResolvedByUninstall || f.Moved == SideDesired:
		return "" // a change in git that waited for its deploy was no drift of the release
	case f.Resolution == ResolvedByDeploy:
		return orZero(now.Coverage).Outcomes[f.ID]
	case f.IsAgainstDesired() && f.Field != FieldInstalled && c.before[f.ReleaseKey()] != nil:
		return Adopted // the release is as it was, so the desired state has come to it
	default:
		return ""
	}
}

// The bounds of a report's History.
const (
	// DefaultRetention is how long ended findings are kept by default. See [Report.Forget].
	DefaultRetention = 400 * 24 * time.Hour
	// MaxHistory is the largest number of findings that History holds.
	MaxHistory = 10_000
)

// addToHistory adds an ended finding to the history, without its bulky parts.
func (r *Report) addToHistory(f Finding) {
	f.Diff = ""
	f.ChangedKeys = nil
	f.Effects = nil
	r.History = append(r.History, f)
}

// inheritHistory adds a baseline's history to the report's.
func (r *Report) inheritHistory(baseline *Report) {
	for _, f := range baseline.History {
		r.History = append(r.History, r.admit(f, baseline))
		r.inheritCheck(baseline, f.Check)
	}
	r.HistorySince = cmp.Or(baseline.HistorySince, baseline.StartedAt, r.HistorySince, r.StartedAt)
}

// inheritCheck copies the description of a check from the baseline, unless the report has it already.
func (r *Report) inheritCheck(baseline *Report, id string) {
	hasID := func(c Check) bool { return c.ID == id }
	if slices.ContainsFunc(r.Checks, hasID) {
		return
	}
	if i := slices.IndexFunc(baseline.Checks, hasID); i >= 0 {
		r.Checks = append(r.Checks, baseline.Checks[i])
	}
}

// Forget drops from History the findings that ended longer than retention before the scan, and the Events of that time. It also
// drops from Unscanned the releases that no scan has read for that long, or for [DefaultRetention] if that is longer.
func (r *Report) Forget(retention time.Duration) {
	limit := r.StartedAt.Add(-retention)
	r.History = slices.DeleteFunc(r.History, func(f Finding) bool { return !f.ResolvedAt.After(limit) })
	r.forgetEvents(limit)

	// A release's record must outlast a short retention, or one failed scan would hide that it was rewritten.
	limit = r.StartedAt.Add(-max(retention, DefaultRetention))
	r.Unscanned = slices.DeleteFunc(r.Unscanned, func(release Release) bool { return release.LastScanned.Before(limit) })
	r.Settle()
}

// sortHistory orders the history, newest first, and removes repeats.
func (r *Report) sortHistory() {
	slices.SortStableFunc(r.History, func(a, b Finding) int {
		return cmp.Or(b.ResolvedAt.Compare(a.ResolvedAt), compareFindings(a, b), cmp.Compare(a.ID, b.ID))
	})
	r.History = slices.CompactFunc(r.History, func(a, b Finding) bool {
		return a.ID == b.ID && a.ResolvedAt.Equal(b.ResolvedAt)
	})
}

// trimHistory cuts a sorted history to MaxHistory. It drops the oldest info findings first, and then the oldest of all.
func (r *Report) trimHistory() {
	excess := len(r.History) - MaxHistory
	if excess <= 0 {
		return
	}

	var kept []Finding
	for _, f := range slices.Backward(r.History) {
		if excess > 0 && f.Severity == Info {
			excess--
			continue
		}
		kept = append(kept, f)
	}
	slices.Reverse(kept)

	if excess > 0 {
		r.HistorySince = kept[MaxHistory].ResolvedAt
		kept = kept[:MaxHistory]
	}
	r.History = kept
}

// Overdue returns the findings at or above the threshold that had been open for at least age when the scan started.
// Findings have an age only after [Report.ApplyBaseline].
func (r *Report) Overdue(threshold Severity, age time.Duration) (overdue []Finding) {
	for _, f := range r.Findings {
		isOld := !f.FirstSeen.IsZero() && r.StartedAt.Sub(f.FirstSeen) >= age
		if isOld && f.Severity.Rank() >= threshold.Rank() {
			overdue = append(overdue, f)
		}
	}
	return overdue
}
