package shiptest

import (
	"fmt"
	"path/filepath"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/driftscan/driftscan/cmd/internal/testcluster"
)

const previewRecipe = "deploy/recipes/github-preview.yaml"

func TestPreviewWorkflowPassesActionlint(t *testing.T) {
	succeed(t, command(t, testcluster.Root(t), "actionlint", previewRecipe))
}

// TestPreviewWorkflow runs the recipe's own steps on some pull requests, with a gh that prints the comment.
func TestPreviewWorkflow(t *testing.T) {
	var workflow struct {
		Jobs struct {
			Preview struct{ Steps []struct{ Name, Run string } }
		}
	}
	must(t, yaml.Unmarshal([]byte(read(t, inRepository(t, previewRecipe))), &workflow))
	steps := map[string]string{}
	for _, step := range workflow.Jobs.Preview.Steps {
		steps[step.Name] = step.Run
	}
	const gh = `gh() { echo "$1 $2 $3"; while [ "$1" != --body-file ]; do shift; done; cat "$2"; }` + "\n"

	const secret = "{apiVersion: v1, kind: Secret, metadata: {name: login}, type: %s, stringData: {password: %s}}"
	helmfile := func(secretType string) string {
		chart := testcluster.Chart(t, fmt.Sprintf(secret, secretType, "new-password"))
		return fmt.Sprintf("releases: [{name: web, namespace: shop, chart: %q}]", chart)
	}
	cluster := testcluster.Start(t)
	cluster.Install(t, testcluster.Helm3, "shop", "web", fmt.Sprintf(secret, "Opaque", "old-password"))

	for _, c := range []struct {
		helmfile, verdict string
		exit              int
	}{
		{helmfile("Opaque"), "there are changes", 0},
		{helmfile("example.test/login"), "Helm would refuse this", 2},
		{"releases: [{name: web, namespace: shop, chart: ./absent}]", "incomplete", 3},
		{"releases: [", "failed", 1},
	} {
		dir := filepath.Dir(write(t, filepath.Join(t.TempDir(), "helmfile.yaml"), c.helmfile))
		env := []string{"KUBECONFIG_CONTENT=" + read(t, cluster.Reader), "RUNNER_TEMP=" + t.TempDir(), "GITHUB_STEP_SUMMARY=summary", "NUMBER=7"}
		wantExit(t, shell(t, dir, steps["Preview"], env...), c.exit)

		summary := "driftscan preview: " + c.verdict
		comment := wantExit(t, shell(t, dir, gh+steps["Comment"], env...), 0).Stdout
		wantIn(t, comment, "pr comment 7\n")
		wantIn(t, comment, summary)
		wantIn(t, read(t, filepath.Join(dir, "summary")), summary)
	}
}
