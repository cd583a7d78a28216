package desired

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
)

// missing returns the finding for a release that has an entry and no record.
func (c *Cluster) missing(ctx context.Context, settings compare.Settings, key report.ReleaseKey, entry *Entry) compare.Result {
	ref := key.Release
	release := policy.Object{Cluster: key.Cluster, Release: ref, Chart: entry.Chart.Name}
	comparer := settings.WithoutRecord(release, settings.NewMasker(release), compare.Lookups{})

	message := fmt.Sprintf("Release %s should be installed, and is not.", ref)
	if entry.Deployer == report.Terraform {
		message += " If it is another cluster's, choose this one's resources with --target."
	}
	difference := presenceDifference(report.FieldInstalled, message)

	f := comparer.Identify(difference)
	difference.Moved = c.Baseline.whyMissing(f)
	if history, _ := c.Store.History(ctx, ref); len(history) > 0 {
		difference.Moved = report.SideRelease // it was uninstalled with its history kept
	}
	if difference.Moved == report.SideDesired && c.isRecent(time.Time{}, f) {
		difference.Severity = report.Info
	}

	// No release in the report has the entry's labels, so the finding carries them.
	result, _ := comparer.Differs(difference)
	for _, findings := range [][]report.Finding{result.Findings, result.Ignored} {
		for i := range findings {
			findings[i].Chart = entry.Chart.Name
			findings[i].Labels = entry.Labels
		}
	}
	return result
}

// undeclared returns the finding for an installed release that has no entry, or whose entry says that it should be absent. One
// without an entry is only info unless the desired state should know of it, and is no finding if another tool declares it.
func (r *Release) undeclared(ctx context.Context) compare.Result {
	isListed := r.past.entry != nil
	deployer := r.past.installed.Entry.Deployer
	if !isListed && deployer != report.Helm {
		return compare.Result{}
	}

	message := fmt.Sprintf("The desired state does not list release %s, which is installed.", r.Ref)
	if isListed {
		message = fmt.Sprintf("Release %s should not be installed, and is.", r.Ref)
	}
	difference := presenceDifference(report.FieldDeclared, message)
	if isListed || r.past.cluster.shouldList(ctx, r.Ref, r.past.installed.Revision.BeganAt()) {
		r.addMotion(ctx, &difference, nil)
	} else {
		difference.Severity = report.Info
	}

	result, _ := r.Comparer.Differs(difference)
	return result
}

// shouldList reports whether an entry has the namespace of a release that was last deployed at some time, or seems to have left it
// behind. When an entry's namespace changes, its release is missing until the deploy installs a second one, and the first keeps running.
// Another environment's release has the entry's name too, but it is still being deployed, or the namespace is chosen by the deploy.
func (c *Cluster) shouldList(ctx context.Context, release report.ReleaseRef, deployedAt time.Time) bool {
	for ref, entry := range c.Entries {
		if ref.Namespace == release.Namespace {
			return true
		}
		if ref.Name != release.Name || entry.Presence.IsAbsent() {
			continue
		}
		if c.Store.Lacks(ctx, ref) || (!entry.NamespaceVaries && !c.wasInstalledBy(ctx, ref, deployedAt)) {
			return true
		}
	}
	return false
}

// wasInstalledBy reports whether a release is known to have existed at some time. Its record tells, even if the first one is pruned.
func (c *Cluster) wasInstalledBy(ctx context.Context, ref report.ReleaseRef, at time.Time) bool {
	history, _ := c.Store.History(ctx, ref) // that release gets the errors
	if len(history) == 0 {
		return false
	}
	oldest, err := c.Store.Load(ctx, history[0])
	return err == nil && cmp.Or(oldest.InstalledAt(), history[0].CreatedAt).Before(at)
}

// presenceDifference returns a difference whose field, "installed" or "declared", should be true and is false.
func presenceDifference(fieldName, message string) compare.Difference {
	return compare.Difference{
		Change: presenceChange(fieldName),
		Show: func(mask.Mode) mask.Shown {
			return mask.Shown{Expected: object.JSON(true), Actual: object.JSON(false)}
		},
		Describe: func(string) string { return message },
	}
}

func presenceChange(fieldName string) diff.Change {
	return diff.Change{Path: field.Keys(fieldName), Expected: true, Actual: false}
}
