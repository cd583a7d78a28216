package fix

import (
	"slices"

	"github.com/driftscan/driftscan/report"
)

// adviseAgainstDesired advises on a difference between Helm's record and the desired state. Only a person knows which
// side is right, so no command here writes.
func adviseAgainstDesired(scan report.Cluster, release report.Release, f *report.Finding) Advice {
	deploy, advice := "deploy the desired state", Advice{}
	if f.Source != nil && f.Source.Address != "" {
		deploy = "apply " + f.Source.Address
		if f.IsWithin(report.FieldChart) && f.Field != report.FieldChart+".version" && f.Field != report.FieldChart+".name" {
			advice = advice.but("Terraform sees no change until you raise the chart's version.")
		}
	}
	if f.Reused {
		advice = advice.but("A deploy reuses the release's values: set the key, or have the deployer reset them.")
	}

	switch {
	case f.AlreadyLive:
		advice.Text = "Only Helm's record is behind: " + deploy + "."
		if release.MayConflict() {
			advice = advice.but(report.SharedFieldWarning)
		}
		return advice
	case f.Moved == report.SideDesired:
		advice.Text = "Not deployed yet: " + deploy + "."
		return advice
	case f.Field == report.FieldInstalled:
		return say("Deploy it, or stop listing it.")
	case f.Field == report.FieldDeclared && release.Deployer == report.Terraform:
		return say("Keep or remove it in Terraform.")
	case f.Field == report.FieldDeclared:
		return say("List it, or uninstall it.").run(helmHistory(scan.Context, release))
	case f.IsWithin(report.FieldChart):
		advice.Text = "To undo it, " + deploy + ". To keep it, put its chart there."
		return advice.run(helmHistory(scan.Context, release))
	case f.Moved == report.SideRelease && release.Deployer == report.Terraform && !f.Reused:
		// A plan compares the values only with Terraform's own state.
		deploy = "roll back to Terraform's last revision"
		advice = advice.but("No plan shows this change, and the next upgrade by Terraform undoes it.")
	}

	advice.Text, advice.adopts = "To undo it, "+deploy+". To keep it, adopt it.", true
	return advice.run(adoptCommand(scan, release, f))
}

// adoptCommand returns the `driftscan adopt` command for some findings of a release, with the files and the cluster of its scan. It returns
// "" if the desired state came from standard input, which a command cannot repeat.
func adoptCommand(scan report.Cluster, release report.Release, findings ...*report.Finding) string {
	if slices.Contains(scan.Scope.Desired, "-") {
		return ""
	}

	flags := []string{"-n", release.Namespace}
	for _, file := range scan.Scope.Desired {
		flags = append(flags, "--desired", file)
	}
	for _, target := range scan.Scope.Targets {
		flags = append(flags, "--target", target)
	}

	// A difference without effects that is not low was not rendered, so its chart is probably not at hand.
	if slices.ContainsFunc(findings, func(f *report.Finding) bool { return len(f.Effects) == 0 && f.Severity != report.Low }) {
		flags = append(flags, "--download-charts")
	}

	if slices.ContainsFunc(findings, func(f *report.Finding) bool { return f.Moved != report.SideRelease }) {
		for _, f := range findings {
			flags = append(flags, "--finding", f.ID)
		}
	}
	if scan.Context != "" {
		flags = append(flags, "--kube-context", scan.Context)
	}
	if scan.Context != scan.Name {
		flags = append(flags, "--cluster-name", scan.Name)
	}
	return releaseCommand(release, []string{"driftscan", "adopt"}, []string{release.Name}, flags)
}
