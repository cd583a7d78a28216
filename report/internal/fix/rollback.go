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
	return Advice{
		Text: "Create it from the manifest, with Helm's ownership label and annotations. A rollback would also reset " +
			kept + ". The command prints the manifest, with any secrets in it.",
		Command: helmGet(kubeContext, release, "manifest", "--revision", strconv.Itoa(release.ComparedRevision)),
	}
}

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
	advice := Advice{Command: helmHistory(a.scan.Context, release)}
	switch {
	case release.Record != nil && release.Record.OriginalDigest != "":
		advice.Text = "Deploy the release from git. A rollback would apply the record that was rewritten."
	case release.TargetNamespace != "" && release.TargetNamespace != release.Namespace:
		// Flux keeps the records in one namespace and the objects in another. The helm program has one flag for both.
		advice.Command = ""
		advice.Text = fmt.Sprintf("Have the tool that installed the release, such as Flux, deploy it again. "+
			"Do not use helm rollback: it would create objects in namespace %s, not %s.",
			release.Namespace, release.TargetNamespace)
	case release.Status == "uninstalling":
		advice.Text = "An uninstall did not finish. If it was meant, run helm uninstall again."
	case release.Status != "deployed" && release.ComparedRevision == release.Revision:
		advice.Text = "No revision is deployed. Find the cause, then upgrade, roll back or install again."
	case release.HasFilledKeys:
		advice.Text = "A controller has filled keys that the chart declares, and a rollback or an upgrade would reset them. " +
			"Save those first (--show-info lists them), then deploy the release again."
	default:
		return Advice{}, false
	}
	return advice, true
}

// adviseRollback advises a rollback to the revision that was compared, for a finding of the given type.
//
// Unlike an upgrade, a rollback needs neither the chart nor the values. Unlike kubectl, it gives a new object Helm's
// ownership label and annotations, and makes Helm the manager of the fields.
func (a *releaseAdvisor) adviseRollback(about report.Type) Advice {
	kubeContext, release := a.scan.Context, a.release
	text := "Have Helm apply the whole release again. " +
		"That runs its rollback hooks, and also resets any edit since the scan."
	switch {
	case strings.HasPrefix(release.Status, "pending"):
		text = "Make sure that no Helm operation is still running, then go back to the last deployed revision."
	case about == report.TypeRelease:
		text = "Upgrade again once the cause is fixed, or go back to the last deployed revision."
	case about == report.TypeChanged && release.ServerSide:
		text += " It leaves no conflict for the next upgrade, and keeps added fields: scan again for those."
	}

	return Advice{
		Text:    text,
		Command: guardRevision(kubeContext, release, helmRollback(kubeContext, release)),
		Covers:  ifSeveral(a.fixedByRollback()),
	}
}

func helmRollback(kubeContext string, release report.Release) string {
	flags := helmFlags(kubeContext, release)
	if release.ServerSide {
		// Otherwise the rollback conflicts with whoever edited a field, and leaves the release failed.
		// https://github.com/helm/helm/blob/v4.3.2/pkg/action/rollback.go#L57-L59
		flags = append(flags, "--force-conflicts")
	}

	operands := []string{release.Name, strconv.Itoa(release.ComparedRevision)}
	return releaseCommand(release, []string{"helm", "rollback"}, operands, flags)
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
