package fix

import (
	"fmt"
	"strings"

	"github.com/driftscan/driftscan/internal/shell"
	"github.com/driftscan/driftscan/report"
)

// keepFilled advises in place of a rollback that would wipe what a controller has filled in.
func keepFilled(context string, release report.Release) Advice {
	return Advice{
		Text: "A controller has filled keys that the chart declares, and a rollback or an upgrade would reset them. " +
			"Save those first (--show-info lists them), then deploy the release again.",
		Command: helm(context, release, "history"),
	}
}

// isRestoredByHelm reports whether a rollback would put an object's declared values back.
func isRestoredByHelm(release report.Release, object report.Resource) bool {
	return object.Origin == "" && (release.ServerSide || mergedGroups[object.Group()])
}

// mergedGroups are those whose types Helm knows. On the client, it patches any other object with the difference
// between two manifests, whatever the cluster holds. The suffix k8s.io would not tell: Gateways have it too.
var mergedGroups = map[string]bool{
	"": true, "apps": true, "autoscaling": true, "batch": true, "policy": true,
	"admissionregistration.k8s.io": true, "certificates.k8s.io": true, "coordination.k8s.io": true, "discovery.k8s.io": true,
	"flowcontrol.apiserver.k8s.io": true, "networking.k8s.io": true, "node.k8s.io": true, "rbac.authorization.k8s.io": true,
	"resource.k8s.io": true, "scheduling.k8s.io": true, "storage.k8s.io": true,
}

func isImmutable(u report.Unrestored) bool { return u.Obstacle == report.ObstacleImmutable }

// noRollback says what to do where a rollback would do harm, or has no revision to go to.
func noRollback(context string, release report.Release) (instead Advice, barred bool) {
	history := helm(context, release, "history")
	switch {
	case release.Record != nil && release.Record.OriginalDigest != "":
		return Advice{Text: "Deploy the release from git. A rollback would apply the record that was rewritten.", Command: history}, true
	case release.TargetNamespace != "" && release.TargetNamespace != release.Namespace:
		return Advice{Text: fmt.Sprintf("Have the tool that installed the release, such as Flux, deploy it again. "+
			"Do not use helm rollback: it would create objects in namespace %s, not %s.", release.Namespace, release.TargetNamespace)}, true
	case release.Status == "uninstalling":
		return Advice{Text: "An uninstall did not finish. If it was meant, run helm uninstall again.", Command: history}, true
	case release.Status != "deployed" && release.ComparedRevision == release.Revision:
		return Advice{Text: "No revision is deployed. Find the cause, then upgrade, roll back or install again.", Command: history}, true
	default:
		return Advice{}, false
	}
}

// rollback advises to go back to the revision that was compared. Unlike an upgrade that needs neither the chart nor the
// values, and unlike kubectl it gives a new object Helm's markers, and a field Helm's ownership.
func (a *Advisor) rollback(context string, release report.Release, about report.Type) Advice {
	advice := Advice{
		Text:    "Have Helm apply the whole release again. That runs its rollback hooks, and also resets accepted drift and later edits.",
		Command: whileUnchanged(context, release, helm(context, release, "rollback", fmt.Sprint(release.ComparedRevision))),
	}
	switch {
	case strings.HasPrefix(release.Status, "pending"):
		advice.Text = "Make sure that no Helm operation is still running, then go back to the last deployed revision."
	case about == report.TypeRelease:
		advice.Text = "Upgrade again once the cause is fixed, or go back to the last deployed revision."
	case about == report.TypeChanged && release.ServerSide:
		advice.Text += " It leaves no conflict for the next upgrade, and keeps added fields: scan again for those."
	}

	for _, f := range a.open[key{cluster: release.Cluster, release: release.Ref()}] {
		switch {
		case f.Type == report.TypeRelease && f.Field == "":
			advice.Covers = append(advice.Covers, "the state of the release")
		case f.Type == report.TypeMissing && f.Resource.Origin == "":
			advice.Covers = append(advice.Covers, f.Resource.Kind+" "+f.Resource.Name)
		case (f.Type == report.TypeChanged || f.Type == report.TypeRemoved) && isRestoredByHelm(release, *f.Resource):
			advice.Covers = append(advice.Covers, f.Field+" of "+f.Resource.Kind+" "+f.Resource.Name)
		}
	}
	if len(advice.Covers) < 2 {
		advice.Covers = nil
	}
	return advice
}

// whileUnchanged makes a command refuse to run once a release is not as it was scanned. By the morning, a rollback to the
// scanned revision can be a downgrade. The time of the install tells the release from a namesake: one that was installed
// anew, or one in whichever cluster the user's context now points to.
func whileUnchanged(context string, release report.Release, command string) string {
	template := "{{.Release.Version}} {{.Release.Info.Status}}"
	scanned := fmt.Sprint(release.Revision, " ", release.Status)
	if release.Record != nil && !release.Record.InstalledAt.IsZero() {
		template += " {{.Release.Info.FirstDeployed.Unix}}"
		scanned += fmt.Sprint(" ", release.Record.InstalledAt.Unix())
	}

	ask := helmWith(context, release, "get all", nil, "--template", template)
	refusal := fmt.Sprintf("Refused: this is not revision %d of %s in cluster %s, as it was scanned. Scan again.", release.Revision, release.Ref(), release.Cluster)
	return fmt.Sprintf(`if test "$(%s)" = %s; then %s; else echo %s >&2; false; fi`, ask, shell.Quote(scanned), command, shell.Quote(refusal))
}

func helm(context string, release report.Release, verb string, more ...string) string {
	return helmWith(context, release, verb, more)
}

func helmWith(context string, release report.Release, verb string, more []string, flags ...string) string {
	flags = append([]string{"-n", release.Namespace}, flags...)
	if context != "" {
		flags = append(flags, "--kube-context", context)
	}
	if verb == "rollback" && release.ServerSide {
		// Otherwise it conflicts with whoever edited a field, and leaves the release failed.
		flags = append(flags, "--force-conflicts")
	}
	return withDriver(release, shell.Command(append([]string{"helm"}, strings.Fields(verb)...), append([]string{release.Name}, more...), flags...))
}

// withDriver has a command find a release whose records are not in Secrets.
func withDriver(release report.Release, line string) string {
	if release.Storage == report.StorageConfigMap || release.Storage == report.StorageSQL {
		return "HELM_DRIVER=" + string(release.Storage) + " " + line
	}
	return line
}
