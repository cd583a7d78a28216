package desired

import (
	"context"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
	"github.com/driftscan/driftscan/scanner/internal/release/render"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// Release is how one installed release differs from its entry. It is not safe for concurrent use.
type Release struct {
	Ref report.ReleaseRef
	// Comparer applies the rules, and makes the findings.
	Comparer *compare.Comparer

	// past tells which side moved.
	past *past

	// Entry is nil for a release that should not be installed. That is then the one difference, and nothing below is set.
	Entry *Entry

	// Drift holds the unmasked changes behind the findings about the release's objects.
	Drift []compare.Drift
	// Deployed holds the values that the release was given, and which Helm deployed it.
	Deployed Deployed
	// Chart loads and renders the entry's chart.
	Chart *Chart
	// ValuePaths maps the id of each finding about a value to that value's path. Findings sets it.
	ValuePaths map[string]field.Path

	// unchecked holds the reasons why the chart's name or version could not be compared at all, each worded to follow "since". The
	// values are compared all the same.
	unchecked []string

	// record and resolved are the two sides of the comparison.
	record   *record
	resolved Resolved
	// lost holds the keys of the write-only values that an upgrade has dropped, and missed the fields of those that the baseline knew.
	lost   []field.Path
	missed []string
	// valuesDiff and chartChanges are how they differ.
	valuesDiff   valuesDiff
	chartChanges []chartChange
	// manifest is set by manifestChanges.
	manifest *render.StoredComparison
	// desiredSide is set by renderDesired.
	desiredSide func() (render.Side, error)
	// unknownEffects holds, by a finding's id, why its difference could not be rendered.
	unknownEffects map[string]error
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
	earlier := &past{cluster: c, installed: installed, entry: entry}
	switch {
	case entry != nil && entry.Err != nil:
		return nil, source.Errorf(report.CodeNotChecked, "%v", entry.Err)
	case entry == nil || entry.Presence.IsAbsent():
		return &Release{Ref: ref, Comparer: comparer, past: earlier}, nil
	}

	revision := installed.Revision
	r := &Release{
		Ref:      ref,
		Comparer: comparer,
		past:     earlier,
		Drift:    drift,
		Entry:    entry,
		record:   newRecord(installed),
	}
	r.Chart = c.newChart(entry.Chart, installed.Release, r.record, comparer.Masker.LearnSecret)

	var err error
	if r.Deployed, err = entry.DeployedIn(ctx, c.Store, revision, installed.Older); err != nil {
		return nil, err
	}
	r.resolved, err = entry.Resolve(r.Deployed)
	if err != nil {
		return nil, source.Errorf(report.CodeNotChecked, "its desired values cannot be worked out: %v", err)
	}
	if entry.Deployer == report.Terraform {
		// No rollback is advised to a revision that cannot be read.
		if own, _ := entry.lastOwn(ctx, c.Store, revision.Record, installed.Older); own != nil {
			installed.Entry.DeployerRevision = own.Record.Revision
		}
	}
	if err := r.resolveWriteOnly(ctx, c, installed); err != nil {
		return nil, err
	}
	earlier.given = r.resolved.Values
	if entry.Reconciled != nil && len(entry.Reconciled.Kept) > 0 {
		own, _ := (&Entry{Layers: entry.Layers}).merge(r.Deployed) // the same layers were just merged
		earlier.given = own.Values
	}
	// A write-only value that the baseline missed is there again, which resolves its finding.
	missed := c.Baseline.writeOnlyFields(installed.Entry.Key())
	wasLost := func(key field.Path) bool { return slices.Contains(missed, valuesField(key).String()) }
	for reason, keys := range r.resolved.Unread {
		keys = slices.DeleteFunc(slices.Clone(keys), wasLost)
		skipKeys(installed.Release, comparer.Masker, r.Deployed.Values, keys, reason)
	}

	if entry.Applied == entry {
		skip(installed.Release, "Terraform's configuration", "a state holds only what was last applied, less what a refresh found gone")
	}

	charts := chartComparison{installed: installed.Release, chart: r.Chart, revision: revision, deployedValues: r.Deployed.Values}
	local := charts.run()
	r.chartChanges, r.unchecked = charts.changes, charts.unchecked
	if err := r.checkRefreshedVersion(ctx, c.Store, installed); err != nil {
		return nil, err
	}

	given := valuesComparison{
		installed: installed.Release, masker: comparer.Masker, store: c.Store, desired: r.resolved.Values, deployed: r.Deployed.Values,
	}
	r.valuesDiff, err = given.run(ctx, revision, local)
	if err != nil {
		return nil, err
	}
	r.dropNewDefaults()
	r.record.desiredValues, r.record.originalDefaults = r.resolved.Values, r.valuesDiff.defaults
	if len(r.valuesDiff.changes) > 0 {
		r.record.readBySecrets = mask.ReadBySecrets(revision)
	}

	r.Chart.isAnother = len(r.chartChanges)+len(r.unchecked) > 0
	if entry.Chart.NotFound != "" && len(r.unchecked) == 0 {
		r.unchecked = []string{entry.Chart.NotFound}
	}
	r.Chart.distrustsValues = slices.ContainsFunc(r.valuesDiff.changes, bringsTemplate)

	earlier.own = r.Deployed.Own
	earlier.chart, earlier.defaults, earlier.comparesCharts = r.Chart, r.valuesDiff.defaults, len(r.chartChanges) > 0

	installed.Entry.Coverage.Desired = true
	return r, nil
}

// Err returns an error if the release's values or its chart could not be compared at all. Its findings hold all the same.
func (r *Release) Err() error {
	var gaps []string
	if r.Entry != nil {
		for _, reason := range r.Entry.WhyUnreadable(r.Deployed) {
			gaps = append(gaps, "its values cannot be compared, since "+reason)
		}
	}
	for _, reason := range r.unchecked {
		gaps = append(gaps, "its chart cannot be compared, since "+reason)
	}

	if len(gaps) == 0 {
		return nil
	}
	return source.Errorf(report.CodeNotChecked, "%s", strings.Join(gaps, "; "))
}

// Defaults returns the chart's defaults under which the values were compared. It returns nil if the entry and the release
// give the same values, since the defaults were then not needed.
func (r *Release) Defaults() values.Table {
	return r.valuesDiff.defaults
}

// Stored returns the objects of the compared revision's manifest, and of its hooks.
func (r *Release) Stored() render.Rendering {
	return r.record.stored()
}

// WhyEffectIsUnknown returns why a finding's difference could not be rendered, or nil. Findings must have run.
func (r *Release) WhyEffectIsUnknown(id string) error {
	return r.unknownEffects[id]
}
