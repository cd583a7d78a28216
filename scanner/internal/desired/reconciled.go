package desired

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/release/render"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// This file serves the entries that a controller holds in the cluster. They have no commits and no chart at hand. What takes the
// place of both is the last revision that the controller made.

// Reconciled is what such a controller has done with a release.
type Reconciled struct {
	// IsOwn says that it made the compared revision.
	IsOwn bool
	// LastAt is when it last made one otherwise, and is zero if it never has. Last is that revision, unless it is pruned.
	LastAt time.Time
	Last   *helmstore.Revision
	// Kept holds what it has kept of the values that the entry once gave, if its deploys reuse values. They lie under the entry's layers.
	Kept values.Table
	// ChangedAt returns the latest time at which the entry can have changed at a finding's field, or zero.
	ChangedAt func(field.Path) time.Time
}

// unfetched is errNotDownloaded for a chart that only its deployer can fetch, which it names.
type unfetched string

func (u unfetched) Error() string     { return "only " + string(u) + " has the chart" }
func (unfetched) Is(other error) bool { return other == errNotDownloaded }

// ChartsOnlyOf returns the charts of a deployer that does not share them.
func ChartsOnlyOf(deployer string) *Charts { return &Charts{refusal: unfetched(deployer)} }

// Matches reports whether a revision has the entry's chart and its very values. It renders nothing.
func (e *Entry) Matches(revision *helmstore.Revision) bool {
	deployed, chart := deployedIn(revision), revision.Chart.Metadata
	resolved, err := e.Resolve(deployed)
	hasValues := len(resolved.Values)+len(deployed.Values) == 0 || reflect.DeepEqual(values.Plain(resolved.Values), deployed.Values)
	return err == nil && hasValues && e.Chart.Name == chart.Name && allowsVersion(e.Chart.Version, chart.Version)
}

// Allows reports whether a version is the chart's, or lies in its range.
func (c ChartSource) Allows(version string) bool { return allowsVersion(c.Version, version) }

// SkipKept records as not compared the keys that the entry has only from [Reconciled.Kept]. A hotfix becomes one of those once the
// revisions that show it are pruned.
func (r *Release) SkipKept(reason string) {
	var kept []field.Path
	for _, change := range (values.Differ{}).Compare(values.Plain(r.past.given), values.Plain(r.resolved.Values)) {
		kept = append(kept, values.Key(change.Path))
	}
	if len(kept) > 0 {
		skipKeys(r.Chart.installed, r.Comparer.Masker, r.resolved.Values, kept, reason)
	}
}

// changesSinceReconciled is manifestChanges by the manifest of the controller's last revision, less the known effects of the values.
// Another version of the chart can account for any change.
func (r *Release) changesSinceReconciled(ctx context.Context) ([]render.ObjectChange, render.Rendering) {
	known, chart := r.Entry.Reconciled, r.record.chart.Metadata
	last := known.Last
	if last == nil && !known.IsOwn && !known.LastAt.IsZero() {
		skip(r.Chart.installed, "a manifest that Helm made", "the last revision that was reconciled is pruned", manifestField.String())
	}
	if last == nil || last.Chart.Metadata.Name != chart.Name || last.Chart.Metadata.Version != chart.Version {
		return nil, nil
	}

	objects, err := declared.Manifest(last, new(object.ManifestParser))
	if err != nil {
		skip(r.Chart.installed, "the manifest", err.Error(), manifestField.String())
		return nil, nil
	}
	before := (&record{objects: objects, hooks: last.Hooks, owner: declared.OwnerOf(last)}).stored()
	changes := slices.DeleteFunc(render.AllChanges(before, r.Stored()), dropsDeployersLabel)
	return r.withoutValueEffects(ctx, changes, last.Exact(), before), before
}

// withoutValueEffects returns those changes since an earlier manifest that its values and the release's do not explain. They explain
// one if the chart renders both manifests as they are in that place, or if the field is random. Where their effect is not
// known they may explain any, so that part is not compared.
func (r *Release) withoutValueEffects(
	ctx context.Context, changes []render.ObjectChange, earlier values.Table, manifest render.Rendering,
) []render.ObjectChange {
	current := r.Deployed.Values
	if len(r.resolved.Unread) > 0 {
		// A value that could not be compared has no finding of its own.
		current = values.Take(earlier, current, values.KeysOf(r.valuesDiff.changes)...)
	}
	keys := values.KeysOf(CompareComputed(Computed(r.record.defaults(), earlier), Computed(r.record.defaults(), current)))
	if len(changes) == 0 || len(keys) == 0 {
		return changes
	}

	unrenderedBefore, beforeErr := r.unrendered(ctx, earlier, manifest)
	unrenderedAfter, afterErr := r.unrendered(ctx, current, r.Stored())
	if err := cmp.Or(beforeErr, afterErr); err != nil {
		skip(r.Chart.installed, "the manifest", "its values differ too, and "+err.Error(), manifestField.String())
		return nil
	}

	recorded, _ := r.Chart.recorded() // it has just been rendered
	reachesSubchart := func(key field.Path) bool { return errors.Is(recorded.vouchFor(key, effects{}).err, errSubchart) }
	isOfSubchart := func(change render.ObjectChange) bool { return subchartOf(change.Object().Template) != "" }
	if slices.ContainsFunc(changes, isOfSubchart) && slices.ContainsFunc(keys, reachesSubchart) {
		skip(r.Chart.installed, "the manifest of subcharts", errSubchart.Error(), manifestField.String())
		changes = slices.DeleteFunc(changes, isOfSubchart)
	}

	unrendered := slices.Concat(unrenderedBefore, unrenderedAfter)
	return slices.DeleteFunc(changes, func(change render.ObjectChange) bool {
		return !slices.ContainsFunc(unrendered, func(other render.ObjectChange) bool {
			return other.Key == change.Key && other.Path.Overlaps(change.Path)
		})
	})
}

// unrendered returns how a manifest differs from what the chart renders with some values.
func (r *Release) unrendered(ctx context.Context, given values.Table, manifest render.Rendering) ([]render.ObjectChange, error) {
	rendered, err := r.Chart.Render(ctx, given)
	if err != nil {
		return nil, err
	}
	changes, err := render.ChangesBetween(rendered, render.Side{Rendering: manifest})
	return slices.DeleteFunc(changes, isDeployersLabel), err
}

// dropsDeployersLabel is the reverse of isDeployersLabel.
func dropsDeployersLabel(change render.ObjectChange) bool {
	isRemoved := change.Type == report.TypeRemoved
	change.Type, change.Actual = report.TypeAdded, change.Expected
	return isRemoved && isDeployersLabel(change)
}

var labelsAndAnnotations = field.MustParse("metadata.{labels,annotations}")

// isStamp reports whether a change from a rendering to the stored manifest is only what the deployer stamps on each object. That
// hides no effect of a value.
func (c ChartSource) isStamp(change render.ObjectChange) bool {
	return isDeployersLabel(change) || (c.PostRenderedBy != "" && change.Type == report.TypeAdded && labelsAndAnnotations.Cover(change.Path))
}

// Overridden makes a difference that of a key of the entry's values that a person wrote. What it replaced is not known, so its effects
// are those against the chart's default.
func (r *Release) Overridden(ctx context.Context, d *compare.Difference, key field.Path) {
	presenter := r.RankEdit(ctx, d, nil, []field.Path{key})
	d.Change.Type, d.Change.Actual = report.TypeAdded, values.Plain(d.Change.Actual)
	d.Show = r.valueDifference(diff.Change{Type: report.TypeAdded, Path: key, Actual: d.Change.Actual}, presenter).Show
}

// Values returns those that the entry gives.
func (r *Release) Values() values.Table { return r.resolved.Values }

// RankEdit gives a difference the effects that some keys of the entry's values have against earlier values, which can be nil. It only
// ever raises the severity above medium. It returns a presenter for those keys.
func (r *Release) RankEdit(ctx context.Context, d *compare.Difference, earlier values.Table, keys []field.Path) mask.Presenter {
	with, without := r.resolved.Values, values.Take(r.resolved.Values, earlier, keys...)
	byKey, rendering := r.Chart.valueEffects(ctx, without, with, keys)

	presenter := r.Presenter(rendering)
	presenter.Defaults = r.record.defaults()
	presenter.Before, presenter.After = Computed(presenter.Defaults, without), Computed(presenter.Defaults, with)

	var known, unknown effects
	for _, key := range keys {
		found := byKey[key.String()]
		known, unknown.err = union(known, effects{changes: found.changes}), cmp.Or(unknown.err, found.err)
	}
	if len(known.changes) > 0 {
		r.addEffects(d, known)
	}
	if unknown.err != nil && d.Severity.Rank() < report.High.Rank() {
		r.addEffects(d, unknown)
	}
	if d.Severity.Rank() <= report.Medium.Rank() {
		d.Severity = ""
	}
	return presenter
}

// Since returns when a state began that gives a finding: at the earlier of a time, which can be zero, and the finding's first sighting.
func (c *Cluster) Since(at time.Time, f report.Finding) time.Time {
	if seen := c.Baseline.firstSeen(f, c.Now); at.IsZero() || (!seen.IsZero() && seen.Before(at)) {
		return seen
	}
	return at
}

// AwaitsInstall reports whether a missing release, which its controller has known since some time and never installed, may still wait.
func (c *Cluster) AwaitsInstall(since time.Time, f report.Finding) bool {
	return c.Baseline.whyMissing(f) != report.SideRelease && c.MayWait(since, f)
}

// MayWait reports whether a state that gives a finding began so lately that a deploy may yet end it.
func (c *Cluster) MayWait(since time.Time, f report.Finding) bool {
	return c.isRecent(c.Since(since, f), f)
}
