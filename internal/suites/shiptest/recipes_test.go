package shiptest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	"sigs.k8s.io/yaml"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
)

func TestGitHubWorkflowPassesActionlint(t *testing.T) {
	succeed(t, command(t, testcluster.Root(t), "actionlint", "deploy/recipes/github.yaml", ".github/workflows/release.yaml"))
}

// workflowStep returns the script of a named step of a GitHub workflow.
func workflowStep(t *testing.T, path, name string) string {
	t.Helper()
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Name, Run string } }
	}
	must(t, yaml.Unmarshal([]byte(read(t, inRepository(t, path))), &workflow))
	for _, job := range workflow.Jobs {
		for _, step := range job.Steps {
			if step.Name == name {
				return step.Run
			}
		}
	}

	t.Fatalf("%s has no step %s", path, name)
	return ""
}

// testInstallSteps has each recipe install from a folder of releases, and refuse an archive that is not the published one.
func testInstallSteps(t *testing.T, dist string) {
	if platform != "linux-amd64" {
		t.Skip("the recipes are for Linux on amd64")
	}

	var gitlab struct {
		Driftscan struct {
			BeforeScript []string `json:"before_script"`
		}
	}
	must(t, yaml.Unmarshal([]byte(read(t, inRepository(t, "deploy/recipes/gitlab.yaml"))), &gitlab))
	scripts := gitlab.Driftscan.BeforeScript
	for _, workflow := range []string{"deploy/recipes/github.yaml", previewRecipe} {
		scripts = append(scripts, workflowStep(t, workflow, "Install")+`PATH=$(cat "$GITHUB_PATH"):$PATH`+"\n")
	}

	files := http.StripPrefix("/v"+released, http.FileServer(http.Dir(dist)))
	for _, isTampered := range []bool{false, true} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if isTampered {
				r.URL.Path = strings.Replace(r.URL.Path, plainArchive, pluginArchive, 1)
			}
			files.ServeHTTP(w, r)
		}))
		for _, script := range scripts {
			result := shell(t, t.TempDir(), script+"driftscan version", "DRIFTSCAN_VERSION="+released,
				"DRIFTSCAN_RELEASES="+server.URL,
				"RUNNER_TEMP="+t.TempDir(), "GITHUB_PATH=path", "TMPDIR="+t.TempDir())
			if strings.Contains(result.Stdout, "driftscan "+released+"\n") == isTampered {
				t.Errorf("tampered with: %t; got %s%v", isTampered, result.Stdout, result)
			}
		}
		server.Close()
	}
}

// testPipelines runs the scan step of each CI recipe: as a user who may read everything, and as one who may read only
// Helm's records, whose scan is incomplete.
func testPipelines(t *testing.T, cluster *testcluster.Cluster) {
	confined := cluster.User(t, "confined", testcluster.Grant{Rules: []rbacv1.PolicyRule{
		{Verbs: []string{"get", "list"}, APIGroups: []string{""}, Resources: []string{"secrets"}},
	}})
	var gitlab struct{ Driftscan struct{ Script []string } }
	must(t, yaml.Unmarshal([]byte(read(t, inRepository(t, "deploy/recipes/gitlab.yaml"))), &gitlab))
	scanStep := workflowStep(t, "deploy/recipes/github.yaml", "Scan")

	for _, user := range []struct {
		kubeconfig, rule string
		githubExit       int
	}{{cluster.Reader, "config-changed/medium", 0}, {confined, "scan-error-forbidden/medium", 3}} {
		dir := t.TempDir()
		wantExit(t, shell(t, dir, scanStep, "KUBECONFIG_CONTENT="+read(t, user.kubeconfig), "RUNNER_TEMP="+t.TempDir(),
			"GITHUB_STEP_SUMMARY=summary"), user.githubExit)
		expect.Contains(t, read(t, filepath.Join(dir, "drift.sarif")), user.rule)
		expect.Contains(t, read(t, filepath.Join(dir, "summary")), "ledger")

		dir = t.TempDir()
		wantExit(t, shell(t, dir, strings.Join(gitlab.Driftscan.Script, "\n"), "KUBECONFIG="+user.kubeconfig), 0)
		expect.Contains(t, read(t, filepath.Join(dir, "drift.sarif")), user.rule)
	}

	// With a helmfile in the repository, GitHub's alerts point at it.
	helmfile := write(t, filepath.Join(t.TempDir(), "helmfile.yaml"),
		"releases:\n- {name: web, namespace: shop, chart: repo/app}\n")
	dir := filepath.Dir(helmfile)
	wantExit(t, shell(t, dir, scanStep, "KUBECONFIG_CONTENT="+read(t, cluster.Reader), "RUNNER_TEMP="+t.TempDir(),
		"GITHUB_STEP_SUMMARY=summary"), 0)
	expect.Contains(t, read(t, filepath.Join(dir, "drift.sarif")), `{"uri":"helmfile.yaml"},"region":{"startLine":2}`)

	script := strings.Join(gitlab.Driftscan.Script, "\n")
	wantExit(t, shell(t, t.TempDir(), script), 1)
	wantExit(t, shell(t, t.TempDir(), strings.Replace(script, " scan ", " scan -n shpo ", 1), "KUBECONFIG="+cluster.Reader), 3)
}

// TestRecipesTellChatOfAFailure runs each CI recipe with no kubeconfig, and as if driftscan had not started.
func TestRecipesTellChatOfAFailure(t *testing.T) {
	testcluster.Program(t, "curl")
	room := &chat{}
	webhook := httptest.NewServer(room)
	defer webhook.Close()
	env := []string{
		"SLACK_WEBHOOK=" + webhook.URL, "KUBECONFIG_CONTENT=", "RUNNER_TEMP=" + t.TempDir(), "GITHUB_STEP_SUMMARY=summary",
		"GITHUB_SERVER_URL=https://ci.test", "GITHUB_REPOSITORY=a/b", "GITHUB_RUN_ID=7", "CI_JOB_URL=https://ci.test/a/b/actions/runs/7",
	}
	var gitlab struct {
		Driftscan struct {
			Script      []string
			AfterScript []string `json:"after_script"`
		}
	}
	must(t, yaml.Unmarshal([]byte(read(t, inRepository(t, "deploy/recipes/gitlab.yaml"))), &gitlab))
	afterScript := gitlab.Driftscan.AfterScript[0]

	for _, test := range []struct{ script, want string }{
		{workflowStep(t, "deploy/recipes/github.yaml", "Scan"), "The run failed"},
		{workflowStep(t, "deploy/recipes/github.yaml", "Tell chat"), "did not start"},
		{"(" + strings.Join(gitlab.Driftscan.Script, "\n") + ") || true\n" + afterScript, "The run failed"},
		{afterScript, "did not start"},
	} {
		result := shell(t, t.TempDir(), test.script, env...)
		got := room.take()
		if len(got) != 1 || !strings.Contains(got[0], test.want) || !strings.Contains(got[0], "<https://ci.test/a/b/actions/runs/7>") {
			t.Errorf("want one message with %q and the link, got %q after %v", test.want, got, result)
		}
	}
}

// defectDojo takes an upload with the key "right", and answers with what it got.
func defectDojo(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Authorization") != "Token right" {
		http.Error(w, "Invalid token.", http.StatusForbidden)
	} else if file, _, err := r.FormFile("file"); err == nil {
		content, _ := io.ReadAll(file)
		fmt.Fprintln(w, r.Method, r.URL.Path, r.FormValue("scan_type"), r.FormValue("product_name"), string(content))
	}
}

func TestDefectDojoScript(t *testing.T) {
	testcluster.Program(t, "curl")
	const sarif = `{"version": "2.1.0"}`
	dojo := listen(t, http.HandlerFunc(defectDojo))
	upload := func(token string) testcluster.Result {
		cmd := command(t, t.TempDir(), "sh", inRepository(t, "deploy/recipes/defectdojo.sh"), "@prod eu",
			write(t, filepath.Join(t.TempDir(), "eu, prod.sarif"), sarif))
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "DOJO_URL=" + dojo + "/", "DOJO_TOKEN=" + token}
		return testcluster.Run(t, cmd)
	}

	expect.Contains(t, wantExit(t, upload("right"), 0).Stdout, "POST /api/v2/reimport-scan/ SARIF @prod eu "+sarif)
	if refused := upload("wrong"); refused.Code == 0 || !strings.Contains(refused.Stdout, "Invalid token.") {
		t.Errorf("want a refused upload to fail with the server's reason, got %v", refused)
	}
}

// testVolumeRecipe checks that the pod for fetching reports is admitted, and mounts the chart's claim.
func testVolumeRecipe(t *testing.T, r release) {
	r.Kubectl(t, "-n", r.namespace, "apply", "-f", inRepository(t, "deploy/recipes/reports-pod.yaml"))
	claim := r.Kubectl(t, "-n", r.namespace, "get", "pod", "driftscan-reports", "-o", "jsonpath={..claimName}")
	expect.Contains(t, r.Kubectl(t, "-n", r.namespace, "get", "pvc", "-o", "name"), "/"+claim+"\n")
}

func TestLibraryPageShowsTheExample(t *testing.T) {
	expect.Contains(t, read(t, inRepository(t, "docs/reference/library.md")),
		"```go\n"+read(t, inRepository(t, "scanner/example_test.go"))+"```")
}
