package audit

import (
	"slices"
	"strings"
	"time"

	"github.com/driftscan/driftscan/report"
)

// window is the time in which a change must have been made. notBefore is zero if no lower bound is known.
type window struct {
	notBefore, notAfter time.Time
}

func (w window) contains(at time.Time) bool {
	return !at.Before(w.notBefore) && !at.After(w.notAfter)
}

// setWindow narrows down when the change was made, from the times of the scans, of managedFields and of the last deploy.
func (a *attribution) setWindow(r, baseline *report.Report, release report.Release) {
	w := &a.window
	w.notAfter = a.latestTime(r, baseline)
	if a.isUndoneByDeploy(release) && release.DeployedAt.Before(w.notAfter) {
		w.notBefore = release.DeployedAt
	}
	if baseline == nil {
		return
	}

	if a.wasAttributed {
		a.wasRedeployed = !w.notBefore.Before(baseline.StartedAt)
	}

	// Only the writes since the baseline matter if it named the user already, or if it shows that the change came later.
	cameAfterBaseline := isAbsentFromBaseline(a.finding, r, baseline) && baseline.StartedAt.Before(w.notAfter)
	if (a.wasAttributed || cameAfterBaseline) && baseline.StartedAt.After(w.notBefore) {
		w.notBefore = baseline.StartedAt
	}
}

// latestTime returns a time at which the change is known to have existed already.
func (a *attribution) latestTime(r, baseline *report.Report) time.Time {
	latest := endOfScan(r)
	if baseline != nil && a.finding.Baseline == report.Unchanged && !a.wasAttributed {
		latest = endOfScan(baseline)
	}

	// The times of managedFields are cut to whole seconds, while those of the log are not.
	written := lastWrite(a.finding)
	if a.manager != "" && !written.IsZero() && written.Before(latest) {
		latest = written.Add(time.Second)
	}
	return latest
}

// endOfScan returns a time by which a scan had ended. It adds a second, since a report's start is cut to whole seconds.
func endOfScan(r *report.Report) time.Time {
	duration := time.Duration(r.DurationSeconds * float64(time.Second))
	return r.StartedAt.Add(duration + time.Second)
}

// isUndoneByDeploy reports whether a deploy of the release would put the finding's declared value back.
//
// Without server-side apply, Helm patches a custom resource with only the difference between two manifests, and so
// leaves an edit as it is. Any group with a dot is taken for a custom one here, which can only widen the window.
// https://github.com/helm/helm/blob/v3.22.1/pkg/kube/client.go#L678-L704
func (a *attribution) isUndoneByDeploy(release report.Release) bool {
	isDeclaredField := a.finding.Type == report.TypeChanged || a.finding.Type == report.TypeRemoved
	isInManifest := a.object.Origin == ""
	isMergedWithLive := release.ServerSide || !strings.Contains(a.object.Group(), ".")
	return isDeclaredField && isInManifest && isMergedWithLive
}

// isAbsentFromBaseline reports whether the baseline shows that the change had not yet been made at its scan.
func isAbsentFromBaseline(f *report.Finding, r, baseline *report.Report) bool {
	// Such a finding can be new because git has moved, while Helm's record is as it was all along.
	if f.IsAgainstDesired() {
		return false
	}

	// A new finding with an earlier FirstSeen is old drift that a rule no longer accepts.
	isFirstSeenNow := f.Baseline == report.New && f.FirstSeen.Equal(r.StartedAt)
	if f.Baseline != report.Changed && !isFirstSeenNow {
		return false
	}

	return slices.ContainsFunc(baseline.Releases, func(before report.Release) bool {
		return before.Cluster == f.Cluster && before.Ref() == f.Release && before.State != report.Incomplete
	})
}
