package shiptest

import (
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
)

// chapter is a page of docs/guide or a section of one, with the function that follows it.
type chapter struct {
	name   string
	follow func(*reader)
}

// story has the chapters that go on from one another. Each of otherDeployers installs its own cart.
var (
	story = []chapter{
		{"first-scan.md", followFirstScan},
		{"deployers.md#Helm", followHelm},
		{"nightly.md", followNightly},
		{"pull-requests.md", followPullRequests},
		{"dashboards.md", followDashboards},
	}
	otherDeployers = []chapter{
		{"deployers.md#helmfile", followHelmfile},
		{"deployers.md#Terraform", followTerraform},
		{"deployers.md#Flux", followFlux},
		{"deployers.md#Argo CD", followArgoCD},
	}
)

func TestEveryBlockOfTheGuideIsInAChapter(t *testing.T) {
	followed := map[string]int{}
	for _, c := range slices.Concat(story, otherDeployers) {
		page, _, _ := strings.Cut(c.name, "#")
		followed[page] += len(blocksOf(t, c.name))
	}

	for _, page := range fileNames(t, inRepository(t, "docs/guide")) {
		if all := len(blocksOf(t, page)); all != followed[page] {
			t.Errorf("%s has %d blocks, of which TestGuide follows %d", page, all, followed[page])
		}
	}
}

func TestTheREADMEScansAsTheGuideDoes(t *testing.T) {
	readme := strings.ReplaceAll(read(t, inRepository(t, "README.md")), `\|`, "|")
	commands := regexp.MustCompile("`([^`\n]*driftscan scan[^`\n]*)`").FindAllStringSubmatch(readme, -1)
	if len(commands) == 0 {
		t.Error("the README shows no scan")
	}

	for _, command := range commands {
		expect.Contains(t, read(t, inRepository(t, "docs/guide/deployers.md")), "\n"+command[1]+"\n")
	}
}

// TestGuide follows docs/guide block by block, as the user alice, and checks what each step brings about. It has a control
// plane of its own, since the guide scans all of it.
func TestGuide(t *testing.T) {
	t.Parallel()
	cluster := testcluster.Start(t)
	cluster.StartControllers(t)
	env := []string{
		"KUBECONFIG=" + strings.TrimPrefix(cluster.People(t, "alice")[0], "ALICE="),
		"GIT_AUTHOR_NAME=alice", "GIT_COMMITTER_NAME=alice", "EMAIL=alice@example.com", "GOGC=400",
	}

	follow := func(c chapter, repository string) (isFollowed bool) {
		t.Run(c.name, func(t *testing.T) {
			r := &reader{t: t, cluster: cluster, dir: repository, bin: t.TempDir(), env: slices.Clone(env), blocks: blocksOf(t, c.name)}
			r.install("helm", string(testcluster.Helm3))
			r.install("kubectl", "kubectl")
			c.follow(r)
			if len(r.blocks) > 0 {
				t.Errorf("the chapter has blocks that this test does not use: %q", r.blocks)
			}
			isFollowed = true
		})
		return isFollowed
	}

	t.Run("preview workflow", func(t *testing.T) { testPreviewWorkflow(t, cluster) })

	cluster.Kubectl(t, "create", "namespace", "shop")
	for _, c := range otherDeployers {
		follow(c, newShop(t))
		cluster.Helm(t, testcluster.Helm3, "uninstall", "cart", "-n", "shop", "--ignore-not-found")
	}

	repository := newShop(t)
	for _, c := range story {
		if !follow(c, repository) {
			break
		}
	}
}

// newShop returns a folder with the guide's chart and values.
func newShop(t *testing.T) string {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/shop")))
	return dir
}

const commitAll = "git init -q && git add . && git commit -qm 'Add the shop'\n"

// The edits of the story, as findings and as commands.
const (
	debugging = "shop/cart data.LOG_LEVEL"
	hotfix    = "shop/web spec.template.spec.containers[name=app].image"
	label     = "shop/worker metadata.labels.budget"

	startDebugging = `kubectl -n shop patch configmap cart -p '{"data": {"LOG_LEVEL": "debug"}}'`
	stopDebugging  = `kubectl -n shop patch configmap cart -p '{"data": {"LOG_LEVEL": "info"}}'`
)

func followFirstScan(r *reader) {
	t := r.t
	r.run(commitAll+`for release in cart web worker; do helm install $release ./chart -n shop -f values/$release.yaml; done
		kubectl -n shop set image deployment/web app=registry.example.com/shop/app:2.8.1
		kubectl -n shop label deployment/worker budget=retail
		`+startDebugging, 0)

	t.Log("The first scan finds the three edits.")
	r.wantOutputBlock(r.runBlock(2))
	r.wantDrift(debugging, hotfix, label)

	t.Log("The printed patch reverts one.")
	r.runPrintedPatch(r.runBlock(2))
	r.wantDrift(hotfix, label)

	t.Log("The hotfix reaches git, and stays live.")
	r.runBlock(0)
	expect.Contains(t, r.run("git show HEAD:values/web.yaml", 0), `tag: "2.8.1"`)
	expect.Contains(t, r.run("kubectl -n shop get deployment/web -o jsonpath={..image}", 0), "app:2.8.1")
	r.wantDrift(label)

	t.Log("A rule accepts the last, and everything is committed.")
	r.writeBlock()
	r.wantOutputBlock(r.runBlock(0))
	expect.SameItems(t, "files not committed", strings.Fields(r.run("git status --short", 0)))

	t.Log("Of several findings the worst is shown, and the drafts accept all.")
	r.run(startDebugging+"\nkubectl -n shop set image deployment/web app=other", 0)
	worst := r.runBlock(0)
	expect.Contains(t, worst, "image-changed")
	expect.Lacks(t, worst, "LOG_LEVEL")
	expect.Contains(t, r.file("first.html"), "LOG_LEVEL")
	r.run("driftscan scan --rules .driftscan.yaml --rules draft.yaml", 0)
	r.run(stopDebugging+"\nkubectl -n shop set image deployment/web app=registry.example.com/shop/app:2.8.1", 0)
}

func followNightly(r *reader) {
	t := r.t
	everyone, shop := &chat{}, &chat{}
	r.set("WEBHOOK="+listen(t, everyone), "SHOP_WEBHOOK="+listen(t, shop), "AUDIT_LOG="+r.cluster.AuditLog(),
		"CHART="+inRepository(t, "deploy/chart"), "IMAGE=registry.example.com/driftscan")

	t.Log("From cron, a first night needs no baseline. Chat hears of an edit once, and of its end.")
	night := r.nextBlock("sh")
	r.run(night, 0)
	everyone.wantMessages(t)
	expect.Contains(t, r.run(startDebugging+"\n"+night, 2), "data.LOG_LEVEL")
	everyone.wantMessages(t, "data.LOG_LEVEL")
	expect.Contains(t, r.file("drift.html"), "LOG_LEVEL")
	r.run(night, 0)
	everyone.wantMessages(t)
	r.run(stopDebugging+"\n"+night, 0)
	everyone.wantMessages(t, "Resolved: 1")

	t.Log("In the cluster, the first night is quiet under the same rule, and the second finds the new edit.")
	nightly := release{node: node{Cluster: r.cluster, disk: t.TempDir()}, namespace: "driftscan"}
	r.runBlock(0)
	wantExit(t, nightly.run(t, nightly.awaitPod(t, "first-night")), 0)
	wantDrift(t, nightly.savedReport(t))
	r.runBlock(0)
	expect.Contains(t, wantExit(t, nightly.run(t, nightly.awaitPod(t, "second-night")), 2).Stdout, "app:2.8.2")
	wantDrift(t, nightly.savedReport(t), hotfix+" new")

	t.Log("With the Secret, the Job tells chat.")
	r.runBlock(0)
	r.run(startDebugging, 0)
	wantExit(t, nightly.runCronJob(t, "driftscan"), 2)
	everyone.wantMessages(t, "data.LOG_LEVEL")

	t.Log("The audit log names the user.")
	expect.Contains(t, r.runBlock(2), "by alice")
	r.wantSaved("drift.json", hotfix+" new", debugging+" new")

	t.Log("The team gets only what is high.")
	r.runBlock(2)
	shop.wantMessages(t, "Deployment web")
	expect.Contains(t, r.file("shop.html"), "app:2.8.2")
	expect.Lacks(t, r.file("shop.html"), "LOG_LEVEL")
	r.run(stopDebugging, 0)

	t.Log("A cluster that cannot be read does not stop the scan of another.")
	locked := listen(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }))
	r.set("KUBECONFIG=" + kubeconfigOf(t, map[string]string{"prod": r.cluster.Reader}))
	r.run("kubectl config set-cluster locked --server "+locked+"\nkubectl config set-context locked --cluster locked", 0)
	r.runBlock(3)
	fleet := testcluster.Result{Stdout: r.file("fleet.json")}.Report(t)
	expect.SameItems(t, "clusters", clusterNames(fleet), "prod", "locked")
	expect.SameItems(t, "findings", findings(fleet), hotfix+" new")
	expect.Contains(t, r.file("fleet.html"), "locked", "app:2.8.2")
}

func followPullRequests(r *reader) {
	previewed := r.runBlock(0)
	r.wantOutputBlock(previewed)
	expect.Contains(r.t, previewed, "overwritten  spec.template.spec.containers[name=app].image")

	r.t.Log("The gate fails until the edit is adopted.")
	r.wantOutputBlock(r.runBlock(2))
	expect.Contains(r.t, r.file("preview.md"), "overwritten", "LOG_LEVEL: warn")
	r.runBlock(0)
	expect.Contains(r.t, r.file("values/web.yaml"), `tag: "2.8.2"`)
}
