package e2e

import (
	"flag"
	"path/filepath"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/report"
)

var record = flag.Bool("record", false, "write testdata/demo anew")

// demoFindings holds, by release, the drift that testdata/demo-history/play.sh leaves.
var demoFindings = map[string][]pattern{
	"catalog": {},
	"storefront": {
		"changed Deployment/storefront /spec/template/spec/containers/0/image high manual kubectl-set",
		"changed ConfigMap/storefront /data/site.conf medium manual kubectl-edit",
		"added Deployment/storefront /metadata/labels/incident low manual kubectl-label",
		"added Service/storefront /metadata/annotations/dns.example.com~1record info controller dns-controller",
	},
	"mailer": {
		"release - - medium",
		"changed ConfigMap/mailer /data/BATCH_SIZE medium helm",
	},
	"ledger": {
		"added Role/ledger /rules/1 critical manual kubectl-patch",
		"changed Secret/ledger-db /data/password high manual kubectl-patch",
		"missing NetworkPolicy/ledger - high",
		"changed|added CronJob/ledger-backup /spec/suspend medium manual kubectl-patch",
	},
	"log-agent": {
		"changed DaemonSet/log-agent /spec/template/spec/containers/0/securityContext/privileged critical manual kubectl-edit",
		"changed DaemonSet/log-agent /spec/template/spec/containers/0/resources/limits/memory medium controller rightsizer",
		"unlisted ConfigMap/log-agent-filters - medium",
	},
}

func TestDemoRecording(t *testing.T) {
	checkDemo(t, testcluster.Scan(t, "", "--from", testdata(t, "demo")))
}

// TestTheDemoIsShort runs what `make demo` does.
func TestTheDemoIsShort(t *testing.T) {
	saved := filepath.Join(t.TempDir(), "demo.json")
	cmd := testcluster.Driftscan(t, "", "scan", "--from", "-", "--desired", "testdata/demo-history/helmfile.yaml",
		"--cluster-name", "demo", "-o", "text", "-o", "json="+saved)
	cmd.Dir = filepath.Dir(filepath.Dir(testdata(t, "demo")))
	files, _ := filepath.Glob(filepath.Join(cmd.Dir, "testdata", "demo*", "*.yaml"))
	var input strings.Builder
	for _, file := range files {
		if !strings.Contains(file, "demo-history") {
			input.WriteString(readFile(t, file))
		}
	}
	cmd.Stdin = strings.NewReader(input.String())

	text := testcluster.Run(t, cmd).Stdout
	summary := testcluster.Result{Stdout: readFile(t, saved)}.Report(t).Summary
	findings := summary.Findings - summary.BySeverity.Of(report.Info) // those are not listed in full
	if findings < 14 || len(text) > 400*findings {
		t.Errorf("%d findings take %d bytes, and 400 each are plenty:\n%s", findings, len(text), text)
	}
}

// TestDemoHistory keeps the recording's recipe working. With -record, it is what `make record-demo` runs.
func TestDemoHistory(t *testing.T) {
	t.Parallel()
	cluster := testcluster.Start(t)
	cluster.StartControllers(t)
	out := t.TempDir()
	if *record {
		out = testdata(t, "demo")
	}

	cluster.Shell(t, `source "$CHARTS/play.sh"`, "CHARTS="+testdata(t, "demo-history"), "OUT="+out)
	checkDemo(t, testcluster.Scan(t, cluster.Reader))
	checkDemo(t, testcluster.Scan(t, "", "--from", out))
}

func checkDemo(t *testing.T, result testcluster.Result) {
	t.Helper()
	found := result.Report(t)
	if result.Code != 2 || !found.Complete || len(found.Releases) != len(demoFindings) {
		t.Errorf("want a complete scan of %d releases, got %d with errors %+v; %v", len(demoFindings), len(found.Releases),
			found.Errors, result)
	}

	for release, want := range demoFindings {
		checkFindings(t, filter(found.Findings, func(f report.Finding) bool { return f.Release.Name == release }), want)
	}
}
