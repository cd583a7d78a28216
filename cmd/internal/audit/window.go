package audit

import (
	"cmp"
	"strings"
	"time"

	"github.com/driftscan/driftscan/report"
)

// window is the time in which a change must have been made. Any of its times is zero if it is not known.
type window struct {
	notBefore, notAfter time.Time
	// needsLogUntil is how far a log must reach. It is a little before notAfter, which allows for times that are cut to
	// whole seconds, and for the length of the scan.
	needsLogUntil time.Time
	// seenAt is when an earlier scan had seen the change. A later write matters only if the change was undone meanwhile.
	seenAt time.Time
}

func (w window) contains(at time.Time) bool { return w.isNear(at, 0) }

// isNear reports whether a time that can be off by some slack can lie in the window.
func (w window) isNear(at time.Time, slack time.Duration) bool {
	return !at.Add(slack).Before(w.notBefore) && (w.notAfter.IsZero() || !at.Add(-slack).After(w.notAfter))
}

// setWindow narrows down when the change was made: by the finding's own window, the scan, managedFields and the last deploy.
// wasDeployed says that Helm has deployed the release since the baseline.
func (a *attribution) setWindow(scan report.Window, release report.Release, wasDeployed bool) {
	w := window{notAfter: scan.NotAfter, needsLogUntil: scan.NotBefore, seenAt: a.finding.Window.NotAfter}
	if written := a.finding.LastWrite(); a.manager != "" && !written.IsZero() {
		w.needsLogUntil = written
		w.notAfter = written.Add(time.Second)
	}

	// A bound after the window's end is wrong: the finding is new for another reason than an edit, or outlived the deploy.
	narrow := func(bound time.Time) {
		if w.contains(bound) {
			w.notBefore = bound
		}
	}
	narrow(a.finding.Window.NotBefore)
	if a.isUndoneByDeploy(release) {
		deployed := deployBegan(release)
		narrow(deployed)
		a.wasRedeployed = w.contains(deployed) && (wasDeployed || (!w.seenAt.IsZero() && deployed.After(w.seenAt)))
	}
	a.window = w
}

// deployBegan returns a time before Helm wrote any object of the compared revision. That is the creation of its record, by
// the server's clock, unless Helm's own time is earlier, as it is after a restore from a backup.
func deployBegan(release report.Release) time.Time {
	created := cmp.Or(release.Record, &report.Record{}).CreatedAt
	if created.IsZero() || (!release.DeployedAt.IsZero() && release.DeployedAt.Before(created)) {
		return release.DeployedAt
	}
	return created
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
