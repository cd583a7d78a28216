package fix

import (
	"fmt"
	"strings"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
)

// kubectl returns a kubectl command on one object.
func kubectl(kubeContext, verb string, object report.Resource, flags ...string) string {
	start := kubectlInContext(kubeContext)
	if object.Namespace != "" {
		start = append(start, "-n", object.Namespace)
	}

	// The version matters, since a patch's paths are those of that version. kubectl reads a version only from an argument
	// with two dots, so the core group ends in a dot, as in "service.v1.".
	// https://github.com/kubernetes/apimachinery/blob/v0.37.1/pkg/runtime/schema/group_version.go#L24-L37
	version := strings.TrimPrefix(object.APIVersion, object.Group()+"/")
	kind := strings.ToLower(object.Kind) + "." + version + "." + object.Group()
	return display.ShellCommand(append(start, verb), []string{kind, object.Name}, flags...)
}

// kubectlInContext returns the first words of a kubectl command.
func kubectlInContext(kubeContext string) []string {
	if kubeContext == "" {
		return []string{"kubectl"}
	}
	return []string{"kubectl", "--context", kubeContext}
}

func helmHistory(kubeContext string, release report.Release) string {
	return releaseCommand(release, []string{"helm", "history"}, []string{release.Name}, helmFlags(kubeContext, release))
}

// helmGet returns a `helm get` command for one part of a release, such as "hooks".
func helmGet(kubeContext string, release report.Release, part string, flags ...string) string {
	start := []string{"helm", "get", part}
	return releaseCommand(release, start, []string{release.Name}, helmFlags(kubeContext, release, flags...))
}

// helmFlags returns the flags that select a release's namespace and cluster, with a command's own flags between them.
func helmFlags(kubeContext string, release report.Release, own ...string) []string {
	flags := append([]string{"-n", release.Namespace}, own...)
	if kubeContext != "" {
		flags = append(flags, "--kube-context", kubeContext)
	}
	return flags
}

// releaseCommand returns a command line that reads a release's records. It sets HELM_DRIVER if they are not in Secrets.
func releaseCommand(release report.Release, start, operands, flags []string) string {
	line := display.ShellCommand(start, operands, flags...)
	if release.Storage == report.StorageConfigMap || release.Storage == report.StorageSQL {
		return "HELM_DRIVER=" + string(release.Storage) + " " + line
	}
	return line
}

// guardRevision wraps a command so that it refuses to run unless the release is still as it was scanned. By the time
// someone reads the report, a rollback to the scanned revision can be a downgrade.
//
// The time of the install tells the release from another of the same name: one that was installed again, or one in
// whichever cluster the user's context now points to.
func guardRevision(kubeContext string, release report.Release, command string) string {
	template := "{{.Release.Version}} {{.Release.Info.Status}}"
	scanned := fmt.Sprintf("%d %s", release.Revision, release.Status)
	if release.Record != nil && !release.Record.InstalledAt.IsZero() {
		template += " {{.Release.Info.FirstDeployed.Unix}}"
		scanned += fmt.Sprintf(" %d", release.Record.InstalledAt.Unix())
	}

	query := helmGet(kubeContext, release, "all", "--template", template)
	refusal := fmt.Sprintf("Refused: this is not revision %d of %s as it was scanned. Check the context, and scan again.",
		release.Revision, release.Ref())
	return fmt.Sprintf(`if test "$(%s)" = %s; then %s; else echo %s >&2; false; fi`,
		query, display.ShellWord(scanned), command, display.ShellWord(refusal))
}
