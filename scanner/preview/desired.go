package preview

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
	"github.com/driftscan/driftscan/scanner/preview/internal/plan"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// UpgradeAll returns what deploying a desired state would do in the target's cluster: to the releases with the given
// names, or to all if none are given. A release that cannot be previewed is an entry in the result's Failures.
//
// Each entry of the desired state gives its own chart and values, so the options' Chart, Values and Reuse are ignored.
// Of the options' Release, only the namespace is used, for an entry that has none.
func UpgradeAll(ctx context.Context, o Options, state *scanner.Desired, names ...string) (*result.Previews, error) {
	if state == nil {
		return nil, errors.New("there is no desired state to preview")
	}
	if err := o.checkHelm(); err != nil {
		return nil, err
	}
	if err := o.complete(); err != nil {
		return nil, err
	}

	entries := state.For(o.Release.Namespace, o.Context)
	releases, err := selectReleases(entries, names, o.Context)
	if err != nil {
		return nil, err
	}

	all := newPreviews(state.State, o.Context)
	var tasks []*task
	for _, release := range releases {
		if entry := entries[release]; entry.Presence == desired.Disabled {
			all.Notes = append(all.Notes, fmt.Sprintf("Release %s is left out, since its condition is false.", release))
		} else {
			tasks = append(tasks, &task{release: release, err: cmp.Or(entry.Err, checkRelease(release))})
		}
	}

	wanted := desired.Cluster{
		State:     state.State,
		Entries:   entries,
		Charts:    desired.NewCharts(state.State, true),
		Namespace: o.Release.Namespace,
		Names:     []string{o.Context},
		Git:       new(desired.Git),
		Now:       time.Now(),
	}
	o.runTasks(ctx, wanted, endedWith(nil, tasks))
	// All records are listed at the start, so the more releases there are, the likelier it is that Helm deploys one meanwhile.
	o.runTasks(ctx, wanted, endedWith(plan.ErrChanged, tasks))
	if ctx.Err() != nil {
		return nil, plan.ErrInterrupted
	}

	for _, t := range tasks {
		switch {
		case t.err != nil:
			all.Failures = append(all.Failures, result.Failure{Release: t.release, Message: t.err.Error()})
			all.Complete = false
		case t.preview != nil:
			all.Releases = append(all.Releases, t.preview)
			all.Changed = all.Changed || t.preview.Changes()
			all.Complete = all.Complete && t.preview.Complete
		}
	}
	if len(all.Releases) > 1 && slices.ContainsFunc(all.Releases, lacksKind) {
		all.Notes = append(all.Notes, "Each release is previewed against the cluster as it is, without the kinds that the others add.")
	}
	return all, nil
}

// lacksKind reports whether a deploy is refused for a kind that the cluster does not serve.
func lacksKind(v *result.Preview) bool {
	return v.IsRefused() && slices.ContainsFunc(v.Refusals, func(r result.Refusal) bool { return r.Reason == result.ReasonUnknownKind })
}

// task is the preview of one entry. It has neither a preview nor an error if its release is not installed, and is not meant to be.
type task struct {
	release report.ReleaseRef
	preview *result.Preview
	err     error
}

// endedWith returns the tasks that have a certain error, or with nil those that have none.
func endedWith(err error, tasks []*task) []*task {
	return slices.DeleteFunc(slices.Clone(tasks), func(t *task) bool { return !errors.Is(t.err, err) })
}

// maxAtOnce bounds the releases that are under way, each of which holds its record and its chart.
const maxAtOnce = 32

// runTasks previews some entries side by side, and gives each task its result.
func (o *Options) runTasks(ctx context.Context, wanted desired.Cluster, tasks []*task) {
	if len(tasks) == 0 {
		return
	}

	shop := newWorkshop(o.Progress, len(tasks))
	var releases []report.ReleaseRef
	for _, t := range tasks {
		releases = append(releases, t.release)
		shop.uses[wanted.Entries[t.release].Chart.Located()]++
	}

	err := o.withCluster(ctx, releases, true, func(ctx context.Context, c *cluster) error {
		wanted.Templates = c.templates
		parallel.Each(min(o.Concurrency, maxAtOnce), len(tasks), func(i int) {
			t := tasks[i]
			u := &upgrade{Options: *o, cluster: c, workshop: shop, entry: wanted.Entries[t.release], leave: func() {}}
			u.Release = t.release
			if t.err = ctx.Err(); t.err == nil {
				t.preview, t.err = u.previewEntry(ctx, wanted)
			}
			u.leave()
			shop.advance(func(p *Progress) { p.Done++ })
		})
		return nil
	})
	for _, t := range tasks {
		t.err = cmp.Or(err, t.err)
	}
}

// selectReleases returns the releases that have one of the names, or all if there are no names, in order. It fails if a
// name is unknown or nothing is left, since an empty preview would pass any gate.
func selectReleases(
	entries map[report.ReleaseRef]*desired.Entry, names []string, kubeContext string,
) ([]report.ReleaseRef, error) {
	var selected []report.ReleaseRef
	isListed := map[string]bool{}
	for release := range entries {
		isListed[release.Name], isListed[release.String()] = true, true
		if len(names) == 0 || release.IsAmong(names...) {
			selected = append(selected, release)
		}
	}

	for _, name := range names {
		if !isListed[name] {
			return nil, fmt.Errorf("the desired state has no release %q for context %q", name, kubeContext)
		}
	}
	if len(selected) == 0 {
		return nil, fmt.Errorf("the desired state has no release for context %q; choose another with --kube-context",
			kubeContext)
	}

	slices.SortFunc(selected, func(a, b report.ReleaseRef) int { return strings.Compare(a.String(), b.String()) })
	return selected, nil
}

// newPreviews returns a result without releases, which is complete so far. It notes the other contexts of the desired state.
func newPreviews(state *desired.State, kubeContext string) *result.Previews {
	all := &result.Previews{
		SchemaVersion: result.SchemaVersion,
		Complete:      true,
		Releases:      []*result.Preview{},
		Failures:      []result.Failure{},
		Notes:         []string{},
	}

	others := map[string]bool{}
	for _, release := range state.Entries {
		if release.Context != "" && release.Context != kubeContext {
			others[release.Context] = true
		}
	}
	if len(others) > 0 {
		names := strings.Join(slices.Sorted(maps.Keys(others)), ", ")
		all.Notes = append(all.Notes, "The releases of other contexts are left out: "+names+".")
	}
	return all
}

// previewEntry returns the preview of the entry's release, or nil if that is not installed and is not meant to be.
func (u *upgrade) previewEntry(ctx context.Context, cluster desired.Cluster) (*result.Preview, error) {
	stored, err := u.cluster.recordsOf(ctx, u.Release)
	if err != nil {
		return nil, err
	}
	u.records = stored

	if u.entry.Presence == desired.Uninstalled {
		if !stored.history.IsInstalled() {
			return nil, nil
		}
		return u.previewUninstall(ctx)
	}

	if err := u.takeOptionsFromEntry(); err != nil {
		return nil, err
	}
	out, err := u.preview(ctx)
	if err != nil || u.op.IsInstall() {
		return out, err
	}

	if u.entry.IsReplaced {
		u.showAsReplacement()
	}

	// Terraform goes by its plan, and `helmfile apply` by whether the manifest changes.
	isSkippedByApply := u.entry.Deployer != report.Terraform && !u.Sync && u.rendersAsStored && out.Complete
	if isSkippedByApply && (out.Overwrites() || out.IsRefused()) {
		unless := ""
		if u.hasUnreadValues {
			unless = ", unless a value that was not read has changed"
		}
		u.recorder.Warn("`helmfile apply` leaves the release as it is%s. `helmfile sync` forces a deploy, and so does `helm upgrade`: "+
			"if you deploy with either, give --sync.", unless)
	}
	out.LeftAlone = u.entry.IsLeftAlone || isSkippedByApply
	if u.rendersAsStored && out.LeftAlone {
		return out, nil
	}
	if !out.Changed && !out.LeftAlone && out.From.ChartVersion != out.To.ChartVersion {
		u.recorder.Warn("The chart goes from version %s to %s, which changes no object.", out.From.ChartVersion, out.To.ChartVersion)
	}
	return out, u.addHotfixes(ctx, cluster)
}

// takeOptionsFromEntry sets the options as the entry's deployer would pass them to Helm. It fails for an entry that only that
// deployer can render.
func (u *upgrade) takeOptionsFromEntry() error {
	chart := u.entry.Chart
	switch {
	case u.entry.Presence == desired.Undecided:
		return errors.New("its condition is a value of an environment; give the output of `helmfile build`")
	case chart.Reference == "":
		return errors.New("the entry names no chart")
	case chart.NotFound != "":
		return errors.New(chart.NotFound)
	case chart.RebuiltBy != "":
		return fmt.Errorf("%s deploys a patched copy of the chart, which a preview cannot make", chart.RebuiltBy)
	case chart.PostRenderedBy != "" && u.PostRenderer == "":
		return errors.New("the entry has a post-renderer, and a preview runs no program that a file names; " +
			"give it with --post-renderer")
	}

	if chart.PostRenderedBy == "" {
		u.PostRenderer = ""
	}

	u.Chart = chart.Located()

	flags := u.entry.Flags
	u.Force = u.Force || flags.Force
	u.ForceConflicts = u.ForceConflicts || flags.ForceConflicts
	u.TakeOwnership = u.TakeOwnership || flags.TakeOwnership
	u.CreateNamespace = u.CreateNamespace || flags.CreateNamespace
	u.SkipCRDs = u.SkipCRDs || flags.SkipCRDs
	u.NoHooks = u.NoHooks || flags.NoHooks
	u.SkipSchemaValidation = u.SkipSchemaValidation || flags.SkipSchemaValidation
	switch {
	case flags.ReuseValues && !u.entry.IsReplaced:
		u.Reuse = ReuseValues
	case flags.ReuseIfNoneGiven && !u.entry.IsReplaced:
		u.Reuse = ReuseIfNoneGiven
	default:
		u.Reuse = ResetValues
	}

	// The provider embeds Helm 3, whichever Helm made a hotfix.
	if u.entry.Deployer == report.Terraform && u.HelmVersion == 0 && !u.needsHelm4() {
		u.HelmVersion = 3
	}
	return nil
}

// previewUninstall returns the preview of `helm uninstall`, which is planned as an upgrade to a chart without objects.
func (u *upgrade) previewUninstall(ctx context.Context) (*result.Preview, error) {
	out := newPreview(u.Release)
	out.Uninstall = true
	if err := u.start(ctx, out); err != nil {
		return nil, err
	}
	u.startMasking(ctx)
	resolved, _ := u.entry.Resolve(desired.Deployed{Values: u.op.Current.Exact(), ByHelm4: u.isHelm4()}) // only its secrets count
	u.masker.Learn(func(known *mask.Known) { known.AddSecretValues(resolved.Secrets) })

	if err := u.planObjects(ctx, plan.Rendered{}); err != nil {
		return nil, err
	}
	return out, nil
}

// desiredValues returns the entry's values. For those that cannot be read, such as encrypted ones, it warns and takes
// the deployed values in their place.
func (u *upgrade) desiredValues(ctx context.Context) (values.Table, error) {
	deployed := desired.Deployed{Values: values.Table{}, ByHelm4: u.isHelm4()}
	treatment := "left out"
	if current := u.op.Current; current != nil {
		stored, err := u.entry.DeployedIn(ctx, u.records.Store, current, u.records.history)
		if err != nil {
			return nil, err
		}
		maps.Copy(deployed.Values, values.Plain(stored.Values))
		deployed.Own = stored.Own
		treatment = "taken as deployed"
	}

	resolved, err := u.entry.Resolve(deployed)
	if err != nil {
		return nil, err
	}

	u.masker.Learn(func(known *mask.Known) { known.AddSecretValues(resolved.Secrets) })
	u.secretKeys, u.hasUnreadValues = resolved.SecretPaths, len(resolved.Unread) > 0
	for _, reason := range slices.Sorted(maps.Keys(resolved.Unread)) {
		message := fmt.Sprintf("Some values are %s, since %s. A change to them is not shown.", treatment, reason)
		if slices.Contains(u.entry.WhyUnreadable(deployed), reason) {
			// Not even their keys are known, so the deploy may do anything.
			failure := report.Error{Code: report.CodeNotChecked, Topic: report.TopicDesired, Cluster: u.Context, Release: &u.Release, Message: message}
			u.out.Errors = append(u.out.Errors, failure)
		} else {
			u.recorder.Warn("%s", message)
		}
	}
	return resolved.Values, nil
}
