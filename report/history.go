package report

import (
	"cmp"
	"slices"
	"time"
)

// Resolution says what ended a finding.
type Resolution string

// A finding was restored if its release has the same revision as before.
const (
	ResolvedByRestore   Resolution = "restored"
	ResolvedByDeploy    Resolution = "deployed"
	ResolvedByUninstall Resolution = "uninstalled"
)

// A history keeps findings for DefaultRetention unless it is told otherwise, and never more than MaxHistory.
const (
	DefaultRetention = 400 * 24 * time.Hour
	MaxHistory       = 10_000
)

// remember adds an ended finding to the history, without its bulky parts.
func (r *Report) remember(f Finding) {
	f.Diff = ""
	f.ChangedKeys = nil
	f.Effects = nil
	r.History = append(r.History, f)
}

// inheritHistory takes over a baseline's history.
func (r *Report) inheritHistory(baseline *Report) {
	for _, f := range baseline.History {
		if baseline.Unmasked && !r.Unmasked {
			f.dropValues()
		}
		r.History = append(r.History, f)
		r.inheritCheck(baseline, f.Check)
	}
	r.HistorySince = cmp.Or(baseline.HistorySince, baseline.StartedAt, r.HistorySince, r.StartedAt)
}

func (r *Report) inheritCheck(baseline *Report, id string) {
	isIt := func(c Check) bool { return c.ID == id }
	if i := slices.IndexFunc(baseline.Checks, isIt); i >= 0 && !slices.ContainsFunc(r.Checks, isIt) {
		r.Checks = append(r.Checks, baseline.Checks[i])
	}
}

// Forget drops the findings that ended more than some time before the scan, and the releases that no scan has read for
// that long, or for DefaultRetention if that is longer.
func (r *Report) Forget(retention time.Duration) {
	limit := r.StartedAt.Add(-retention)
	r.History = slices.DeleteFunc(r.History, func(f Finding) bool { return !f.ResolvedAt.After(limit) })
	if !r.HistorySince.IsZero() && r.HistorySince.Before(limit) {
		r.HistorySince = limit.Truncate(time.Second)
	}

	// A release's record must outlast a short retention, or one failed night would hide that it was rewritten.
	limit = r.StartedAt.Add(-max(retention, DefaultRetention))
	r.Unscanned = slices.DeleteFunc(r.Unscanned, func(release Release) bool { return release.LastScanned.Before(limit) })
	r.Settle()
}

// settleHistory orders the history, newest first, and removes repeats and what exceeds MaxHistory: info first, and then
// the oldest.
func (r *Report) settleHistory() {
	slices.SortStableFunc(r.History, func(a, b Finding) int {
		return cmp.Or(b.ResolvedAt.Compare(a.ResolvedAt), compareFindings(a, b), cmp.Compare(a.ID, b.ID))
	})
	r.History = slices.CompactFunc(r.History, func(a, b Finding) bool { return a.ID == b.ID && a.ResolvedAt.Equal(b.ResolvedAt) })

	excess := len(r.History) - MaxHistory
	if excess <= 0 {
		return
	}
	slices.Reverse(r.History)
	r.History = slices.DeleteFunc(r.History, func(f Finding) bool {
		isDropped := excess > 0 && f.Severity == Info
		if isDropped {
			excess--
		}
		return isDropped
	})
	slices.Reverse(r.History)
	if excess > 0 {
		r.HistorySince = r.History[MaxHistory].ResolvedAt
		r.History = r.History[:MaxHistory]
	}
}

// Overdue returns the findings at or above a severity that were first seen at least some time before the scan.
func (r *Report) Overdue(threshold Severity, age time.Duration) (overdue []Finding) {
	for _, f := range r.Findings {
		if f.Severity.Rank() >= threshold.Rank() && !f.FirstSeen.IsZero() && r.StartedAt.Sub(f.FirstSeen) >= age {
			overdue = append(overdue, f)
		}
	}
	return overdue
}
