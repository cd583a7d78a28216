package shiptest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/report"
)

// openReportsModule holds the definitions of openreports.io.
const openReportsModule = "github.com/openreports/reports-api@v0.2.1"

// TestOpenReports applies the format to a real API server that has the definitions.
func TestOpenReports(t *testing.T) {
	t.Parallel()
	cluster := startDrifted(t)
	var module struct{ Dir string }
	must(t, json.Unmarshal([]byte(succeed(t, command(t, t.TempDir(), "go", "mod", "download", "-json", openReportsModule))), &module))
	cluster.Kubectl(t, "apply", "-f", filepath.Join(module.Dir, "config/crd"))
	cluster.Kubectl(t, "wait", "--for", "condition=Established", "crd/reports.openreports.io", "crd/clusterreports.openreports.io")

	dir := t.TempDir()
	file := filepath.Join(dir, "reports.yaml")
	recipe := inRepository(t, "deploy/recipes/openreports.sh") + " " + file
	wantSums := func(want string) {
		t.Helper()
		got := cluster.Shell(t, `kubectl get --raw /apis/openreports.io/v1alpha1/reports |
			jq -c '[.items[].results[]?] | [length, (map(.properties.resultID) | unique | length), (map(select(.result == "pass")) | length)]'`)
		expect.SameItems(t, "results, their ids, and passes", strings.Fields(got), want)
	}
	scan := func() {
		shell(t, dir, "driftscan scan -o json=drift.json -o openreports=reports.yaml", "KUBECONFIG="+cluster.Reader)
	}

	scan()
	cluster.Kubectl(t, "apply", "--validate=strict", "-f", file)
	expect.Contains(t, cluster.Kubectl(t, "-n", "shop", "get", "reports", "-o", "jsonpath={..policy} {..rule} {..resources..name} {..summary.fail}"),
		"config-changed data.mode settings 1")
	writeCrowded(t, filepath.Join(dir, "large.json"), read(t, filepath.Join(dir, "drift.json")))

	t.Log("With no baseline, the recipe still leaves nothing of last night's, such as the Report of an uninstalled release.")
	edit(t, cluster, "shop", "mode", "safe")
	cluster.Helm(t, testcluster.Helm4, "uninstall", "ledger", "-n", "billing")
	scan()
	cluster.Shell(t, recipe)
	wantSums("[1,1,1]") // so the scan does not take its own Reports for drift

	t.Log("After a run that wrote nothing, no pass stands.")
	must(t, os.Remove(file))
	cluster.Shell(t, "! "+recipe)
	wantSums("[0,0,0]")

	// The client's own way to apply is the harder one, since it repeats each object in an annotation.
	t.Log("The server takes 20,000 findings.")
	wantExit(t, shell(t, dir, "driftscan report large.json -o openreports=reports.yaml"), 2)
	cluster.Kubectl(t, "apply", "-f", file)
	wantSums("[20000,20000,0]")
}

// writeCrowded saves a scan with 20,000 copies of the finding in shop, shared among ten releases.
func writeCrowded(t *testing.T, path, scanned string) {
	r, err := report.Read(strings.NewReader(scanned))
	must(t, err)
	release, finding := r.Releases[1], r.Findings[0]
	for _, f := range r.Findings {
		if f.Release == release.Ref() {
			finding = f
		}
	}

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
