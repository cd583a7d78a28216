package gittest

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/report"
)

// wantMoved checks that a report has exactly some findings, each given as FIELD SEVERITY MOVED REVISION.
func wantMoved(t *testing.T, found *report.Report, want ...string) {
	t.Helper()
	var got []string
	for _, f := range found.Findings {
		got = append(got, fmt.Sprint(f.Field, " ", f.Severity, " ", cmp.Or(f.Moved, "-"), " ", f.Revision))
	}
	expect.SameItems(t, "findings", got, want...)
}

// shallowClone returns the same repository with only its last commit.
func (r *repository) shallowClone() *repository {
	clone := *r
	clone.dir = r.t.TempDir()
	r.shell(`git clone -q --depth 1 "file://$DIR" "$CLONE"`, "CLONE="+clone.dir)
	return &clone
}

func testWhichSideMoved(t *testing.T, cluster *testcluster.Cluster) {
	r := newRepository(t, cluster, map[string]string{"values.yaml": "replicaCount: 2\nlogLevel: warn\nunused: 2\n"})
	r.shell(`deploy; deploy --set replicaCount=5; deploy --set replicaCount=5,unused=7`)
	r.write("values.yaml", "replicaCount: 2\nlogLevel: error\nunused: 3\n")
	wantMoved(t, r.scan(), "values.replicaCount medium release 2", "values.logLevel high desired 0", "values.unused low - 3")

	r.shell(`commit`)
	wantMoved(t, r.scan(), "values.replicaCount medium release 2", "values.logLevel info desired 0", "values.unused low - 3")
	shallow := r.shallowClone().scan()
	wantMoved(t, shallow, "values.replicaCount medium - 2", "values.logLevel high - 1", "values.unused low - 3")
	expect.Contains(t, fmt.Sprint(shallow.Clusters[0].Scope.Notes), "clone is shallow")

	broken := r.shallowClone()
	broken.shell(`echo damaged >.git/HEAD`)
	expect.Contains(t, broken.adopt("--desired", "helmfile.yaml").Stderr, "a reverted commit looks like a change with Helm")

	// An edit of the merged value is not adopted over it either.
	r.shell(`edit deployment '{"op":"replace","path":"/spec/template/spec/containers/0/args/0","value":"--log-level=debug"}'`)
	result := r.adopt("--desired", "helmfile.yaml")
	wantFile(t, r, "values.yaml", "replicaCount: 5\nlogLevel: error\nunused: 3\n")
	expect.Contains(t, result.Stderr, "waits for a deploy", "not known which side moved", "has another change of that value")

	// A change is two days old, and is then only written in another way, and in another file.
	r.shell(`commit; deploy; sed -i s/error/info/ values.yaml; GIT_COMMITTER_DATE="$(($(date +%s) - 2 * 86400)) +0000" commit_now
git mv values.yaml moved.yaml; sed -i s/values.yaml/moved.yaml/ helmfile.yaml; sed -i 's/info/"info"/' moved.yaml; commit_now`)
	wantMoved(t, r.scan(), "values.logLevel high desired 0")
}

func testWhichSideMovedTheChart(t *testing.T, cluster *testcluster.Cluster) {
	const subchart = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: sub}\ndata: {a: one}\n"
	r := newRepository(t, cluster, map[string]string{
		"app/charts/sub/Chart.yaml": "{apiVersion: v2, name: sub, version: 1.0.0}", "app/charts/sub/templates/c.yaml": subchart,
	})
	const template = `chart.files["templates/deployment.yaml"]`
	const edits = `sed -i 's/revisionHistoryLimit: 3/revisionHistoryLimit: 4/' app/templates/deployment.yaml; `
	const subchartEdits = `sed -i s/one/two/ app/charts/sub/templates/c.yaml; `

	r.shell(`deploy; ` + edits + subchartEdits + `deploy; git checkout -q .`)
	wantMoved(t, r.scan(), template+" medium release 2", "chart.manifest medium release 2")

	r.shell(`deploy; ` + subchartEdits + `commit`)
	wantMoved(t, r.scan(), "chart.manifest info desired 0")
	r.shell(`deploy; ` + edits + `commit`)
	wantMoved(t, r.scan(), template+" info desired 0")

	r.shell(`deploy; sed -i 's/^version: .*/version: 9.0.0/' app/Chart.yaml; commit`)
	wantMoved(t, r.scan(), "chart.version info desired 0")
	r.shell(`deploy; helm rollback web`)
	wantMoved(t, r.scan(), "chart.version low release 7")

	r.write("helmfile.yaml", "releases:\n- {name: other, namespace: NS, chart: ./app, installed: false}\n")
	r.shell(`commit`)
	wantMoved(t, r.scan(), "declared info desired 0")
}

func testABaselineTellsWhichSideMoved(t *testing.T, cluster *testcluster.Cluster) {
	r := newRepository(t, cluster, nil)
	history := filepath.Join(t.TempDir(), "history.json")
	night := func() *report.Report { return r.scan("--baseline", history, "-o", "json="+history) }
	must(t, os.RemoveAll(filepath.Join(r.dir, ".git")))

	// To Helm's revisions, this revert looks like a hotfix.
	r.shell(`deploy; printf 'replicaCount: 3\ndebugging: true\n' >values.yaml; deploy`)
	wantMoved(t, r.scan("-o", "json="+history))
	r.write("values.yaml", "")
	for range 2 {
		wantMoved(t, night(), "values.replicaCount info desired 0", "values.debugging critical desired 0")
	}

	r.shell(`deploy; deploy --set replicaCount=4`)
	wantMoved(t, night(), "values.replicaCount medium release 4")
	r.shell(`deploy --set replicaCount=4 --history-max 2; deploy --set replicaCount=4 --history-max 2`)
	wantMoved(t, r.scan(), "values.replicaCount medium - 0")
}

func testACommittedHotfixIsOneFinding(t *testing.T, cluster *testcluster.Cluster) {
	r := newRepository(t, cluster, nil)
	r.helm = testcluster.Helm4
	r.shell(`deploy; k set image deployment/web web=images.test/shop/app:fix`)
	expect.Contains(t, r.adopt("--desired", "helmfile.yaml").Stderr, "--force-conflicts")
	r.shell(`commit; k set image deployment/web agent=images.test/agent:2`)

	found := r.scan()
	wantMoved(t, found, "values.image.tag info desired 0", "spec.template.spec.containers[name=agent].image high - 0")
	if patch := fmt.Sprintf("%s", found.Patches[0].Patch); len(found.Accepted()) != 1 {
		t.Errorf("accepted: %+v", found.Accepted())
	} else {
		expect.Lacks(t, patch, "containers/0")
	}
	text := r.driftscan("", "scan", "--desired", "helmfile.yaml", "-o", "json").Stdout
	expect.Contains(t, text, `"alreadyLive": true`)
	expect.Contains(t, r.driftscan("", "scan", "--desired", "helmfile.yaml").Stdout, "the next change of it will conflict")

	// What the warning says is so.
	r.shell(`k set image deployment/web agent=images.test/agent:1; deploy`)
	wantMoved(t, r.scan())
	r.shell(`if deploy --set image.tag=next; then exit 1; fi; deploy --set image.tag=next --force-conflicts`)
}

func testTheGateCountsWhatADeployWipesOut(t *testing.T, cluster *testcluster.Cluster) {
	r := newRepository(t, cluster, nil)
	r.shell(`sed -i '/randAlphaNum/d' app/templates/*; commit; deploy; k scale deployment/web --replicas 4`)
	gate := func(r *repository, code int, texts ...string) {
		t.Helper()
		result := r.driftscan("", "preview", "--desired", "helmfile.yaml", "--fail-on", "refusal,overwritten")
		if result.Code != code {
			t.Errorf("want exit %d: %v", code, result)
		}
		expect.Contains(t, result.Stdout, texts...)
	}

	gate(r, 0, "left alone", "`helmfile sync` forces a deploy")
	r.shell(`echo 'logLevel: warn' >values.yaml; commit`)
	gate(r, 2, "spec.replicas")
	r.shell(`k scale deployment/web --replicas 1`)
	gate(r, 0)

	r.shell(`deploy; deploy --set config.workers=9; echo 'unused: 2' >>values.yaml; commit`)
	gate(r, 2, "values.config.workers")
	gate(r.shallowClone(), 0, "replaces values.config.workers")

	// The hotfix becomes the chart's default.
	r.shell(`sed -i 's/workers: 2/workers: 9/' app/values.yaml; echo 'port: 81' >>values.yaml`)
	gate(r, 0)

	r.write("helmfile.yaml", plainHelmfile+"  installed: 'true'\n")
	gate(r, 3)
}

func testWhichSideMovedBehindTemplates(t *testing.T, cluster *testcluster.Cluster) {
	r := newRepository(t, cluster, map[string]string{
		"helmfile.yaml.gotmpl": `environments:
  prod: {values: [prod.yaml]}
  stage: {values: [stage.yaml]}
---
releases:
- name: web
  namespace: NS
  chart: ./app
  values:
  - image: {tag: {{ .Values.tag }} }
    logLevel: {{ readFile "LEVEL" | trim }}
    motd: {{ include "motd" . }}
`,
		"_helpers.tpl": `{{ define "motd" }}{{ fetchSecretValue "ref+echo://old canary" }}{{ end }}`,
		"prod.yaml":    "tag: v1\n", "stage.yaml": "tag: s1\n", "LEVEL": "warn\n",
	})
	const helmfile = "-f helmfile.yaml.gotmpl -e prod "
	r.shell("rm helmfile.yaml; commit")
	r.helmfile(helmfile + "sync")
	r.shell(`helm upgrade web ./app --reuse-values --set replicaCount=5
echo '# A comment' >>helmfile.yaml.gotmpl; sed -i s/v1/v2/ prod.yaml; sed -i s/s1/s2/ stage.yaml; echo error >LEVEL; sed -i s/old/new/ _helpers.tpl; commit`)

	result := r.driftscan(r.helmfile(helmfile+"build"), "scan", "--desired", "-", "-o", "json")
	wantNoSecret(t, result)
	wantMoved(t, result.Report(t),
		"values.replicaCount medium release 2", "values.image.tag info desired 0", "values.logLevel high - 1", "values.motd medium - 1")

	// A commit for another environment is none to this one, from whichever folder it is scanned.
	r.helmfile(helmfile + "sync")
	r.shell(`helm upgrade web ./app --reuse-values --set image.tag=hotfix; sed -i s/s2/s3/ stage.yaml; commit`)
	built := r.helmfile(helmfile + "build")
	r.dir += "/app"
	wantMoved(t, r.driftscan(built, "scan", "--desired", "-", "-o", "json").Report(t), "values.image.tag high release 4")
}

// testAPipedTagIsNoHotfix has a pipeline fill in its tag, of which git knows nothing.
func testAPipedTagIsNoHotfix(t *testing.T, cluster *testcluster.Cluster) {
	r := newRepository(t, cluster, nil)
	r.shell("sleep 1; deploy --set image.tag=v1 --set replicaCount=5")
	piped := r.read("helmfile.yaml") + "  set: [{name: image.tag, value: v2}]\n"
	wantMoved(t, r.driftscan(piped, "scan", "--desired", "-", "-o", "json").Report(t),
		"values.image.tag high - 1", "values.replicaCount medium release 1")
}
