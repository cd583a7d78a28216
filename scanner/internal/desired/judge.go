package desired

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
)

// timeToDeploy is how long a change to the desired state may wait for its deploy before it counts as drift.
const timeToDeploy = 24 * time.Hour

// addMotion tells a difference, which has the severity of its effects, which side moved and who moved it. live is the drift that it
// accounts for.
func (r *Release) addMotion(ctx context.Context, d *compare.Difference, live []compare.Drift) {
	cluster := r.past.cluster
	f := r.Comparer.Identify(*d)
	f.Expected = d.Show(r.Comparer.Secrets).Expected

	found := r.past.motionOf(ctx, d.Change)
	// Any edit of a subchart that git does not hold would be new to a baseline.
	if !manifestField.Contains(d.Change.Path) {
		found = cluster.Baseline.revise(found, f, r.past.installed.Entry)
	}
	if len(live) > 0 && (found.moved == "" || found.isGuess) {
		found = motion{moved: report.SideDesired}
	}

	r.past.isInDoubt = r.past.isInDoubt || found.moved == "" || found.isGuess
	d.Moved, d.Revision = found.moved, found.origin.revision
	// What a failed deploy wrote is no edit, and more than the record is behind.
	d.AlreadyLive = slices.ContainsFunc(live, func(drift compare.Drift) bool { return drift.Cause != report.CauseHelm })
	if d.Revision > 0 && found.origin.creator != "" {
		d.ChangedBy = &report.Author{Manager: found.origin.creator, Time: found.origin.at.UTC()}
	}
	for _, drift := range live {
		if drift.Severity.Rank() > d.Severity.Rank() {
			d.Severity = drift.Severity
		}
	}
	if d.Moved == report.SideDesired && !d.Reused && d.Severity != report.Critical && cluster.isRecent(found.since, f) {
		d.Severity = report.Info
	}

	describe := d.Describe
	sentence := describeMotion(*d, r.past.installed.Entry.MayConflict())
	if found.isGuess && d.Moved == report.SideRelease {
		sentence += " Only Helm's revisions show that, and to them a reverted commit looks the same."
	}
	d.Describe = func(at string) string { return describe(at) + " " + sentence }
}

// AwaitsOnlyDeploy reports whether the values or the chart differ, and all of that is a change of the desired state. It spares
// the renderings for their effects.
func (r *Release) AwaitsOnlyDeploy(ctx context.Context) bool {
	var differences []diff.Change
	for _, change := range r.valuesDiff.changes {
		change.Path = valuesField(change.Path)
		differences = append(differences, change)
	}
	for _, change := range r.chartChanges {
		differences = append(differences, change.Change)
	}

	mayBeHotfix := func(change diff.Change) bool { return r.past.motionOf(ctx, change).moved != report.SideDesired }
	if len(differences) == 0 || len(r.resolved.dropping) > 0 || slices.ContainsFunc(differences, mayBeHotfix) {
		return false
	}
	unexplained, _ := r.manifestChanges(ctx)
	return len(unexplained) == 0
}

// isRecent reports whether a change to the desired state may still wait for its deploy. committed is zero if git does not tell.
func (c *Cluster) isRecent(committed time.Time, f report.Finding) bool {
	// A commit from the future would wait for ever.
	const clockSkew = time.Hour
	start := committed
	if start.IsZero() || start.After(c.Now.Add(clockSkew)) {
		start = c.Baseline.firstSeen(f, c.Now)
	}
	return !start.IsZero() && c.Now.Sub(start) < timeToDeploy
}

// describeMotion returns the sentences that say which side moved.
func describeMotion(d compare.Difference, mayConflict bool) string {
	const isLive = "The cluster has the desired state already, and only Helm's record waits for a deploy."
	switch {
	case d.AlreadyLive && mayConflict:
		return isLive + " " + report.SharedFieldWarning
	case d.AlreadyLive:
		return isLive
	case d.Moved == report.SideDesired && d.Reused:
		return "The desired state has dropped it, but a deploy reuses the release's values."
	case d.Moved == report.SideDesired:
		return "The desired state has changed, and waits for a deploy."
	case d.Moved == report.SideRelease && d.Revision > 0:
		return fmt.Sprintf("That came with revision %d.", d.Revision)
	case d.Moved == report.SideRelease:
		return "That was done with Helm."
	default:
		return "It is not known which side moved."
	}
}
