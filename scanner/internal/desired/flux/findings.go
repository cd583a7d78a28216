package flux

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
)

// longSuspended is when a suspension is no longer taken for a pause.
const longSuspended = 7 * 24 * time.Hour

// Compare returns how a release differs from its HelmRelease, if it has one. With hasOtherEntry, the user has named another desired
// state for the release, and that takes the place of the HelmRelease's values and chart.
func (r *Releases) Compare(
	ctx context.Context, installed *declared.Contents, comparer *compare.Comparer, drift []compare.Drift, hasOtherEntry bool,
) (result compare.Result, err error) {
	p, isFound := r.byRelease[installed.Entry.Ref()]
	if !isFound || installed.Entry.Deployer == report.ArgoCD {
		return result, nil
	}
	installed.Entry.Deployer = report.Flux

	h := p.unpack()
	switch {
	case hasOtherEntry:
		fields := []string{report.FieldSpec, report.FieldRevision}
		installed.Skip(report.Skipped{Origin: report.OriginDesired, What: h.resource().String(), Reason: "--desired lists the release", Fields: fields})
	case h.Metadata.DeletedAt.IsZero():
		result, err = r.compareRecord(ctx, h, installed, comparer, drift)
	}
	result.Add(r.suspension(h, comparer))
	if installed.Entry.Status == string(helmstore.Deployed) { // any other status is a finding already
		result.Add(r.standstill(h, comparer))
		result.Add(r.backlog(h, installed, comparer, result.Findings))
	}
	return h.withController(result), err
}

// compareRecord compares Helm's record with a HelmRelease. If anything is amiss, it first reads both once more: the HelmRelease as
// it is now, and the record with its chart's files.
func (r *Releases) compareRecord(
	ctx context.Context, h *helmRelease, installed *declared.Contents, comparer *compare.Comparer, drift []compare.Drift,
) (result compare.Result, err error) {
	current := r.read(ctx, h, installed.Revision, nil)
	overrides := r.overrides(h, current.inputs)
	if !current.entry.Reconciled.IsOwn || !current.entry.Matches(installed.Revision) || len(overrides) > 0 || h.mayKeepHotfix(installed.Release) {
		if current, installed, err = r.readClosely(ctx, h, installed); current == nil {
			return result, err
		}
		overrides = r.overrides(current.helmRelease, current.inputs)
	}

	release, err := r.clusterOf(installed.Entry.Ref(), current.entry).Compare(ctx, installed, comparer, drift)
	if err != nil {
		return result, err
	}
	result = release.Findings(ctx)

	mayBeHotfix := func(f report.Finding) bool { return f.Moved != report.SideDesired }
	known := current.entry.Reconciled
	if current.Spec.Upgrade.PreserveValues && (known.IsOwn || known.Last != nil) {
		release.SkipKept("preserveValues keeps what the HelmRelease does not set, and no revision at hand shows that Helm brought it")
	}
	if !known.IsOwn && !known.LastAt.IsZero() && result.IgnoredCount == 0 && !slices.ContainsFunc(result.Findings, mayBeHotfix) {
		result.Add(foreignRevision(installed.Revision, comparer))
	}
	for _, o := range overrides {
		found, err := r.overridden(ctx, o, current, installed, release)
		result.Add(found)
		current.failures = append(current.failures, err)
	}
	for _, reason := range current.withheld {
		message := fmt.Sprintf("Some values of release %s were not compared, since %s.", installed.Entry.Ref(), reason)
		result.Notes = append(result.Notes, report.Note{Topic: report.TopicDesired, Namespace: h.Metadata.Namespace, Message: message})
	}
	if len(current.withheld) > 0 {
		installed.Skip(report.Skipped{
			Origin: report.OriginDesired, What: "who wrote valuesFrom", Reason: current.withheld[0], Fields: []string{report.FieldSpec + ".valuesFrom"},
		})
	}
	return result, cmp.Or(current.failures...)
}

// readClosely returns a fresh reading, and a copy of the contents that has the chart's files. The reading is nil if there is nothing
// left to compare, or with an error.
func (r *Releases) readClosely(ctx context.Context, h *helmRelease, installed *declared.Contents) (*reading, *declared.Contents, error) {
	h, err := r.reread(ctx, h)
	if h == nil || !h.Metadata.DeletedAt.IsZero() {
		return nil, nil, err
	}

	whole := *installed
	if whole.Revision, err = r.Store().Load(ctx, installed.Revision.Record.WithFiles()); err != nil {
		return nil, nil, err
	}
	var last *helmstore.Revision
	if !h.made(whole.Revision) {
		if last, err = r.lastRevision(ctx, h, installed.Release); err != nil {
			return nil, nil, err
		}
	}
	current := r.read(ctx, h, whole.Revision, last)
	if h.mayKeepHotfix(installed.Release) {
		if current.entry.Reconciled.Kept, err = r.keptWithoutHotfixes(ctx, h, &whole); err != nil {
			return nil, nil, err
		}
	}
	return current, &whole, nil
}

// withController marks the findings of a result as coming from the HelmRelease.
func (h *helmRelease) withController(result compare.Result) compare.Result {
	for _, findings := range [][]report.Finding{result.Findings, result.Ignored} {
		for i := range findings {
			findings[i].Controller = h.controller()
		}
	}
	return result
}

// plainDifference returns a difference whose values, which can be nil, are no secrets.
func plainDifference(path field.Path, expected, actual any, message string) compare.Difference {
	var shown mask.Shown
	if expected != nil {
		shown.Expected = object.JSON(expected)
	}
	if actual != nil {
		shown.Actual = object.JSON(actual)
	}
	return compare.Difference{
		Change:   diff.Change{Path: path, Expected: expected, Actual: actual},
		Show:     func(mask.Mode) mask.Shown { return shown },
		Describe: func(string) string { return message },
	}
}

// suspension returns the finding for a HelmRelease that is suspended.
func (r *Releases) suspension(h *helmRelease, comparer *compare.Comparer) compare.Result {
	if !h.Spec.Suspend {
		return compare.Result{}
	}
	message := fmt.Sprintf("%s is suspended, so Flux deploys nothing and undoes no hotfix.", h.resource())
	difference := plainDifference(field.Keys(report.FieldSuspended), false, true, message)
	difference.Cause = report.CauseUnknown

	var at time.Time
	w := r.writersOf(h.Metadata)
	if owners := w.of(suspendField); len(owners) > 0 {
		first := owners[len(owners)-1] // a later one has only agreed
		at, difference.ChangedBy, difference.Cause = first.WrittenAt(), authorOf(first), report.CauseManual
		if !w.isPerson(first) {
			difference.Cause = report.CauseUnknown
		}
	}
	if since := r.Cluster.Since(at, comparer.Identify(difference)); since.IsZero() || r.Cluster.Now.Sub(since) < longSuspended {
		difference.Severity = report.Info
	}

	result, _ := comparer.Differs(difference)
	return result
}

// standstill returns the finding for a HelmRelease that Flux cannot reconcile. It leaves out Flux's message, which can quote values.
func (r *Releases) standstill(h *helmRelease, comparer *compare.Comparer) compare.Result {
	state, cause := "NotReady", h.condition("Ready")
	if stalled := h.condition("Stalled"); stalled.Status == metav1.ConditionTrue {
		state, cause = "Stalled", stalled
	} else if cause.Status != metav1.ConditionFalse {
		return compare.Result{}
	}
	if h.Spec.Suspend || !h.Metadata.DeletedAt.IsZero() {
		return compare.Result{}
	}

	message := fmt.Sprintf("Flux cannot reconcile %s (%s), so the release may lack what git declares.", h.resource(), cmp.Or(cause.Reason, state))
	difference := plainDifference(field.Keys(report.FieldSync), "Ready", state, message)
	difference.Cause = report.CauseUnknown
	switch {
	case r.Cluster.MayWait(cause.LastTransitionTime.Time, comparer.Identify(difference)):
		difference.Severity = report.Info
	case state != "Stalled" && h.Status.AttemptedGeneration == h.Metadata.Generation:
		difference.Severity = report.Low // no change of the spec is known to wait
	}

	result, _ := comparer.Differs(difference)
	return result
}

// backlog tells of a spec that Flux has not acted on, as when it is not running. Most changes to a spec show in no other way until
// then. That is a skipped part for a day, and then a finding, unless one of the others already waits for a deploy.
func (r *Releases) backlog(h *helmRelease, installed *declared.Contents, comparer *compare.Comparer, others []report.Finding) compare.Result {
	if !h.isUnobserved() {
		return compare.Result{}
	}
	message := fmt.Sprintf("Flux has not acted on the latest change to %s. Check that helm-controller runs.", h.resource())
	difference := plainDifference(field.Keys(report.FieldSync), "Ready", "NotReady", message)
	difference.Cause = report.CauseUnknown

	changedAt := r.writersOf(h.Metadata).lastWrite(field.Keys(report.FieldSpec))
	waits := func(f report.Finding) bool { return f.Moved == report.SideDesired }
	if changedAt.IsZero() || r.Cluster.MayWait(changedAt, comparer.Identify(difference)) || slices.ContainsFunc(others, waits) {
		installed.Skip(report.Skipped{
			Origin: report.OriginDesired, What: "the chart's source, the post-renderers and the release's name",
			Reason: "Flux has yet to act on the HelmRelease's latest change", Fields: []string{report.FieldSync},
		})
		return compare.Result{}
	}
	result, _ := comparer.Differs(difference)
	return result
}

// foreignRevision returns the finding for a revision that Flux did not make.
func foreignRevision(revision *helmstore.Revision, comparer *compare.Comparer) compare.Result {
	record := revision.Record
	message := fmt.Sprintf("Flux did not make revision %d of release %s.", record.Revision, record.Release.Name)
	difference := plainDifference(field.Keys(report.FieldRevision), nil, int64(record.Revision), message)
	difference.Moved, difference.Revision = report.SideRelease, record.Revision
	if record.Creator != "" {
		difference.ChangedBy = &report.Author{Manager: record.Creator, Time: revision.BeganAt().UTC()}
	}

	result, _ := comparer.Differs(difference)
	return result
}

// lacks reports whether a release is known not to be installed. Flux keeps its records in Secrets, whichever storage the user's Helm has.
func (r *Releases) lacks(ctx context.Context, ref report.ReleaseRef) bool {
	mayBeHidden := slices.ContainsFunc(r.Store().Gaps(), func(gap helmstore.Gap) bool {
		return gap.Storage == report.StorageSecret && cmp.Or(gap.Namespace, ref.Namespace) == ref.Namespace
	})
	saved, isSaved := r.Source.(*source.Saved)
	return !mayBeHidden && (!isSaved || !saved.MayLack(ref.Namespace)) && r.Store().Lacks(ctx, ref)
}

// missing returns the findings for a HelmRelease whose release has no record.
func (r *Releases) missing(ctx context.Context, key report.ReleaseKey, listed *helmRelease) (compare.Result, error) {
	h, err := r.reread(ctx, listed)
	if h == nil || !h.Metadata.DeletedAt.IsZero() {
		return compare.Result{}, err
	}
	latest := h.latest()
	if latest.Status == helmstore.Deployed && !latest.DeployedAt.Equal(listed.latest().DeployedAt) {
		return compare.Result{}, nil // Flux has installed it during the scan
	}

	subject := policy.Object{Cluster: key.Cluster, Release: key.Release, Chart: h.chart(helmstore.Chart{}).Name}
	comparer := r.Settings.WithoutRecord(subject, r.Settings.NewMasker(subject), compare.Lookups{})

	message := fmt.Sprintf("Release %s of %s is not installed.", key.Release.Name, h.resource())
	difference := plainDifference(field.Keys(report.FieldInstalled), true, false, message)
	history, _ := r.Store().History(ctx, key.Release)
	switch {
	case latest.Status == helmstore.Deployed:
		difference.Moved = report.SideRelease
	case latest.Revision == 0 && len(history) == 0:
		difference.Moved = report.SideDesired
		if r.Cluster.AwaitsInstall(h.Metadata.CreatedAt, comparer.Identify(difference)) {
			difference.Severity = report.Info
		}
	}

	result, _ := comparer.Differs(difference)
	result.Add(r.suspension(h, comparer))
	for i := range result.Findings {
		result.Findings[i].Chart = subject.Chart // no release in the report has it
	}
	return h.withController(result), nil
}
