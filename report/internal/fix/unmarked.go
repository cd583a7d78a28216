package fix

import (
	"fmt"
	"strings"

	"github.com/driftscan/driftscan/internal/shell"
	"github.com/driftscan/driftscan/report"
)

// This file advises on what a rollback does not touch: the crds folder, hooks, and the objects of others.

// applyDefinition advises to apply a file of the crds folder. It takes the file from the release's record, since a
// report does not know where the chart came from.
func applyDefinition(context string, release report.Release, object report.Resource) Advice {
	apply := []string{"kubectl"}
	if context != "" {
		apply = append(apply, "--context", context)
	}
	applying := shell.Command(append(apply, "apply"), nil, "--server-side", "--force-conflicts", "-f", "-")

	const lead = "Helm installs a chart's crds folder once, and never updates it. Read the chart's upgrade notes, then apply the definition"
	if release.Storage == report.StorageSQL {
		showing := shell.Command([]string{"helm", "show", "crds"}, []string{release.Chart}, "--version", release.ChartVersion)
		return Advice{
			Text:    lead + "s, with the chart's address in place of its name.",
			Command: whileUnchanged(context, release, showing+" | "+applying),
		}
	}

	record := report.Resource{
		APIVersion: "v1",
		Kind:       string(release.Storage),
		Namespace:  release.Namespace,
		Name:       fmt.Sprintf("sh.helm.release.v1.%s.v%d", release.Name, release.ComparedRevision),
	}
	steps := []string{kubectl(context, "get", record, "-o", "jsonpath={.data.release}"), "base64 -d"}
	if release.Storage == report.StorageSecret {
		steps = append(steps, "base64 -d")
	}
	_, file, _ := strings.Cut(object.Template, "/")
	pick := shell.Command([]string{"jq"}, nil, "-r", "--arg", "file", file, ".chart.files[] | select(.name == $file).data | @base64d")
	return Advice{
		Text:    lead + " from the release's record.",
		Command: whileUnchanged(context, release, strings.Join(append(steps, "gunzip", pick, applying), " | ")),
	}
}

func missingHook(context string, release report.Release) Advice {
	return Advice{
		Text: "Only its hook makes this object, and a rollback may not run that. Restore it from a backup, or create it " +
			"from the revision in which the hook ran. The command prints the hooks of the newest, with any secrets in them.",
		Command: helm(context, release, "get hooks"),
	}
}

func attached(context string, object report.Resource) Advice {
	return Advice{
		Text:    "Add it to the chart if it is wanted, and delete it if not. Look at it first.",
		Command: kubectl(context, "describe", object),
	}
}
