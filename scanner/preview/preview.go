package preview

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	helmvalues "helm.sh/helm/v3/pkg/cli/values"

	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/compare"
	"github.com/driftscan/driftscan/scanner/internal/helmfile"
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
	if err := o.checkHelm(); err != nil {
		return nil, err
	}
	stored, err := o.open(ctx)
	if err != nil {
		return nil, err
	}
	defer stored.close()

	u := &upgrade{Options: o, stored: stored, cluster: render.NewCluster(ctx, o.Config, o.Log)}
	return u.preview(ctx)
}

// upgrade is the preview of one release in the making.
type upgrade struct {
	Options
	stored  *records
	cluster render.Cluster
	// entry, unless it is nil, gives the values in place of the options.
	entry *helmfile.Release

	plan   *plan.Plan
	masker *mask.Masker
}

func (u *upgrade) preview(ctx context.Context) (*result.Preview, error) {
	next, err := render.Load(render.Source(u.Chart))
	if err != nil {
		return nil, oneMessage(fmt.Errorf("cannot load the chart: %w", err), nil)
	}
	if err := u.begin(ctx, blank(u.Release, next)); err != nil {
		return nil, err
	}
	given, err := u.givenValues()
	if err != nil {
		return nil, oneMessage(err, nil)
	}

	p := u.plan
	rendered, err := u.render(next, given)
	if err != nil {
		u.masker.Copies = p.Ledger.Copies()
		return nil, oneMessage(fmt.Errorf("cannot render chart %s: %w", next.Name(), err), u.masker)
	}
	if err := p.Run(ctx); err != nil {
		return nil, err
	}
	isAssumed := p.Current == nil && p.Out.Helm == 3 && u.Apply == "" && u.HelmVersion == 0
	if isAssumed && slices.ContainsFunc(p.Out.Objects, func(each result.Object) bool { return each.Adoption != nil }) {
		p.Warn("This is how Helm 3 adopts. For an install with Helm 4, which can meet conflicts, add --helm-version 4.")
	}

	u.masker.Copies = p.Copies
	presenter := values.Presenter{
		Before: values.Plain(rendered.before), After: values.Plain(rendered.after), Masker: u.masker, Ledger: p.Ledger, Context: *u.DiffContext,
	}
	if u.StripTrailingCR {
		objectdiff.StripCR(presenter.Before)
		objectdiff.StripCR(presenter.After)
	}
	p.Out.Values = changedValues(values.Differ{Computed: true}, presenter)
	return p.Out, u.warnOfIdleValues(ctx, rendered, presenter)
}

// begin makes the plan that fills in out, and gives it the deployed revision and the way in which Helm writes.
func (u *upgrade) begin(ctx context.Context, out *result.Preview) (err error) {
	u.plan = &plan.Plan{
		Client: u.stored.client, Store: u.stored.store, Log: u.Log, Context: u.Context, Storage: u.Storage, Ledger: &secrets.Ledger{},
		Settings: compare.Settings{Rules: (*policy.Set)(u.Rules), Secrets: mask.Mode(u.Secrets), DiffContext: *u.DiffContext},
		Filter: plan.Filter{
			Kinds: u.SuppressKinds, Lines: u.SuppressLines, StripCR: u.StripTrailingCR,
			NoHooks: u.NoHooks, IncludeTests: u.IncludeTests, Renames: u.FindRenames,
		},
		ForceConflicts: u.ForceConflicts, TakeOwnership: u.TakeOwnership,
		Out: out,
	}

	p := u.plan
	history := u.stored.history
	if len(history) > 0 {
		out.To.Revision = history.Newest().Revision + 1
	}
	if history.IsInstalled() {
		p.Current, p.CurrentObjects, err = u.stored.read(ctx, 0)
		if err != nil {
			return err
		}
		p.Continue(history.Newest())
	}

	u.masker = u.valuesMasker(out.To.Chart)
	if p.Current != nil {
		p.Ledger.AddRevision(p.Current, p.CurrentObjects, u.masker)
	}
	return u.chooseHelm(ctx)
}

func (u *upgrade) givenValues() (values.Table, error) {
	if u.entry != nil {
		return u.desiredValues()
	}
	return render.ReadValues(helmvalues.Options(u.Values), u.isHelm4())
}

func blank(release report.ReleaseRef, next *chart.Chart) *result.Preview {
	out := &result.Preview{
		SchemaVersion: result.SchemaVersion, Release: release,
		Values: []result.Change{}, Objects: []result.Object{}, Drift: []result.Drift{},
		Refusals: []result.Refusal{}, Warnings: []string{}, Errors: []report.Error{},
	}
	if next == nil {
		return out
	}
	out.To = result.Revision{Revision: 1, Chart: next.Name(), ChartVersion: next.Metadata.Version}
	if next.Metadata.Deprecated {
		out.Warnings = append(out.Warnings, "The chart is deprecated.")
	}
	return out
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
