package desired

import (
	"context"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/release/render"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// Release is how one installed release differs from its entry. It is not safe for concurrent use.
type Release struct {
	Ref report.ReleaseRef
	// Comparer applies the rules, and makes the findings.
	Comparer *compare.Comparer

	// Entry is nil for a release that should not be installed. That is then the one difference, and nothing below is set.
	Entry      *Entry
	undeclared compare.Difference

	// Drift holds the unmasked changes behind the findings about the release's objects.
	Drift []compare.Drift
	// Deployed holds the values that the release was given, and which Helm deployed it.
	Deployed Deployed
	// Chart loads and renders the entry's chart.
	Chart *Chart
	// ValuePaths maps the id of each finding about a value to that value's path. Findings sets it.
	ValuePaths map[string]field.Path

	// record and resolved are the two sides of the comparison.
	record   record
	resolved Resolved
	// valuesDiff and chartChanges are how they differ.
	valuesDiff   valuesDiff
	chartChanges []chartChange
}

// FindingsAndLines is Findings, with the line behind each drifted field where there is a better one than the entry's own.
func (r *Release) FindingsAndLines(ctx context.Context) compare.Result {
	result := r.Findings(ctx)

	// Controllers cause info findings all over a fleet that is in sync, which is not worth a rendering of every release.
	if slices.ContainsFunc(r.Drift, func(d compare.Drift) bool { return d.Severity != report.Info }) {
		result.Sources = r.driftLines(ctx)
	}
	return result
}

// Compare finds how a release differs from its entry, and records in its coverage what could not be compared. It renders
// nothing, and reads older revisions only if the chart's defaults are in doubt.
func (c *Cluster) Compare(
	ctx context.Context, installed *declared.Contents, comparer *compare.Comparer, drift []compare.Drift,
) (*Release, error) {
	ref := installed.Entry.Ref()
	entry := c.Entries[ref]
	if entry == nil || entry.Presence.IsAbsent() {
		return &Release{Ref: ref, Comparer: comparer, undeclared: c.undeclared(ref)}, nil
	}

	revision := installed.Revision
	r := &Release{
		Ref:      ref,
		Comparer: comparer,
		Drift:    drift,
		Entry:    entry,
		Deployed: deployedIn(revision),
		Chart:    c.newChart(entry.Chart, installed.Release, revision.IsHelm4(), comparer.Masker.LearnSecret),
		record:   record{revision: revision.WithOnlySecrets(), objects: installed.Objects},
	}

	var err error
	r.resolved, err = entry.Resolve(r.Deployed)
	if err != nil {
		return nil, source.Errorf(report.CodeNotChecked, "its desired values cannot be worked out: %v", err)
	}
	for reason, keys := range r.resolved.Unread {
		skipKeys(installed.Release, comparer.Masker, r.Deployed.Values, keys, reason)
	}

	charts := chartComparison{installed: installed.Release, chart: r.Chart, revision: revision, deployedValues: r.Deployed.Values}
	local := charts.run()
	r.chartChanges = charts.changes
	if len(r.chartChanges) > 0 {
		// Only the effects of a changed chart need these.
		r.record.hooks = render.HookObjects(revision.Hooks, installed.Owner())
		r.Chart.deployedManifest = revision.Manifest
	}

	given := valuesComparison{
		installed: installed.Release, masker: comparer.Masker, store: c.Store, desired: r.resolved.Values, deployed: r.Deployed.Values,
	}
	r.valuesDiff, err = given.run(ctx, revision, local)
	if err != nil {
		return nil, err
	}
	if len(r.valuesDiff.changes) > 0 {
		r.record.readBySecrets = mask.ReadBySecrets(revision)
	}

	installed.Entry.Coverage.Desired = true
	return r, nil
}

// Defaults returns the chart's defaults under which the values were compared. It returns nil if the entry and the release
// give the same values, since the defaults were then not needed.
func (r *Release) Defaults() values.Table {
	return r.valuesDiff.defaults
}

// Stored returns the objects of the compared revision's manifest. If the chart differs, it returns the hooks too.
func (r *Release) Stored() render.Rendering {
	isOutsideManifest := func(o declared.Object) bool { return o.Origin != "" }
	inManifest := slices.DeleteFunc(slices.Clone(r.record.objects), isOutsideManifest)
	return render.NewRendering(slices.Concat(inManifest, r.record.hooks))
}

// record is what is kept of Helm's record once Compare has returned.
type record struct {
	// revision has only its values, the chart's defaults, and the hooks that are Secrets.
	revision *helmstore.Revision
	// readBySecrets holds the keys that the templates of Secrets read. It is set only if the values differ.
	readBySecrets []field.Path
	// objects are those that the revision declares. Of its hooks, they include only those that are meant to stay.
	objects []declared.Object
	// hooks holds the objects of all hooks but tests. It is set only if the chart differs.
	hooks []declared.Object
}
