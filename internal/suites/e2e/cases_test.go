package e2e

import (
	"path/filepath"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/testcluster"
)

// TestCases plays every history in testdata/cases on one control plane, scans it once, and checks the report in several
// phases. The patches come last, since they undo the drift.
func TestCases(t *testing.T) {
	t.Parallel()
	cases := loadCases(t)
	testcluster.Program(t, "jq")
	cluster := testcluster.Start(t)
	stopControllers := func() {}
	if testcluster.Installed("kube-controller-manager") {
		stopControllers = cluster.StartControllers(t)
	}

	cluster.Shell(t, `kubectl create -f "$DIR/queue-definition.yaml" -f "$DIR/virtual-service-definition.yaml" -f "$DIR/operators.yaml"
		eventually kubectl get queues,virtualservices,workers,scaledobjects,canaries,syncers
		eventually kubectl get httproutes,grpcroutes,tlsroutes,tcproutes,udproutes,referencegrants,routes`, "DIR="+testdata(t, "cases", "manifests"))

	played := eachCase(t, "play", cases, func(t *testing.T, c driftCase) { c.play(t, cluster) })
	if len(played) == 0 {
		t.Fatal("no case was played to its end; if none failed, -run matches the name of no case")
	}

	result, outputs := scanInEveryFormat(t, cluster.Reader)
	found := result.Report(t)
	eachCase(t, "findings", played, func(t *testing.T, c driftCase) { c.checkReport(t, found) })

	unmasked := testcluster.Scan(t, cluster.Reader, "--show-secrets-decoded").Stdout
	eachCase(t, "hidden", filter(played, func(c driftCase) bool { return c.Hidden != nil }),
		func(t *testing.T, c driftCase) { c.checkHidden(t, found, outputs, unmasked) })

	t.Run("whole report", func(t *testing.T) { checkWholeReport(t, result, cases) })
	t.Run("schema", func(t *testing.T) { checkAgainstSchema(t, result.Stdout) })
	checkSavedFiles(t, cluster, played, found)

	// A patch that tests resourceVersion is refused after any write, such as that of a rollout's deadline ten minutes on.
	stopControllers()
	checkPatches(t, cluster, played, testcluster.Scan(t, cluster.Reader).Report(t))

	t.Run("only reads", func(t *testing.T) { cluster.WantOnlyReads(t, "reader") })
}

// scanInEveryFormat returns a result that holds the JSON report, and everything that the scan wrote, by name.
func scanInEveryFormat(t *testing.T, kubeconfig string) (testcluster.Result, map[string]string) {
	dir := t.TempDir()
	args := []string{"--show-ignored"}
	for _, format := range testcluster.OtherFormats {
		args = append(args, "-o", format+"="+filepath.Join(dir, format))
	}

	result := testcluster.Scan(t, kubeconfig, args...)
	if result.Code == 1 {
		t.Fatal(result)
	}

	outputs := map[string]string{"json": result.Stdout, "stderr": result.Stderr}
	for _, format := range testcluster.OtherFormats {
		outputs[format] = readFile(t, filepath.Join(dir, format))
	}
	return result, outputs
}
