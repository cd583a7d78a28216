package desired

import (
	"context"
	"slices"
	"sync"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/compare"
	"github.com/driftscan/driftscan/scanner/internal/declared"
	"github.com/driftscan/driftscan/scanner/internal/diff"
	"github.com/driftscan/driftscan/scanner/internal/effect"
	"github.com/driftscan/driftscan/scanner/internal/helmfile"
	"github.com/driftscan/driftscan/scanner/internal/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/mask"
	"github.com/driftscan/driftscan/scanner/internal/render"
	"github.com/driftscan/driftscan/scanner/internal/secrets"
	"github.com/driftscan/driftscan/scanner/internal/source"
	"github.com/driftscan/driftscan/scanner/internal/values"
)

// Release is the comparison of one installed release with its entry. It is not safe for concurrent use.
//
// It has two steps. Compare finds the differences while the record is at hand, and renders nothing. Finish makes findings
// of them once the release's objects have been compared, when its live Secrets are known too.
type Release struct {
	*compare.Release
	// Desired is nil for a release that should not be installed.
	Desired  *helmfile.Release
	Deployed helmfile.Deployed
	// Defaults are those under which the values were compared, if they had to be.
	Defaults values.Table
	// Renderer returns the means to render the entry's chart, or why there are none, in words that follow "since".
	Renderer func() (*effect.Renderer, error)

	// These are set by Finish: the path in the values of each finding about one, by its id, and what lies behind the
	// findings about objects.
	ValuePaths map[string]field.Path
	Drift      []compare.Drift

	cluster  *Cluster
	revision *helmstore.Revision
	// hooks and manifest are set only if the chart differs. objects has no more hooks than are meant to stay.
	objects, hooks []declared.Object
	manifest       string
	resolved       helmfile.Resolved
	// wanted and given are the entry's values and the release's, with the defaults, if the two differ.
	wanted, given values.Table
	valueChanges  []diff.Change
	chartChanges  []chartChange
	// ledger gathers the secrets of both sides, and copies finds those of the live objects.
	ledger secrets.Ledger
	copies *mask.Copies
}

// Compare finds how a release differs from its entry. base is its compared revision, and objects are those that it
// declares. store is asked for older revisions if the defaults are in doubt.
func (c *Cluster) Compare(ctx context.Context, release *compare.Release, base *helmstore.Revision, objects []declared.Object, store *helmstore.Store) (*Release, error) {
	r := &Release{Release: release, cluster: c, revision: base.WithOnlySecrets(), objects: objects}
	entry := c.Entries[release.Entry.Ref()]
	if entry == nil || entry.Presence == helmfile.Uninstalled {
		return r, nil
	}
	r.Desired = entry
	r.Deployed = helmfile.Deployed{Values: base.Exact(), ByHelm4: base.IsHelm4()}
	r.Renderer = sync.OnceValues(r.newRenderer)

	var err error
	if r.resolved, err = entry.Resolve(r.Deployed); err != nil {
		return nil, source.Errorf(report.CodeNotChecked, "its desired values cannot be worked out: %v", err)
	}
	r.skipUnread()

	local := r.compareChart(base)
	if len(r.chartChanges) > 0 {
		r.hooks = effect.HookObjects(base.Hooks, release.Owner())
		r.manifest = base.Manifest
	}
	if err := r.compareValues(ctx, base, local, store); err != nil {
		return nil, err
	}
	r.Entry.Coverage.Desired = true
	return r, nil
}

// loadChart returns the entry's chart.
func (r *Release) loadChart() (*chart.Chart, error) {
	return r.cluster.Charts.load(r.Desired.Chart, r.Entry.ChartVersion)
}

func (r *Release) newRenderer() (*effect.Renderer, error) {
	loaded, err := r.loadChart()
	if err != nil {
		return nil, err
	}
	if err := render.CheckDependencies(loaded); err != nil {
		return nil, describe("the chart lacks a subchart", err)
	}

	var mutex sync.Mutex
	cluster := r.cluster.Templates.ForRelease(func(encoded []byte) {
		mutex.Lock()
		defer mutex.Unlock()
		r.ledger.AddSecret(encoded)
	})
	renderer := &effect.Renderer{Chart: loaded, Cluster: cluster, Release: r.Owner(), Revision: r.Entry.ComparedRevision}
	if !r.Deployed.ByHelm4 {
		return renderer, nil
	}
	renderer.Chart = render.Clone(loaded)
	renderer.Helm4 = &render.Helm4{Deployed: r.manifest}
	return renderer, describe("the chart's values cannot be read", render.AsHelm4(renderer.Chart))
}

// skip records that a part of the entry was not compared, nor any finding on some fields sought.
func (r *Release) skip(what, reason string, fields ...string) {
	r.Skip(report.Skipped{Origin: report.OriginDesired, What: what, Reason: reason, Fields: fields})
}

// Finish returns the findings against the desired state, and by id the line of each drift that has a better one than
// the release's entry. copies finds the release's secrets.
func (r *Release) Finish(ctx context.Context, drift []compare.Drift, copies *mask.Copies) (result compare.Result, sources map[string]*report.Source) {
	if r.Desired == nil {
		result, _ = r.Differs(r.cluster.undeclared(r.Entry.Ref()), nil)
		return result, nil
	}
	r.Drift = drift
	r.copies = copies
	if r.cluster.KeepsReleases {
		r.cluster.compared.Store(r.Entry.Ref(), r)
	}

	if len(r.valueChanges)+len(r.chartChanges) > 0 {
		result = r.findings(ctx)
	}
	// What controllers write to a fleet that is in sync is not worth a rendering of each release.
	hasDrift := slices.ContainsFunc(drift, func(d compare.Drift) bool { return d.Severity != report.Info })
	if hasDrift && !r.cluster.KeepsReleases {
		sources = r.sources(ctx)
	}
	return result, sources
}

// AddSecrets notes the secrets of the entry, and what the release has in place of those that could not be read.
func (r *Release) AddSecrets(ledger *secrets.Ledger) {
	ledger.AddValues(r.resolved.Values, r.bareMasker())
	ledger.AddKnown(r.resolved.Secrets)
}

// bareMasker returns a masker for the release's values that knows no secret by its content.
func (r *Release) bareMasker() *mask.Masker {
	return &mask.Masker{Rules: r.Rules, Object: &policy.Object{Cluster: r.Entry.Cluster, Release: r.Entry.Ref(), Chart: r.Entry.Chart}}
}

// Presenter returns the means to show changes to the release's values. It follows Finish, and knows the secrets of the
// given renderings too.
func (r *Release) Presenter(renderings ...effect.Rendering) values.Presenter {
	masker := r.bareMasker()
	r.ledger.AddRevision(r.revision, r.objects, masker)
	r.AddSecrets(&r.ledger)
	for _, rendering := range renderings {
		for _, o := range rendering {
			r.ledger.AddObjects(o.Object)
		}
	}

	shown := *masker
	shown.Mode = r.Secrets
	shown.Copies = r.ledger.Copies().With(r.copies)
	return values.Presenter{Before: r.wanted, After: r.given, Masker: &shown, Ledger: &r.ledger, Defaults: r.Defaults, Context: r.DiffContext}
}
