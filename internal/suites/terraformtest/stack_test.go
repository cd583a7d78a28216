package terraformtest

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/report"
)

// TestWithOpenTofu runs every test of this package on the shared control plane, each in a namespace of its own, and then checks
// that driftscan only read from it.
func TestWithOpenTofu(t *testing.T) {
	cluster := testcluster.Shared(t)

	// The group ends only when its parallel tests have.
	t.Run("each", func(t *testing.T) {
		for name, test := range map[string]struct {
			provider int
			run      func(*testing.T, *stack)
		}{
			"round-trip": {3, testRoundTrip},
			"changes":    {3, testChanges},
			"gate":       {3, testGate},
			"write-only": {3, testWriteOnly},
			"values-2":   {2, testValuesOfProvider2},
			"values-3":   {3, testValuesOfProvider3},
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				test.run(t, newStack(t, cluster, "tofu-"+name, test.provider))
			})
		}
	})

	cluster.WantOnlyReads(t, "reader")
}

// stack is a root module, with the chart in ./chart and its namespace in var.namespace.
type stack struct {
	*testcluster.Cluster
	folder, namespace string
	env               []string
}

func newStack(t *testing.T, cluster *testcluster.Cluster, namespace string, provider int) *stack {
	t.Helper()
	s := &stack{Cluster: cluster, folder: t.TempDir(), namespace: namespace}
	s.env = append(cluster.TofuModule(t, s.folder, provider),
		"TOFU="+testcluster.Program(t, "tofu"), "DRIFTSCAN="+testcluster.Binary(t), "READER="+cluster.Reader,
		"FOLDER="+s.folder, "TF_VAR_namespace="+namespace, "HELM_NAMESPACE="+namespace)

	must(t, os.CopyFS(s.folder, os.DirFS("testdata")))
	s.write(t, "variables.tf", `variable "namespace" {}`)
	cluster.Kubectl(t, "create", "namespace", namespace)
	s.run(t, "terraform init")
	return s
}

func (s *stack) write(t *testing.T, name, content string) {
	t.Helper()
	must(t, os.WriteFile(filepath.Join(s.folder, name), []byte(content), 0o600))
}

// run runs a script in the stack's folder, and returns both of its outputs.
func (s *stack) run(t *testing.T, script string) string {
	t.Helper()
	return s.Shell(t, `
		cd "$FOLDER"
		terraform() { "$TOFU" "$@"; }
		driftscan() { KUBECONFIG=$READER "$DRIFTSCAN" "$@" -n "$TF_VAR_namespace" 2>&1; }
		`+script, s.env...)
}

// scan returns the report of a scan against one of the stack's files.
func (s *stack) scan(t *testing.T, file string) *report.Report {
	t.Helper()
	return testcluster.Scan(t, s.Reader, "-n", s.namespace, "--desired", filepath.Join(s.folder, file)).Report(t)
}

// findings is placesOf for a report that must be complete.
func findings(t *testing.T, r *report.Report) []string {
	t.Helper()
	if !r.Complete {
		t.Errorf("the scan is incomplete: %v", r.Errors)
	}
	return placesOf(r)
}

// placesOf returns each finding of a report as its address, or its line without the folder, and its field.
func placesOf(r *report.Report) []string {
	var all []string
	for _, f := range r.Findings {
		all = append(all, path.Base(fmt.Sprint(f.Source))+" "+f.Field)
	}
	return all
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
