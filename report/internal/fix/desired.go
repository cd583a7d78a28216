package fix

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/driftscan/driftscan/report"
)

// adviseAgainstDesired advises on a difference between Helm's record and the desired state. Only a person knows which
// side is right, so the advice names both ways.
func (a *releaseAdvisor) adviseAgainstDesired(f *report.Finding) Advice {
	scan, release := a.scan, a.release
	deploy, advice := "deploy the desired state", Advice{}
	isTerraforms := release.Deployer == report.Terraform
	switch {
	case isTerraforms && f.IsWithin(report.FieldChart) && f.Field != report.FieldChart+".version" && f.Field != report.FieldChart+".name":
		deploy = "raise the chart's version, and apply"
		advice = advice.but("Terraform does not see a change to a chart's files.")
	case f.Source != nil && f.Source.Address != "":
		deploy = "apply " + f.Source.Address
	}
	if f.Reused {
		advice = advice.but("A deploy reuses the release's values: set the key, or have the deployer reset them.")
	}

	switch {
	case f.WriteOnly:
		return say("Raise set_wo_revision, and apply.",
			"Any other upgrade drops the values of set_wo. If the resource no longer has any, remove set_wo_revision.")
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
	case f.Field == report.FieldDeclared && isTerraforms:
		return say("Keep or remove it in Terraform.")
	case f.Field == report.FieldDeclared:
		return say("List it, or uninstall it.").run(helmHistory(scan.Context, release))
	case f.Moved == report.SideRelease && isTerraforms && !f.IsWithin(report.FieldChart) && !f.Reused:
		// A plan compares the values only with Terraform's own state.
		deploy = "have Terraform upgrade the release"
		advice = advice.but("No plan shows this change, and the next upgrade by Terraform undoes it.")
	}

	if rollback := a.adviseTerraformsRevision(); rollback != nil && f.Moved == report.SideRelease {
		deploy = fmt.Sprintf("roll back to revision %d", release.DeployerRevision)
		advice.Rollback, advice.Caution = rollback, a.cautionFor(f, true)
	}

	undo := "To undo it, " + deploy + ". "
	switch {
	case !f.IsWithin(report.FieldChart):
		advice.Text, advice.adopts = undo+"To keep it, adopt it.", true
		return advice.run(adoptCommand(scan, release, f))
	case isTerraforms:
		advice.Text = undo + "To keep it, give Terraform its chart."
	default:
		advice.Text = undo + "To keep it, put its chart there."
	}
	return advice.run(helmHistory(scan.Context, release))
}

// adviseTerraformsRevision advises a rollback to the last revision that Terraform made. It returns nil if that is not known or not safe.
func (a *releaseAdvisor) adviseTerraformsRevision() *Advice {
	if a.release.DeployerRevision == 0 || a.release.Status != "deployed" {
		return nil
	}
	if _, isUnsafe := a.insteadOfRollback(); isUnsafe || a.hasImmutableDrift || a.mustStand != "" || a.hasAcceptedHotfix {
		return nil
	}

	revision := strconv.Itoa(a.release.DeployerRevision)
	advice := say("Go back to revision "+revision+", Terraform's last.",
		"A rollback runs its hooks, and undoes all that was changed with Helm since, and later edits too.")
	return new(a.withRollback(advice, revision))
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
