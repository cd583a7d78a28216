package fix

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/driftscan/driftscan/internal/helmpatch"
	"github.com/driftscan/driftscan/report"
)

// isRestoredByHelm reports whether a deploy of the release puts an object's declared values back.
func isRestoredByHelm(release report.Release, object report.Resource) bool {
	return object.Origin == "" && (release.ServerSide || helmpatch.IsThreeWay(object.APIVersion, object.Kind))
}

// isUndoneByRollback reports whether a finding is a declared field or object that a rollback of its release puts back.
func isUndoneByRollback(release report.Release, f *report.Finding) bool {
	if f.Type == report.TypeMissing {
		return f.Resource.Origin == ""
	}
	return (f.Type == report.TypeChanged || f.Type == report.TypeRemoved) && isRestoredByHelm(release, *f.Resource)
}

// describe names a finding about an object, or about one of its fields.
func describe(f *report.Finding) string {
	object := f.Resource.Kind + " " + f.Resource.Name
	if f.Field == "" {
		return object
	}
	return f.Field + " of " + object
}

// adviseRecreating advises on a missing object that a rollback would bring back only by also undoing kept.
func adviseRecreating(kubeContext string, release report.Release, kept string) Advice {
	manifest := helmGet(kubeContext, release, "manifest", "--revision", strconv.Itoa(release.ComparedRevision))
	return say("Create it from the manifest.", "A rollback would also reset "+kept+".", fromManifest).run(manifest)
}

// fromManifest is the caveat of creating an object by hand.
const fromManifest = "An object that is created by hand needs Helm's ownership label and annotations. " +
	"The command prints the manifest, with any secrets in it."

// rollbackRestores reports whether a rollback of a release is safe, would succeed, and would restore an object.
func (a *releaseAdvisor) rollbackRestores(object report.Resource) bool {
	if !a.hasRecord || a.hasImmutableDrift || a.mustStand != "" {
		return false
	}

	_, isUnsafe := a.insteadOfRollback()
	return !isUnsafe && isRestoredByHelm(a.release, object)
}

// insteadOfRollback returns other advice if a rollback would do harm, or has no revision to go to. It reports false if
// the release can be rolled back.
func (a *releaseAdvisor) insteadOfRollback() (Advice, bool) {
	release := a.release
	var advice Advice
	switch {
	case release.Record != nil && release.Record.OriginalDigest != "":
		advice = say("Deploy the release from git.", "A rollback would apply the record that was rewritten.")
	case release.TargetNamespace != "" && release.TargetNamespace != release.Namespace:
		// Flux keeps the records in one namespace and the objects in another. The helm program has one flag for both.
		return say("Have its deployer, such as Flux, deploy it again.", fmt.Sprintf(
			"Do not use helm rollback: it would create objects in namespace %s, not %s.", release.Namespace, release.TargetNamespace)), true
	case release.Status == "uninstalling":
		advice = say("If the uninstall was meant, run it again.")
	case release.Status != "deployed" && release.ComparedRevision == release.Revision:
		advice = say("Fix the cause, and deploy again.", "No revision is deployed.")
	case release.HasFilledKeys:
		advice = say("Save the filled keys, then deploy again.",
			"A controller has filled keys that the chart declares, and a rollback or an upgrade would reset them. --show-info lists them.")
	default:
		return Advice{}, false
	}
	return advice.run(helmHistory(a.scan.Context, release)), true
}

// adviseRollback advises a rollback to the revision that was compared.
//
// Unlike an upgrade, a rollback needs neither the chart nor the values. Unlike kubectl, it gives a new object Helm's
// ownership label and annotations, and makes Helm the manager of the fields.
func (a *releaseAdvisor) adviseRollback() Advice {
	release := a.release
	revision := strconv.Itoa(release.ComparedRevision)
	advice := say("Apply all of revision "+revision+" again.",
		"A rollback runs its hooks, resets later edits too, and keeps additions.")
	switch {
	case strings.HasPrefix(release.Status, "pending"):
		advice.Text = "Unless Helm is still running, go back to revision " + revision + "."
	case release.ComparedRevision != release.Revision:
		advice.Text = "Fix the cause and upgrade, or go back to revision " + revision + "."
	default:
		advice.IsEvident = true
	}

	if release.ServerSide {
		advice = advice.but("The command needs Helm 4.")
	}
	advice.Covers = ifSeveral(a.fixedByRollback())
	return a.withRollback(advice, revision)
}

// withRollback returns some advice with the guarded command that rolls the release back to a revision.
func (a *releaseAdvisor) withRollback(advice Advice, revision string) Advice {
	kubeContext, release := a.scan.Context, a.release
	command := guardRevision(kubeContext, release, helmRollback(kubeContext, release, revision))
	// Whoever types the name out must not meet a namesake in the current namespace.
	return advice.run(command, "helm", "rollback", release.Name, revision, "-n", release.Namespace)
}

func helmRollback(kubeContext string, release report.Release, revision string) string {
	flags := helmFlags(kubeContext, release)
	if release.ServerSide {
		// Otherwise the rollback conflicts with whoever edited a field, and leaves the release failed.
		// https://github.com/helm/helm/blob/v4.3.2/pkg/action/rollback.go#L57-L59
		flags = append(flags, "--force-conflicts")
	}

	return releaseCommand(release, []string{"helm", "rollback"}, []string{release.Name, revision}, flags)
}

// fixedByRollback names the open findings of a release that a rollback fixes.
func (a *releaseAdvisor) fixedByRollback() []string {
	isSaved := isOfSavedFiles(a.scan)

	var names []string
	for _, f := range a.open {
		switch {
		case f.Type == report.TypeRelease && f.Field == "":
			names = append(names, "the state of the release")
		case isUndoneByRollback(a.release, f) && (f.Type != report.TypeMissing || !isSaved):
			names = append(names, describe(f))
		}
	}
	return names
}
