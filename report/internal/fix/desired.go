package fix

import (
	"slices"

	"github.com/driftscan/driftscan/report"
)

// adviseAgainstDesired advises on a difference between Helm's record and the desired state. Only a person knows which
// side is right, so no command here writes. A rollback would not help either: it deploys the same record again.
func adviseAgainstDesired(scan report.Cluster, release report.Release, f *report.Finding) Advice {
	switch {
	case f.Field == report.FieldInstalled:
		return Advice{Text: "Deploy the release if it is wanted, and otherwise take it out of the desired state."}
	case f.Field == report.FieldDeclared:
		return Advice{
			Text:    "Add the release to the desired state if it is wanted, and otherwise uninstall it.",
			Command: helmHistory(scan.Context, release),
		}
	case f.IsWithin(report.FieldChart):
		return Advice{
			Text:    "If git is right, deploy it. If the release is, commit its chart.",
			Command: helmHistory(scan.Context, release),
		}
	case slices.Contains(scan.Scope.Desired, "-"):
		// The desired state came from standard input, which a command cannot repeat.
		return Advice{
			Text: "If git is right, deploy it. If the release is, `driftscan adopt` prints the patch for its values files.",
		}
	default:
		return Advice{
			Text:    "If git is right, deploy it. If the release is, `driftscan adopt` prints the patch for git.",
			Command: adoptCommand(scan, release, f),
		}
	}
}

// adoptCommand returns the `driftscan adopt` command for a release, with the files and the cluster of its scan.
func adoptCommand(scan report.Cluster, release report.Release, f *report.Finding) string {
	flags := []string{"-n", release.Namespace}
	for _, file := range scan.Scope.Desired {
		flags = append(flags, "--desired", file)
	}

	// A difference without effects that is not low was not rendered, so its chart is probably not at hand.
	if len(f.Effects) == 0 && f.Severity != report.Low {
		flags = append(flags, "--download-charts")
	}

	if scan.Context != "" {
		flags = append(flags, "--kube-context", scan.Context)
	}
	if scan.Context != scan.Name {
		flags = append(flags, "--cluster-name", scan.Name)
	}
	return releaseCommand(release, []string{"driftscan", "adopt"}, []string{release.Name}, flags)
}
