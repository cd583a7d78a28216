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
	const lead = "Helm installs a chart's crds folder once, and never updates it. If another chart installed this one, " +
		"upgrade it there. Otherwise read the chart's upgrade notes, then "
	text := lead + "apply the definition from the release's record."
	read := readFromRecord(kubeContext, release, object.Template)

	// kubectl cannot read a record from a database.
	if release.Storage == report.StorageSQL {
		text = lead + "apply the definitions, with the chart's address in place of its name."
		read = display.ShellCommand([]string{"helm", "show", "crds"}, []string{release.Chart}, "--version", release.ChartVersion)
	}

	start := append(kubectlInContext(kubeContext), "apply")
	apply := display.ShellCommand(start, nil, "--server-side", "--force-conflicts", "-f", "-")
	return Advice{Text: text, Command: guardRevision(kubeContext, release, read+" | "+apply)}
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
	return Advice{
		Text: "Only its hook makes this object, and a rollback may not run that. Restore it from a backup, or create it " +
			"from the revision in which the hook ran. The command prints the hooks of the newest, with any secrets in them.",
		Command: helmGet(kubeContext, release, "hooks"),
	}
}

func adviseAttached(kubeContext string, object report.Resource) Advice {
	return Advice{
		Text:    "Add it to the chart if it is wanted, and delete it if not. Look at it first.",
		Command: kubectl(kubeContext, "describe", object),
	}
}

// adviseUnlisted advises on an object that no manifest declares. Its command only describes the object, and does not
// delete it: the object may hold the only copy of someone's data.
func adviseUnlisted(kubeContext string, object report.Resource, hasRecord bool) Advice {
	text := "Add it to the chart if it is wanted, or delete it if it was left behind. Look at it first."
	if !hasRecord {
		text = "Helm has no record of its release. Install the release again to adopt it, or delete it. Look at it first."
	}
	return Advice{Text: text, Command: kubectl(kubeContext, "describe", object)}
}
