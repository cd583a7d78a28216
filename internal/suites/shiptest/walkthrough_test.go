package shiptest

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
)

// TestFromScanToGate has a control plane of its own, since the walk-through scans all of it.
func TestFromScanToGate(t *testing.T) {
	t.Parallel()
	cluster := testcluster.Start(t)
	t.Run("walk-through", func(t *testing.T) { testWalkthrough(t, cluster) })
	t.Run("preview workflow", func(t *testing.T) { testPreviewWorkflow(t, cluster) })
}

// beforeTheWalkthrough leaves the repository and the cluster as docs/guide/first-scan.md finds them.
const beforeTheWalkthrough = `git init -q && git add . && git commit -qm 'Add the shop'
for release in cart web worker; do helm install $release ./chart -n shop --create-namespace -f values/$release.yaml; done
kubectl -n shop patch configmap cart -p '{"data": {"LOG_LEVEL": "debug"}}'
kubectl -n shop set image deployment/web app=registry.example.com/shop/app:2.8.1
kubectl -n shop label deployment/worker budget=retail`

// testWalkthrough follows docs/guide/first-scan.md block by block, and checks what each step brings about.
func testWalkthrough(t *testing.T, cluster *testcluster.Cluster) {
	cluster.StartControllers(t)
	w := newWalkthrough(t, cluster)
	w.mustRun(beforeTheWalkthrough)

	const (
		debugging = "shop/cart data.LOG_LEVEL"
		hotfix    = "shop/web spec.template.spec.containers[name=app].image"
		label     = "shop/worker metadata.labels.budget"
	)

	t.Log("The first scan finds the three edits.")
	w.wantOutputBlock(w.runBlock(2))
	w.wantDrift(debugging, hotfix, label)

	t.Log("The printed patch reverts one.")
	w.mustRun(regexp.MustCompile(`(?m)^ +kubectl .* patch .*`).FindString(w.runBlock(2)))
	w.wantDrift(hotfix, label)

	t.Log("The hotfix reaches git, and stays live.")
	w.writeBlock()
	w.runBlock(0)
	expect.Contains(t, w.mustRun("git show HEAD:values/web.yaml"), `tag: "2.8.1"`)
	expect.Contains(t, w.mustRun("kubectl -n shop get deployment/web -o jsonpath={..image}"), "app:2.8.1")
	w.wantDrift(label)

	t.Log("A rule accepts the last, and everything is committed.")
	w.writeBlock()
	w.wantOutputBlock(w.runBlock(0))
	w.wantDrift()
	if changes := w.mustRun("git status --short"); changes != "" {
		t.Errorf("not committed:\n%s", changes)
	}

	t.Log("The first night is quiet under the same rule, and the second finds the new edit.")
	nightly := release{node: node{Cluster: cluster, disk: t.TempDir()}, namespace: "driftscan"}
	w.runBlock(0)
	wantExit(t, nightly.run(t, w.podOf(nightly, "first-night")), 0)
	wantDrift(t, nightly.savedReport(t))
	w.runBlock(0)
	wantExit(t, nightly.run(t, w.podOf(nightly, "second-night")), 2)
	wantDrift(t, nightly.savedReport(t), hotfix+" new")

	t.Log("The gate fails until that edit is adopted.")
	w.wantOutputBlock(w.runBlock(2))
	w.runBlock(0)
	expect.Contains(t, read(t, filepath.Join(w.dir, "values/web.yaml")), `tag: "2.8.2"`)

	if len(w.blocks) > 0 {
		t.Errorf("the page has blocks that this test does not use: %q", w.blocks)
	}
}

// walkthrough is the reader's repository and cluster, and what is left of the page.
type walkthrough struct {
	t       *testing.T
	cluster *testcluster.Cluster
	dir     string
	blocks  []codeBlock
}

// codeBlock is a fenced block of Markdown.
type codeBlock struct{ language, text string }

func newWalkthrough(t *testing.T, cluster *testcluster.Cluster) *walkthrough {
	w := &walkthrough{t: t, cluster: cluster, dir: t.TempDir()}
	must(t, os.CopyFS(w.dir, os.DirFS("testdata/shop")))

	page := read(t, inRepository(t, "docs/guide/first-scan.md"))
	for _, match := range regexp.MustCompile("(?s)```(\\w*)\n(.*?)```").FindAllStringSubmatch(page, -1) {
		w.blocks = append(w.blocks, codeBlock{language: match[1], text: match[2]})
	}
	return w
}

// nextBlock takes the page's next block, which must be in the given language.
func (w *walkthrough) nextBlock(language string) string {
	w.t.Helper()
	if len(w.blocks) == 0 || w.blocks[0].language != language {
		w.t.Fatalf("want a block of %s next, but the rest of the page has %q", language, w.blocks)
	}

	block := w.blocks[0]
	w.blocks = w.blocks[1:]
	return block.text
}

// runBlock runs the next block, which must end with the given exit code, and returns its output.
func (w *walkthrough) runBlock(exitCode int) string {
	w.t.Helper()
	return wantExit(w.t, w.run(w.nextBlock("sh")), exitCode).Stdout
}

// writeBlock saves the next block as the file that its first line names in a comment.
func (w *walkthrough) writeBlock() {
	w.t.Helper()
	content := w.nextBlock("yaml")
	firstLine, _, _ := strings.Cut(content, "\n")
	write(w.t, filepath.Join(w.dir, strings.TrimPrefix(firstLine, "# ")), content)
}

// wantOutputBlock checks that the next block is an excerpt of the output, in which "…" stands for lines left out.
func (w *walkthrough) wantOutputBlock(output string) {
	w.t.Helper()
	ids := regexp.MustCompile(`\b[0-9a-f]{7}\b`) // these depend on the cluster's name
	for _, excerpt := range regexp.MustCompile(`(?m)^…\n`).Split(ids.ReplaceAllString(w.nextBlock("text"), "ID"), -1) {
		expect.Contains(w.t, ids.ReplaceAllString(output, "ID"), strings.TrimSuffix(excerpt, "\n"))
	}
}

// wantDrift checks that a scan from the repository has just these findings.
func (w *walkthrough) wantDrift(want ...string) {
	w.t.Helper()
	wantDrift(w.t, w.run("driftscan scan -o json").Report(w.t), want...)
}

// podOf waits for the one pod of a Job, and returns it.
func (w *walkthrough) podOf(r release, job string) corev1.Pod {
	w.t.Helper()
	eventually(w.t, "the Job has its pod", func() bool { return len(r.pods(w.t, job)) > 0 })
	return r.pods(w.t, job)[0]
}

// mustRun runs a script that must succeed, and returns its output.
func (w *walkthrough) mustRun(script string) string {
	w.t.Helper()
	return wantExit(w.t, w.run(script), 0).Stdout
}

// run runs a script in the repository, as the cluster's admin, with the programs and variables that the page assumes.
func (w *walkthrough) run(script string) testcluster.Result {
	w.t.Helper()
	const programs = `helm() { "$HELM" "$@"; }
kubectl() { "$KUBECTL" "$@"; }
git() { command git -c user.name=test -c user.email=test@example.com "$@"; }
`
	return shell(w.t, w.dir, programs+script,
		"KUBECONFIG="+w.cluster.Admin,
		"HELM="+testcluster.Program(w.t, string(testcluster.Helm3)),
		"KUBECTL="+testcluster.Program(w.t, "kubectl"),
		"CHART="+inRepository(w.t, "deploy/chart"),
		"IMAGE=registry.example.com/driftscan",
	)
}
