package fix

import (
	"fmt"
	"strings"

	"github.com/driftscan/driftscan/internal/shell"
	"github.com/driftscan/driftscan/report"
)

// throughHelm advises a rollback to the revision that was compared. Unlike an upgrade it needs neither the chart nor
// the values, and unlike kubectl it gives a new object Helm's ownership markers.
func throughHelm(context string, release report.Release, about report.Type, stuck bool) Advice {
	if instead, barred := noRollback(context, release); barred {
		return instead
	}
	advice := rollback(context, release, about)
	if stuck {
		advice.Text = "Deal with the fields to be restored by hand first, or Helm may fail on them. " + advice.Text
	}
	return advice
}

// keepFilled advises in place of a rollback that would wipe what a controller has filled in.
func keepFilled(context string, release report.Release) Advice {
	return Advice{
		Text: "A controller has filled keys that the chart declares, and a rollback or an upgrade would reset them. " +
			"Save those first (--show-info lists them), then deploy the release again. Its revisions:",
		Command: helm(context, release, "history"),
	}
}

// fieldsThroughHelm advises a rollback for the values that a patch may not hold, if it would restore them.
func fieldsThroughHelm(context string, release report.Release, object report.Resource) *Advice {
	if _, barred := noRollback(context, release); barred || object.Origin != "" || (!release.ServerSide && !mergedGroups[object.Group()]) {
		return nil
	}
	return new(rollback(context, release, report.TypeChanged))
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
	case release.TargetNamespace != "" && release.TargetNamespace != release.Namespace:
		return Advice{Text: fmt.Sprintf("Have the tool that installed the release, such as Flux, deploy it again. "+
			"Do not use helm rollback: it would create objects in namespace %s, not %s.", release.Namespace, release.TargetNamespace)}, true
	case release.Status == "uninstalling":
		return Advice{Text: "An uninstall did not finish. If it was meant, run helm uninstall again. See what happened:", Command: history}, true
	case release.Status != "deployed" && release.ComparedRevision == release.Revision:
		return Advice{Text: "No revision is deployed. Find the cause, then upgrade, roll back or install again:", Command: history}, true
	default:
		return Advice{}, false
	}
}

func rollback(context string, release report.Release, about report.Type) Advice {
	advice := Advice{
		Text:    "Have Helm apply the whole release again, which also runs its rollback hooks:",
		Command: helm(context, release, "rollback", fmt.Sprint(release.ComparedRevision)),
	}
	switch {
	case strings.HasPrefix(release.Status, "pending"):
		advice.Text = "Make sure that no Helm operation is still running, then go back to the last deployed revision:"
	case about == report.TypeRelease:
		advice.Text = "Upgrade again once the cause is fixed, or go back to the last deployed revision:"
	}
	return advice
}

func helm(context string, release report.Release, verb string, more ...string) string {
	flags := []string{"-n", release.Namespace}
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
