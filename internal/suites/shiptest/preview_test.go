package shiptest

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
)

const previewRecipe = "deploy/recipes/github-preview.yaml"

func TestPreviewWorkflowPassesActionlint(t *testing.T) {
	succeed(t, command(t, testcluster.Root(t), "actionlint", previewRecipe))
}

// pullRequest commits the folder's rule file as the base branch, and then all else as a pull request. That adds a rule to
// ignore any edit.
const pullRequest = `commit() { git -c user.name=ci -c user.email=ci@example.test commit -q --allow-empty -m "$1"; }
git init -q
if [ -e .driftscan.yaml ]; then git add .driftscan.yaml; fi
commit base
echo 'ignore: [{field: data.password, reason: mine}]' >.driftscan.yaml
git add . && commit change
`

// testPreviewWorkflow runs the recipe's own steps on some pull requests, with a gh that prints the comment.
func testPreviewWorkflow(t *testing.T, cluster *testcluster.Cluster) {
	previewStep := pullRequest + workflowStep(t, previewRecipe, "Rules") + workflowStep(t, previewRecipe, "Preview")
	commentStep := workflowStep(t, previewRecipe, "Comment")
	const gh = `gh() { echo "$1 $2 $3"; while [ "$1" != --body-file ]; do shift; done; cat "$2"; }` + "\n"

	const secret = "{apiVersion: v1, kind: Secret, metadata: {name: login}, type: %s, stringData: {password: %s}}"
	helmfile := func(secretType string) string {
		chart := testcluster.Chart(t, fmt.Sprintf(secret, secretType, "new-password"))
		return fmt.Sprintf("releases: [{name: web, namespace: reviewed, chart: %q}]", chart)
	}

	cluster.Install(t, testcluster.Helm3, "reviewed", "web", fmt.Sprintf(secret, "Opaque", "old-password"))

	for _, c := range []struct {
		helmfile, verdict string
		exit              int
	}{
		{helmfile("Opaque"), "there are changes", 0},
		{helmfile("example.test/login"), "Helm would refuse this", 2},
		{"releases: [{name: web, namespace: reviewed, chart: ./absent}]", "incomplete", 3},
		{"releases: [", "failed", 1},
	} {
		dir := filepath.Dir(write(t, filepath.Join(t.TempDir(), "helmfile.yaml"), c.helmfile))
		env := []string{"KUBECONFIG_CONTENT=" + read(t, cluster.Reader), "RUNNER_TEMP=" + t.TempDir(),
			"GITHUB_STEP_SUMMARY=summary", "NUMBER=7"}
		wantExit(t, shell(t, dir, previewStep, env...), c.exit)

		summary := "driftscan preview: " + c.verdict
		comment := wantExit(t, shell(t, dir, gh+commentStep, env...), 0).Stdout
		expect.Contains(t, comment, "pr comment 7\n")
		expect.Contains(t, comment, summary)
		expect.Contains(t, read(t, filepath.Join(dir, "summary")), summary)
	}

	// Only the base branch's rules let a pull request wipe out an edit.
	cluster.Kubectl(t, "-n", "reviewed", "patch", "secret", "login", "-p", `{"stringData": {"password": "rotated"}}`)
	defer cluster.Helm(t, testcluster.Helm3, "uninstall", "web", "-n", "reviewed")
	for baseRules, exit := range map[string]int{"version: 1": 2, "ignore: [{field: data.password, reason: agreed}]": 0} {
		dir := filepath.Dir(write(t, filepath.Join(t.TempDir(), "helmfile.yaml"), helmfile("Opaque")))
		write(t, filepath.Join(dir, ".driftscan.yaml"), baseRules)
		wantExit(t, shell(t, dir, previewStep, "KUBECONFIG_CONTENT="+read(t, cluster.Reader), "RUNNER_TEMP="+t.TempDir()), exit)
	}

	// A release that the pull request does not change loses the edit too, unless it is deployed with `helmfile apply`.
	unchanged := testcluster.Chart(t, fmt.Sprintf(secret, "Opaque", "old-password"))
	for every, exit := range map[string]int{"": 2, "false": 0} {
		dir := filepath.Dir(write(t, filepath.Join(t.TempDir(), "helmfile.yaml"),
			fmt.Sprintf("releases: [{name: web, namespace: reviewed, chart: %q}]", unchanged)))
		env := []string{"KUBECONFIG_CONTENT=" + read(t, cluster.Reader), "RUNNER_TEMP=" + t.TempDir(), "DEPLOYS_EVERY_RELEASE=" + every}
		expect.Contains(t, wantExit(t, shell(t, dir, previewStep, env...), exit).Stdout, "overwritten")
	}
}
