package fix

import (
	"slices"

	"github.com/driftscan/driftscan/internal/shell"
	"github.com/driftscan/driftscan/report"
)

// againstDesired advises on a difference between Helm's record and git. Only a person knows which side is right, so no
// command here writes. A rollback would not help either: it deploys the record again.
func againstDesired(scan report.Cluster, release report.Release, f *report.Finding) Advice {
	switch {
	case f.Field == report.FieldInstalled:
		return Advice{Text: "Deploy the release if it is wanted, and otherwise take it out of the desired state."}
	case f.Field == report.FieldDeclared:
		return Advice{
			Text:    "Add the release to the desired state if it is wanted, and otherwise uninstall it.",
			Command: helm(scan.Context, release, "history"),
		}
	case f.IsWithin(report.FieldChart):
		return Advice{
			Text:    "If git is right, deploy it. If the release is, commit its chart.",
			Command: helm(scan.Context, release, "history"),
		}
	case slices.Contains(scan.Scope.Desired, "-"):
		return Advice{Text: "If git is right, deploy it. If the release is, `driftscan adopt` prints the patch for its values files."}
	default:
		return Advice{Text: "If git is right, deploy it. If the release is, `driftscan adopt` prints the patch for git.", Command: adopt(scan, release, f)}
	}
}

func adopt(scan report.Cluster, release report.Release, f *report.Finding) string {
	flags := []string{"-n", release.Namespace}
	for _, file := range scan.Scope.Desired {
		flags = append(flags, "--desired", file)
	}
	// Without the chart, the difference could be critical for all that is known.
	if len(f.Effects) == 0 && f.Severity != report.Low {
		flags = append(flags, "--download-charts")
	}
	if scan.Context != "" {
		flags = append(flags, "--kube-context", scan.Context)
	}
	if scan.Context != scan.Name {
		flags = append(flags, "--cluster-name", scan.Name)
	}
	return withDriver(release, shell.Command([]string{"driftscan", "adopt"}, []string{release.Name}, flags...))
}
