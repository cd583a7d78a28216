package report

import (
	"cmp"
	"time"
)

// Window is a span of time by the API server's clock. An end that is not known is zero.
type Window struct {
	NotBefore time.Time `json:"notBefore,omitzero"`
	NotAfter  time.Time `json:"notAfter,omitzero"`
}

// ScanWindow returns when the scan of a finding's release ran. It is zero if the scan did not learn the server's time.
func (r *Report) ScanWindow(f *Finding) Window {
	scan := r.ScanOf(f.ReleaseKey())
	if !scan.ServerClock {
		return Window{}
	}

	// One second more, since the start is cut to whole seconds.
	duration := time.Duration((r.DurationSeconds + 1) * float64(time.Second))
	return Window{NotBefore: scan.ScannedAt, NotAfter: scan.ScannedAt.Add(duration)}
}

// narrowWindow narrows down when a current finding was made, by what the baseline saw. before is the same finding in the
// baseline, or nil.
func (c baselineDiff) narrowWindow(now, before *Finding) {
	scan := c.baseline.ScanWindow(now)
	var known Window
	if before != nil {
		known.NotBefore = before.Window.NotBefore
	}

	switch {
	case before != nil && sameValues(before, now):
		known.NotAfter = cmp.Or(before.Window.NotAfter, scan.NotAfter)
	case before != nil && (before.Baseline == Stale || valuesKey(before) == valuesKey(now)):
		// The baseline did not see the value, or saw a masked one that may be the same.
	case now.IsAgainstDesired():
		// It can be git that has moved, while Helm's record is as it was all along.
	case c.baselineCoverage.coversFinding(now) && scan.NotBefore.After(known.NotBefore):
		known.NotBefore = scan.NotBefore
	}

	// The scan's own bound is the object's creation. If that came later, the baseline saw another object.
	if now.Window.NotBefore.After(known.NotBefore) {
		known.NotBefore = now.Window.NotBefore
	}
	if known.NotAfter.Before(known.NotBefore) {
		known.NotAfter = time.Time{}
	}
	now.Window = known
}
