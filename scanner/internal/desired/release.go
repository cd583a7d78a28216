package desired

import (
	"context"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/compare"
	"github.com/driftscan/driftscan/scanner/internal/declared"
	"github.com/driftscan/driftscan/scanner/internal/effect"
	"github.com/driftscan/driftscan/scanner/internal/helmfile"
	"github.com/driftscan/driftscan/scanner/internal/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/source"
	"github.com/driftscan/driftscan/scanner/internal/values"
)

// Release is the comparison of one installed release with its entry. It carries the results of [Cluster.Compare] to
// [Release.Finish], and from there to package adopt. It is not safe for concurrent use.
type Release struct {
	// Installed is the release as the rest of the scan knows it. It applies the rules, and makes the findings.
	Installed *compare.Release
	// Entry is nil for a release that should not be installed. Deployed and Chart are then not set either.
	Entry *helmfile.Release
	// Deployed holds the values that the release was given, and which Helm deployed it.
	Deployed helmfile.Deployed
	// Chart loads and renders the entry's chart.
	Chart *Chart

	// ValuePaths maps the id of each finding about a value to that value's path. Finish sets it.
	ValuePaths map[string]field.Path
	// Drift holds the unmasked changes behind the findings about the release's objects. Finish sets it.
	Drift []compare.Drift

	cluster *Cluster
	// record and resolved are the two sides of the comparison.
	record   record
	resolved helmfile.Resolved
	// valuesDiff and chartChanges are how they differ.
	valuesDiff   valuesDiff
	chartChanges []chartChange
}

// Compare finds how a release differs from its entry. revision is the compared one, and objects are those that it declares.
// Older revisions are read from store only if the chart's defaults are in doubt.
func (c *Cluster) Compare(
	ctx context.Context, installed *compare.Release, revision *helmstore.Revision, objects []declared.Object,
	store *helmstore.Store,
) (*Release, error) {
	r := &Release{
		Installed: installed,
		cluster:   c,
		record:    record{revision: revision.WithOnlySecrets(), objects: objects},
	}
	entry := c.Entries[installed.Entry.Ref()]
	if entry == nil || entry.Presence == helmfile.Uninstalled {
		return r, nil
	}

	r.Entry = entry
	r.Deployed = helmfile.Deployed{Values: revision.Exact(), ByHelm4: revision.IsHelm4()}
	r.Chart = c.newChart(entry.Chart, installed, r.Deployed.ByHelm4, installed.Masker.LearnSecret)

	var err error
	r.resolved, err = entry.Resolve(r.Deployed)
	if err != nil {
		return nil, source.Errorf(report.CodeNotChecked, "its desired values cannot be worked out: %v", err)
	}
	r.learnEntry()
	for reason, keys := range r.resolved.Unread {
		skipKeys(installed, r.Deployed.Values, keys, reason)
	}

	charts := chartComparison{installed: installed, chart: r.Chart, revision: revision, deployedValues: r.Deployed.Values}
	local := charts.run()
	r.chartChanges = charts.changes
	if len(r.chartChanges) > 0 {
		// Only the effects of a changed chart need these, so they do not stay in memory for other releases.
		r.record.hooks = effect.HookObjects(revision.Hooks, installed.Owner())
		r.Chart.deployedManifest = revision.Manifest
	}

	given := valuesComparison{installed: installed, store: store, desired: r.resolved.Values, deployed: r.Deployed.Values}
	r.valuesDiff, err = given.run(ctx, revision, local)
	if err != nil {
		return nil, err
	}

	if len(r.valuesDiff.changes) > 0 {
		r.record.readBySecrets = values.ReadBySecrets(revision)
	}

	installed.Entry.Coverage.Desired = true
	return r, nil
}

// Finish returns the release's findings against the desired state. It also returns, by the id of a drift's finding, the
// line in git behind that drift, where there is a better one than the entry's own.
func (r *Release) Finish(ctx context.Context, drift []compare.Drift) (compare.Result, map[string]*report.Source) {
	ref := r.Installed.Entry.Ref()
	if r.Entry == nil {
		result, _ := r.Installed.Differs(r.cluster.undeclared(ref))
		return result, nil
	}

	r.Drift = drift
	if r.cluster.KeepsReleases {
		r.cluster.compared.Store(ref, r)
		r.learnDrifted()
	}

	var result compare.Result
	if len(r.valuesDiff.changes) > 0 || len(r.chartChanges) > 0 {
		result = r.findings(ctx)
	}

	// Controllers cause info findings all over a fleet that is in sync, which is not worth a rendering of every release.
	hasDrift := slices.ContainsFunc(drift, func(d compare.Drift) bool { return d.Severity != report.Info })
	if !hasDrift || r.cluster.KeepsReleases {
		return result, nil
	}
	return result, r.driftLines(ctx)
}

// Defaults returns the chart's defaults under which the values were compared. It returns nil if the entry and the release
// give the same values, since the defaults were then not needed.
func (r *Release) Defaults() values.Table {
	return r.valuesDiff.defaults
}

// Stored returns the objects of the compared revision's manifest. If the chart differs, it returns the hooks too.
func (r *Release) Stored() effect.Rendering {
	isOutsideManifest := func(o declared.Object) bool { return o.Origin != "" }
	inManifest := slices.DeleteFunc(slices.Clone(r.record.objects), isOutsideManifest)
	return effect.NewRendering(slices.Concat(inManifest, r.record.hooks))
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
