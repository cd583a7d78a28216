package fix

import (
	"strings"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
)

// This file advises on the objects that a rollback does not touch: those of the crds folder and of hooks, and unlisted
// and attached ones.

// adviseDefinition advises applying a file of the chart's crds folder, which Helm installs once and never upgrades.
// https://github.com/helm/helm/blob/v3.22.1/pkg/action/install.go#L161-L182
//
// The command takes the file from the release's record, since a report does not know where the chart came from.
func adviseDefinition(kubeContext string, release report.Release, object report.Resource) Advice {
	advice := say("Apply the definition as the chart has it.", "Helm never updates a chart's crds folder. "+
		"Read the chart's upgrade notes first. If another chart installed the definition, upgrade it there.")
	read := readFromRecord(kubeContext, release, object.Template)

	// kubectl cannot read a record from a database.
	if release.Storage == report.StorageSQL {
		advice = advice.but("Put the chart's address in place of its name. The command applies all of its definitions.")
		read = display.ShellCommand([]string{"helm", "show", "crds"}, []string{release.Chart}, "--version", release.ChartVersion)
	}

	start := append(kubectlInContext(kubeContext), "apply")
	apply := display.ShellCommand(start, nil, "--server-side", "--force-conflicts", "-f", "-")
	return advice.run(guardRevision(kubeContext, release, read+" | "+apply), "kubectl", "apply", "--server-side")
}

// readFromRecord returns a pipeline that prints a file of the chart in a release's record. The file is named as in
// Resource.Template, which starts with the chart's name.
//
// Helm stores a record as JSON, gzipped and then in base64. A Secret adds a second layer of base64.
// https://github.com/helm/helm/blob/v3.22.1/pkg/storage/driver/util.go#L37-L53
func readFromRecord(kubeContext string, release report.Release, template string) string {
	record := release.RecordObject(release.ComparedRevision)
	steps := []string{kubectl(kubeContext, "get", record, "-o", "jsonpath={.data.release}"), "base64 -d"}
	if release.Storage == report.StorageSecret {
		steps = append(steps, "base64 -d")
	}

	const filter = ".chart.files[] | select(.name == $file).data | @base64d"
	_, file, _ := strings.Cut(template, "/")
	steps = append(steps, "gunzip", display.ShellCommand([]string{"jq"}, nil, "-r", "--arg", "file", file, filter))
	return strings.Join(steps, " | ")
}

func adviseMissingHook(kubeContext string, release report.Release) Advice {
	return say("Restore it from a backup, or from its hook.",
		"A rollback may not run the hook. The command prints the newest revision's hooks, with any secrets in them.",
	).run(helmGet(kubeContext, release, "hooks"))
}

// adviseUndeclared advises on an object that no manifest declares. Its command only describes the object, and does not
// delete it: the object may hold the only copy of someone's data.
func (a *releaseAdvisor) adviseUndeclared(f *report.Finding) Advice {
	advice := say("Add it to the chart, or delete it.")
	switch {
	case f.Writer() != "":
		advice = advice.but("It was written by " + f.Writer() + ": if that is meant to manage it, change it there.")
	case f.Type == report.TypeUnlisted && !a.hasRecord:
		advice = say("Install the release again, or delete the object.")
	}
	return advice.run(kubectl(a.scan.Context, "describe", *f.Resource))
}
