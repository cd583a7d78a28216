package declared

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
)

// HookObjects returns a hook's object, or the items of its list.
func HookObjects(hook helmstore.Hook, owner object.Owner) ([]Object, error) {
	parsed, err := object.ParseManifest(hook.Manifest)
	if err != nil {
		return nil, fmt.Errorf("the hook in %s is no Kubernetes object", hook.Path)
	}
	for i := range parsed {
		parsed[i].Template = hook.Path
	}
	return Objects(parsed, report.OriginHook, owner), nil
}

// hookRun is what the stored revisions say of one hook.
type hookRun struct {
	// hook is as the revision of its last run rendered it. Until a run is found, it is the compared revision's.
	hook helmstore.Hook
	// isInOldest says that the oldest stored revision has the hook too.
	isInOldest bool
	// mayBeRetired says that the chart may have dropped the hook, so that its object can be deleted.
	mayBeRetired bool
}

// readHooks returns the objects that the hooks of the compared revision's chart have left, each as the revision of its last run
// rendered it. Every revision renders every hook anew, with new random values, whether it runs the hook or not.
func (r *Release) readHooks(ctx context.Context, store *helmstore.Store, base *helmstore.Revision) ([]Object, error) {
	var runs []*hookRun
	for _, hook := range base.Hooks {
		if hook.IsMeantToStay() {
			runs = append(runs, &hookRun{hook: hook, isInOldest: r.oldest.Revision == base.Record.Revision})
		}
	}
	passing := slices.DeleteFunc(slices.Clone(base.Chart.Templates), func(file helmstore.File) bool {
		return !file.HasPassingHook || base.Record.Revision == 1
	})
	if len(runs)+len(passing) == 0 {
		return nil, nil
	}

	if r.IsInProgress || r.Entry.Status == string(helmstore.Uninstalling) {
		r.Skip(report.Skipped{Origin: report.OriginHook, What: "the hooks", Reason: "Helm is at work on them", HidesAll: true})
		return nil, nil
	}
	former, err := r.formerRuns(ctx, store, base, passing)
	if err == nil && len(runs) > 0 {
		err = r.findLastRuns(ctx, store, base, runs)
	}
	if err != nil {
		return nil, fmt.Errorf("the revisions in which its hooks ran could not be read: %w", err)
	}

	var objects []Object
	for _, run := range slices.Concat(former, runs) {
		objects = append(objects, r.objectsOf(run, OwnerOf(base))...)
	}
	return objects, nil
}

// formerRuns returns the last runs of the hooks that some templates rendered earlier in this installation, and not in the compared
// revision, as under `if .Release.IsInstall`. Where pruned revisions may hide such a run, it records the template as skipped.
func (r *Release) formerRuns(ctx context.Context, store *helmstore.Store, base *helmstore.Revision, templates []helmstore.File) ([]*hookRun, error) {
	if len(templates) == 0 {
		return nil, nil
	}
	records := r.Older
	if len(records) > 0 && records[0].Revision != r.oldest.Revision {
		records = append(helmstore.History{r.oldest}, records...)
	}

	var ran []helmstore.Hook
	err := store.LoadHistory(ctx, records, func(revision *helmstore.Revision) {
		for _, hook := range revision.Hooks {
			_, isRendered := base.MatchingHook(hook)
			if !isRendered && !hook.RanAt().IsZero() && revision.Info.FirstDeployed == base.Info.FirstDeployed {
				ran = append(ran, hook)
			}
		}
	})
	// Of two objects with one name, the later counts.
	slices.SortStableFunc(ran, func(a, b helmstore.Hook) int { return a.RanAt().Compare(b.RanAt()) })

	var runs []*hookRun
	for _, template := range templates {
		path := base.Chart.Metadata.Name + "/" + template.Name
		isFromIt := func(hook helmstore.Hook) bool { return hook.Path == path }
		rendersOthers := slices.ContainsFunc(base.Hooks, isFromIt) || strings.Contains(base.Manifest, "# Source: "+path+"\n")
		for _, hook := range ran {
			if isFromIt(hook) {
				runs = append(runs, &hookRun{hook: hook, mayBeRetired: rendersOthers})
			}
		}
		if r.oldest.Revision > 1 && !rendersOthers && !slices.ContainsFunc(ran, isFromIt) {
			r.Skip(report.Skipped{Origin: report.OriginHook, What: path, Reason: "only a pruned revision can have rendered the hook"})
		}
	}
	return runs, err
}

// findLastRuns updates each run to the latest that another revision records. It reads as few revisions as it can: the
// older ones only for a hook that did not run in the compared revision, and just the first for one that only an install runs.
func (r *Release) findLastRuns(ctx context.Context, store *helmstore.Store, base *helmstore.Revision, runs []*hookRun) error {
	isSameInstallation := false
	consider := func(revision *helmstore.Revision) {
		isOldest := revision.Record.Revision == r.oldest.Revision
		isSameInstallation = isSameInstallation || (isOldest && revision.Info.FirstDeployed == base.Info.FirstDeployed)
		for _, run := range runs {
			other, found := revision.MatchingHook(run.hook)
			if !found {
				continue
			}
			run.isInOldest = run.isInOldest || isOldest
			if other.RanAt().After(run.hook.RanAt()) {
				run.hook = other
			}
		}
	}

	// A rollback copies the hooks of an old revision with their runs, so only the time tells whether a run is this
	// revision's: see prepareRollback in https://github.com/helm/helm/blob/v3.22.1/pkg/action/rollback.go.
	earlier := slices.DeleteFunc(slices.Clone(runs), func(run *hookRun) bool { return base.Ran(run.hook) })
	records := slices.Clone(r.Newer)
	if len(earlier) > 0 && len(r.Older) > 0 {
		records = append(records, r.oldest)
	}
	if err := store.LoadHistory(ctx, records, consider); err != nil {
		return err
	}

	onlyOnInstall := !slices.ContainsFunc(earlier, func(run *hookRun) bool { return !run.hook.RunsOnlyOnInstall() })
	if len(earlier) == 0 || (onlyOnInstall && isSameInstallation) {
		return nil
	}
	return store.LoadHistory(ctx, r.Older, consider)
}

// objectsOf returns the objects that a hook's last run has left in the cluster, if any. It records those that cannot be
// compared as skipped.
func (r *Release) objectsOf(run *hookRun, owner object.Owner) []Object {
	hook := run.hook
	hasRun := !hook.RanAt().IsZero()

	// A hook with no run on record may have run in a pruned revision.
	mayHaveRun := run.isInOldest && r.oldest.Revision > 1
	if (!hasRun && !mayHaveRun) || !hook.IsMeantToStay() {
		return nil
	}

	objects, err := HookObjects(hook, owner)
	if err != nil {
		r.Skip(report.Skipped{Origin: report.OriginHook, What: hook.Path, Reason: "the hook is no Kubernetes object"})
		return nil
	}
	if hasRun && !hook.HasSucceeded() {
		for _, o := range objects {
			r.SkipObject(o.Resource(source.IsLikelyNamespaced(o.Kind.GroupKind())), "the hook's last run did not succeed")
		}
		return nil
	}
	for i := range objects {
		objects[i].IsUnverified = !hasRun
		// Only the install is likely to have run such a hook, since few releases are ever rolled back.
		if run.mayBeRetired || (!hasRun && !hook.RunsOnInstall()) {
			objects[i].Presence = Transient
		}
	}
	return objects
}
