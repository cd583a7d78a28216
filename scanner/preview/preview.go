// Package preview says what the next `helm upgrade --install` would do to a release and to its drift, and compares a
// release's values.
//
// [Upgrade] previews one release, [UpgradeAll] the releases of a desired state, and [CompareValues] compares two sets of
// values. Their results are defined in the sub-package result.
//
// The package only reads from the cluster, and sends no dry run. So a preview without a refusal does not promise that
// the upgrade succeeds: admission policies, quotas, the user's own rights and what hooks do are not predicted.
//
// Charts are found and rendered by Helm's SDK. That reads the user's Helm configuration and the HELM_* variables, can
// download into Helm's cache, and writes its warnings, which can quote values, to the standard logger.
package preview

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	helmvalues "helm.sh/helm/v3/pkg/cli/values"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
	"github.com/driftscan/driftscan/scanner/internal/release/render"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
	"github.com/driftscan/driftscan/scanner/preview/internal/plan"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// Upgrade returns what `helm upgrade --install` would do. It fails if the release cannot be read, or the chart cannot be
// loaded or rendered. A live object that cannot be read is only an entry in the result's Errors.
func Upgrade(ctx context.Context, o Options) (*result.Preview, error) {
	if err := o.checkHelm(); err != nil {
		return nil, err
	}

	var out *result.Preview
	err := o.withRelease(ctx, true, func(ctx context.Context, c *cluster, stored *records) (err error) {
		u := &upgrade{Options: o, cluster: c, workshop: newWorkshop(o.Progress, 1), records: stored}
		out, err = u.preview(ctx)
		return err
	})
	return out, err
}

// upgrade holds the state of the preview of one release.
type upgrade struct {
	Options
	records  *records
	cluster  *cluster
	workshop *workshop
	// entry is the release's entry in a desired state, which gives the values. It is nil if the options give them.
	entry *desired.Entry
	// secretKeys holds the keys that the entry marks as secret.
	secretKeys []field.Path
	// hasUnreadValues says that some of the entry's values could not be read, and so may have changed.
	hasUnreadValues bool

	// The rest is set by start and startMasking.

	out            *result.Preview
	recorder       plan.Recorder
	op             plan.Operation
	currentObjects []declared.Object
	masker         *mask.Masker

	// These are set by preview.

	// next is the new chart, which other previews may share.
	next *chart.Chart
	// leave gives back what the preview has taken of the workshop's room.
	leave func()
	// rendersAsStored says that the new chart gives the objects and hooks of the current revision.
	rendersAsStored bool
}

// preview loads and renders the chart, plans the objects, and compares the values.
func (u *upgrade) preview(ctx context.Context) (*result.Preview, error) {
	if err := u.start(ctx, newPreview(u.Release)); err != nil {
		return nil, err
	}
	next, err := u.workshop.load(u.Chart, u.isHelm4())
	if err != nil {
		return nil, errors.New("cannot load the chart: " + mask.Error(err.Error(), u.Chart.Reference))
	}
	u.next = next
	u.leave = u.workshop.enter(next, u.op.Current)
	if ctx.Err() != nil {
		return nil, plan.ErrInterrupted
	}
	u.describeChart(next)
	u.startMasking(ctx)

	given, err := u.givenValues(ctx)
	if err != nil {
		return nil, u.maskError(err)
	}
	rendered, err := u.render(next, given)
	if err != nil {
		return nil, fmt.Errorf("cannot render chart %s: %w", next.Name(), u.maskError(err))
	}

	u.checkRecordSize(rendered)
	u.rendersAsStored = u.isStored(rendered.output)

	if err := u.planObjects(ctx, rendered.output); err != nil {
		return nil, err
	}
	u.warnIfHelm3IsAssumed()
	u.warnOfUnstoredDefaults(rendered.job.Chart)

	presenter := u.valuesPresenter(rendered)
	u.out.Values = changedValues(values.Differ{Computed: true}, presenter)
	return u.out, u.warnOfUnusedValues(ctx, rendered, presenter)
}

// start makes out the preview that is being filled in. It reads the revision that Helm starts from, if there is one, and
// decides which operation Helm performs, and how.
func (u *upgrade) start(ctx context.Context, out *result.Preview) error {
	u.out = out
	u.recorder = plan.Recorder{Preview: out}
	u.op = plan.Operation{
		KubeContext:     u.Context,
		Release:         u.Release,
		Uninstall:       out.Uninstall,
		Force:           u.Force,
		ForceConflicts:  u.ForceConflicts,
		TakeOwnership:   u.TakeOwnership,
		CreateNamespace: u.CreateNamespace,
	}
	if u.entry != nil && u.entry.Deployer == report.Terraform {
		out.Deployer = report.Terraform
	}

	history := u.records.history
	if len(history) > 0 {
		out.To.Revision = history.Newest().Revision + 1
	}
	if history.IsInstalled() {
		u.records.readAhead(ctx, history.Newest().Revision)
		u.records.SearchAhead(ctx, u.Release.Namespace)
		if err := u.readCurrent(ctx); err != nil {
			return err
		}
	}

	u.chooseHelm(ctx)
	return ctx.Err()
}

// startMasking makes the masker, whose rules can go by the chart's name, and gives it the current revision's secrets.
func (u *upgrade) startMasking(ctx context.Context) {
	u.op.Chart = u.out.To.Chart
	u.masker = u.newMasker(ctx, u.records, u.op.Chart)
	if !u.op.IsInstall() {
		u.records.teach(ctx, u.masker, u.op.Current, u.currentObjects)
	}
}

// readCurrent reads the revision that Helm starts from. If that is not the newest one, it says why.
func (u *upgrade) readCurrent(ctx context.Context) error {
	current, objects, err := u.records.read(ctx, deployedRevision)
	if err != nil {
		return err
	}
	u.op.Current = current
	u.currentObjects = objects
	u.records.FetchAhead(ctx, objects)
	u.out.From = new(describeRevision(current))

	installed := declared.New(report.Cluster{}, u.records.history)
	u.records.helmReleases().Describe(installed)
	if installed.Entry.Deployer == report.Flux {
		u.out.Deployer = report.Flux
	}

	newest := u.records.history.Newest()
	switch {
	case u.op.Uninstall:
		u.out.To = *u.out.From
	case newest.Status.IsPending():
		u.recorder.RefuseOperation(result.ReasonPending,
			"Revision %d is %s.%s", newest.Revision, newest.Status, u.recorder.Advise("Wait for that to end, or roll back if it is stuck."))
	case newest.Revision != current.Record.Revision:
		u.recorder.Warn("Revision %d is %s, so Helm upgrades from revision %d.",
			newest.Revision, newest.Status, current.Record.Revision)
	}
	return nil
}

// givenValues returns the values that the user gives to Helm.
func (u *upgrade) givenValues(ctx context.Context) (values.Table, error) {
	if u.entry != nil {
		return u.desiredValues(ctx)
	}
	return render.ReadValues(helmvalues.Options(u.Values), u.isHelm4())
}

// planObjects adds to the preview what becomes of the objects and of their drift. After it, the masker knows the live
// Secrets too.
func (u *upgrade) planObjects(ctx context.Context, rendered plan.Rendered) error {
	in := plan.Input{
		Operation:      u.op,
		CurrentObjects: u.currentObjects,
		Rendered:       rendered,
		Cluster:        u.records.Cluster,
		Settings: compare.Settings{
			Rules:       u.Rules,
			Secrets:     u.Secrets,
			DiffContext: *u.DiffContext,
		},
		Masker: u.masker,
		Filter: plan.Filter{
			Kinds:        u.SuppressKinds,
			Lines:        u.SuppressLines,
			StripCR:      u.StripTrailingCR,
			NoHooks:      u.NoHooks,
			IncludeTests: u.IncludeTests,
			Renames:      u.FindRenames,
		},
	}
	return plan.Run(ctx, in, u.out)
}

// warnIfHelm3IsAssumed warns if an install adopts objects, and nothing says which Helm will perform it. The two versions
// adopt differently.
func (u *upgrade) warnIfHelm3IsAssumed() {
	isChosenByUser := u.Apply != "" || u.HelmVersion != 0
	if isChosenByUser || !u.op.IsInstall() || u.isHelm4() || u.out.HasController() {
		return
	}

	if slices.ContainsFunc(u.out.Objects, func(object result.Object) bool { return object.Adoption != nil }) {
		u.recorder.Warn("This is how Helm 3 adopts. For an install with Helm 4, which can meet conflicts, " +
			"add --helm-version 4.")
	}
}

// warnOfUnstoredDefaults warns if a subchart's object changes, and the cause may be a default that cannot be listed. Helm stores
// the subcharts' defaults only for a chart that names a dependency.
func (u *upgrade) warnOfUnstoredDefaults(prepared *chart.Chart) {
	isOfSubchart := func(o result.Object) bool { return strings.HasPrefix(o.Resource.Template, prepared.Name()+"/charts/") }
	if !u.op.IsInstall() && len(prepared.Metadata.Dependencies) == 0 && slices.ContainsFunc(u.out.Objects, isOfSubchart) {
		u.recorder.Warn("The values do not list the subcharts' defaults: Helm stores none, since Chart.yaml names no dependency.")
	}
}

// valuesPresenter returns the presenter of the values that the templates see before and after the upgrade.
func (u *upgrade) valuesPresenter(rendered *rendering) mask.Presenter {
	presenter := mask.Presenter{
		Before:        values.Plain(rendered.before),
		After:         values.Plain(rendered.after),
		View:          u.masker.Values(),
		ReadBySecrets: mask.ReadBySecretsOf(rendered.chart),
		Secret:        u.secretKeys,
		Context:       *u.DiffContext,
	}
	if u.StripTrailingCR {
		plan.StripCR(presenter.Before)
		plan.StripCR(presenter.After)
	}
	return presenter
}

// newPreview returns an empty preview. Its lists are not nil, so that its JSON has no null.
func newPreview(release report.ReleaseRef) *result.Preview {
	return &result.Preview{
		SchemaVersion: result.SchemaVersion,
		Release:       release,
		Values:        []result.Change{},
		Objects:       []result.Object{},
		Drift:         []result.Drift{},
		Refusals:      []result.Refusal{},
		Warnings:      []string{},
		Errors:        []report.Error{},
	}
}

// describeChart names the new chart in the preview.
func (u *upgrade) describeChart(next *chart.Chart) {
	u.out.To = result.Revision{Revision: max(1, u.out.To.Revision), Chart: next.Name(), ChartVersion: next.Metadata.Version}
	if next.Metadata.Deprecated {
		u.out.Warnings = slices.Insert(u.out.Warnings, 0, "The chart is deprecated.")
	}
}

// maskError returns an error of Helm's, masked.
func (u *upgrade) maskError(err error) error {
	return errors.New(u.masker.Values().Error(err.Error(), append(u.Values.files(), u.Chart.Reference, u.PostRenderer)...))
}
