package preview

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	helmvalues "helm.sh/helm/v3/pkg/cli/values"

	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/compare"
	"github.com/driftscan/driftscan/scanner/internal/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/mask"
	"github.com/driftscan/driftscan/scanner/internal/render"
	"github.com/driftscan/driftscan/scanner/internal/secrets"
	"github.com/driftscan/driftscan/scanner/internal/values"
	"github.com/driftscan/driftscan/scanner/preview/internal/objectdiff"
	"github.com/driftscan/driftscan/scanner/preview/internal/plan"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// Upgrade returns what `helm upgrade --install` would do. An object that cannot be read is an error in the result.
func Upgrade(ctx context.Context, o Options) (*result.Preview, error) {
	stored, err := o.open(ctx)
	if err != nil {
		return nil, err
	}
	defer stored.close()
	next, err := render.Load(render.Source(o.Chart))
	if err != nil {
		return nil, oneMessage(fmt.Errorf("cannot load the chart: %w", err), nil)
	}
	p := &plan.Plan{
		Client: stored.client, Store: stored.store, Log: o.Log, Context: o.Context, Storage: o.Storage, Ledger: &secrets.Ledger{},
		Settings: compare.Settings{Rules: (*policy.Set)(o.Rules), Secrets: mask.Mode(o.Secrets), DiffContext: *o.DiffContext},
		Filter: plan.Filter{
			Kinds: o.SuppressKinds, Lines: o.SuppressLines, StripCR: o.StripTrailingCR,
			NoHooks: o.NoHooks, IncludeTests: o.IncludeTests, Renames: o.FindRenames,
		},
		Out: blank(o.Release, next),
	}
	masker := o.valuesMasker(next.Name())
	history := stored.history
	if len(history) > 0 {
		p.Out.To.Revision = history.Newest().Revision + 1
	}
	if history.IsInstalled() {
		p.Current, p.CurrentObjects, err = stored.read(ctx, 0)
		if err != nil {
			return nil, err
		}
		p.Continue(history.Newest())
		p.Ledger.AddRevision(p.Current, p.CurrentObjects, masker)
	}
	p.Out.Apply = cmp.Or(o.Apply, p.Out.Apply)
	given, err := render.ReadValues(helmvalues.Options(o.Values), p.Current.IsHelm4() || o.Apply == result.ServerSide)
	if err != nil {
		return nil, oneMessage(err, nil)
	}

	before, after, err := o.render(ctx, p, next, given, masker)
	if err != nil {
		masker.Copies = p.Ledger.Copies()
		return nil, oneMessage(fmt.Errorf("cannot render chart %s: %w", next.Name(), err), masker)
	}
	if err := p.Run(ctx); err != nil {
		return nil, err
	}
	if p.Current == nil && o.Apply == "" && slices.ContainsFunc(p.Out.Objects, func(each result.Object) bool { return each.Adoption != nil }) {
		p.Out.Warnings = append(p.Out.Warnings, "This is how Helm 3 adopts. For an install with Helm 4, which can meet conflicts, add --server-side=true.")
	}
	masker.Copies = p.Copies
	presenter := values.Presenter{Before: values.Plain(before), After: values.Plain(after), Masker: masker, Ledger: p.Ledger, Context: *o.DiffContext}
	if o.StripTrailingCR {
		objectdiff.StripCR(presenter.Before)
		objectdiff.StripCR(presenter.After)
	}
	p.Out.Values = changedValues(values.Differ{Computed: true}, presenter)
	return p.Out, nil
}

func blank(release report.ReleaseRef, next *chart.Chart) *result.Preview {
	out := &result.Preview{
		SchemaVersion: result.SchemaVersion, Release: release, Apply: result.ClientSide,
		To:      result.Revision{Revision: 1, Chart: next.Name(), ChartVersion: next.Metadata.Version},
		Objects: []result.Object{}, Drift: []result.Drift{}, Refusals: []result.Refusal{}, Warnings: []string{}, Errors: []report.Error{},
	}
	if next.Metadata.Deprecated {
		out.Warnings = append(out.Warnings, "The chart is deprecated.")
	}
	return out
}

// render gives the plan its new objects, and returns the values that the templates saw last time and see now. An install
// starts from the chart's defaults.
func (o *Options) render(ctx context.Context, p *plan.Plan, next *chart.Chart, given map[string]any, masker *mask.Masker) (before, after map[string]any, err error) {
	if p.Current != nil {
		if before, err = render.Computed(render.StoredChart(p.Current), p.Current.Exact()); err != nil {
			return nil, nil, err
		}
		given = o.Reuse.merge(given, p.Current)
		if o.Reuse == ReuseValues {
			next.Values, _ = render.Computed(render.StoredChart(p.Current), p.Current.Given()) // as above; Helm's SDK changes what it is given
		}
	}
	p.Ledger.AddValues(given, masker)
	if err := chartutil.ProcessDependenciesWithMerge(next, given); err != nil {
		return nil, nil, err
	}
	addDefaults(p.Ledger, next, masker)
	if p.Current == nil {
		if before, err = render.Computed(next, nil); err == nil {
			p.Definitions, err = render.Definitions(next)
		}
	}
	if err == nil {
		after, err = render.Computed(next, given)
	}
	if err != nil {
		return nil, nil, err
	}
	// An install renders as revision 1, even after an uninstall that kept the history.
	release := chartutil.ReleaseOptions{Name: o.Release.Name, Namespace: p.Namespace(), Revision: 1, IsInstall: true}
	if p.Current != nil {
		release.Revision, release.IsInstall, release.IsUpgrade = p.Out.To.Revision, false, true
	}
	p.Objects, p.Hooks, err = render.Job{
		Chart: next, Given: given, Release: release, Definitions: p.Definitions,
		SkipSchemaValidation: o.SkipSchemaValidation, PostRenderer: o.PostRenderer, PostRendererArgs: o.PostRendererArgs,
	}.Run(render.NewCluster(ctx, o.Config, o.Log).ForRelease(p.Ledger.AddSecret))
	return before, after, err
}

func (r Reuse) merge(given map[string]any, current *helmstore.Revision) map[string]any {
	switch {
	case r == ReuseValues || r == ResetThenReuseValues:
		return chartutil.CoalesceTables(given, current.Given())
	case r == ReuseIfNoneGiven && len(given) == 0:
		return current.Given()
	default:
		return given
	}
}

// addDefaults notes the default values of a chart and its subcharts.
func addDefaults(ledger *secrets.Ledger, c *chart.Chart, masker *mask.Masker) {
	ledger.AddDefaults(c.Values, masker)
	for _, subchart := range c.Dependencies() {
		addDefaults(ledger, subchart, masker)
	}
}

// oneMessage puts an error of Helm's on one line, without the secrets that are known. It does not go by names: in
// "password: is required", what follows the name is the cause.
func oneMessage(err error, masker *mask.Masker) error {
	text := err.Error()
	if masker != nil && masker.Mode.Hides() {
		text = masker.Copies.Hide(text)
	}
	return errors.New(mask.Error(strings.Join(strings.Fields(text), " ")))
}
