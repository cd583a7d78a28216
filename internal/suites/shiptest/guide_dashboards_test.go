package shiptest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/report"
)

// openReportsModule holds the definitions of openreports.io.
const openReportsModule = "github.com/openreports/reports-api@v0.2.1"

// followDashboards sends the one finding that the story has left, the image of web, to each dashboard.
func followDashboards(r *reader) {
	t := r.t
	testcluster.Program(t, "curl")
	testcluster.Program(t, "jq")
	gateway := startPushgateway(t)
	r.set("DOJO_URL="+listen(t, http.HandlerFunc(defectDojo)), "DOJO_TOKEN=right", "PUSHGATEWAY="+gateway,
		"RECIPES="+inRepository(t, "deploy/recipes"))
	r.run(`cp "$RECIPES"/*.sh .`, 0)

	uploaded := r.runBlock(0)
	expect.Contains(t, uploaded, "POST /api/v2/reimport-scan/ SARIF prod "+r.file("drift.sarif"), "image-changed")

	followPolicyReporter(r)

	r.runBlock(0)
	expect.Contains(t, metricsAt(t, gateway), `driftscan_findings{baseline="unchanged",cluster="prod",instance="",job="driftscan",severity="high"} 1`)

	// The client's own way to apply is the harder one, since it repeats each object in an annotation.
	t.Log("The server takes 20,000 findings.")
	writeCrowded(t, filepath.Join(r.dir, "large.json"), r.file("drift.json"))
	r.run("driftscan report large.json -o openreports=reports.yaml", 0)
	r.run("kubectl apply --validate=strict -f reports.yaml", 0)
	r.wantResults("[20000,20000,0]")
}

func followPolicyReporter(r *reader) {
	t := r.t
	var module struct{ Dir string }
	must(t, json.Unmarshal([]byte(succeed(t, command(t, t.TempDir(), "go", "mod", "download", "-json", openReportsModule))), &module))
	r.cluster.Kubectl(t, "apply", "-f", filepath.Join(module.Dir, "config/crd"))
	r.cluster.Kubectl(t, "wait", "--for", "condition=Established", "crd/reports.openreports.io", "crd/clusterreports.openreports.io")

	night := r.nextBlock("sh")
	r.run(night, 0)
	r.wantResults("[4,4,3]")
	expect.Contains(t, r.run(`kubectl -n shop get reports -o jsonpath='{range .items[*]}{..policy} {..rule} {..resources..name} {.summary.fail};{end}'`, 0),
		"image-changed spec.template.spec.containers[name=app].image web 1;")

	t.Log("With no baseline, the recipe still leaves nothing of last night's, such as the Report of an uninstalled release.")
	r.run("helm uninstall worker -n shop; rm drift.json\n"+night, 0)
	r.wantResults("[3,3,2]") // so the scan does not take its own Reports for drift

	t.Log("After a run that wrote nothing, no pass stands.")
	r.run("echo 'ignroe: []' >>.driftscan.yaml\n"+night, 1)
	r.wantResults("[1,1,0]")
	r.run("git checkout .driftscan.yaml; kubectl delete reports --all -A", 0)
}

// wantResults checks how many results the cluster's Reports hold, as [ALL,DISTINCT IDS,PASSES].
func (r *reader) wantResults(want string) {
	r.t.Helper()
	got := r.run(`kubectl get --raw /apis/openreports.io/v1alpha1/reports |
		jq -c '[.items[].results[]?] | [length, (map(.properties.resultID) | unique | length), (map(select(.result == "pass")) | length)]'`, 0)
	expect.SameItems(r.t, "results, their ids, and passes", strings.Fields(got), want)
}

// writeCrowded saves a scan with 20,000 copies of its first finding, shared among ten releases.
func writeCrowded(t *testing.T, path, scanned string) {
	r, err := report.Read(strings.NewReader(scanned))
	must(t, err)
	finding := r.Findings[0]
	release := r.Releases[slices.IndexFunc(r.Releases, func(found report.Release) bool { return found.Ref() == finding.Release })]

	r.Releases, r.Findings, r.Patches = nil, nil, nil
	for i := range 20_000 {
		if i%2000 == 0 {
			release.Name = fmt.Sprint("web-", i)
			r.Releases = append(r.Releases, release)
		}
		finding.Release, finding.Field = release.Ref(), fmt.Sprint("data.key", i)
		finding.ID = finding.Identity()
		r.Findings = append(r.Findings, finding)
	}

	file, err := os.Create(path)
	must(t, err)
	must(t, r.WriteJSON(file))
	must(t, file.Close())
}
