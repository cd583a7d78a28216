package faulttest

import (
	"path/filepath"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/report"
)

// world is the control plane that the tests share, with the releases of testdata/world.sh.
type world struct {
	*testcluster.Cluster
	// undisturbed is the report of a scan of those releases without any fault.
	undisturbed *report.Report
}

// TestCluster runs its parts in order. Those that change the cluster come last, each in namespaces of its own.
func TestCluster(t *testing.T) {
	w := &world{Cluster: testcluster.Start(t)}
	t.Run("empty", w.testEmpty)
	w.populate(t)

	// These change no release, and spend most of their time in driftscan's pauses between attempts.
	run, wait := sideBySide(t)
	run("passing faults", w.testPassingFaults)
	run("lasting faults", w.testLastingFaults)
	run("connection", w.testConnection)
	run("many clusters", w.testManyClusters)
	wait()

	t.Run("paging", w.testPaging)
	t.Run("pace", w.testPace)
	t.Run("timeout", w.testTimeout)
	t.Run("signals", w.testSignals)
	t.Run("permissions", w.testPermissions)
	t.Run("scope", w.testScope)

	// From here on the tests add releases.
	t.Run("helm at work", w.testHelmAtWork)
	t.Run("helm halfway", w.testHelmHalfway)
	t.Run("baselines", w.testBaselines)
	t.Run("acknowledged errors", w.testAcknowledged)
	t.Run("opt-outs", w.testOptOuts)
	t.Run("cost of one release", w.testCostOfOneRelease)
	t.Run("damaged records", w.testDamagedRecords)
	t.Run("large objects", w.testLargeObjects)
	t.Run("aggregated API down", w.testAggregatedAPIDown)
	t.Run("read-only", w.testReadOnly)
}

// The drift that testdata/world.sh leaves.
const (
	webImage      = "shop/web Deployment/web changed spec.template.spec.containers[name=web].image"
	ledgerPolicy  = "payments/ledger NetworkPolicy/ledger missing"
	ledgerSecret  = "payments/ledger Secret/ledger changed data.password"
	widgetSize    = "payments/widgets Widget/widgets changed spec.size"
	agentLeftover = "ops/agent ConfigMap/leftover unlisted"
	remoteMode    = "flux-system/remote ConfigMap/remote changed data.mode"
)

var (
	allDrift    = []string{webImage, ledgerPolicy, ledgerSecret, widgetSize, agentLeftover, remoteMode}
	allReleases = []string{
		"shop/web", "shop/api", "shop/cache", "payments/ledger", "payments/widgets", "ops/agent", "flux-system/remote",
	}
)

// populate installs the releases, and makes the scan that the tests compare theirs with.
func (w *world) populate(t *testing.T) {
	w.Shell(t, `source "$DATA/world.sh"`, dataFolder(t))
	w.undisturbed = scan(t, exitDrift, w.Reader)
	expect.SameItems(t, "releases", releases(w.undisturbed), allReleases...)
	expect.SameItems(t, "findings", findings(w.undisturbed), allDrift...)
	if t.Failed() {
		t.FailNow()
	}
}

// dataFolder returns the variable that tells a script where testdata is.
func dataFolder(t *testing.T) string {
	path, err := filepath.Abs("testdata")
	must(t, err)
	return "DATA=" + path
}

func (w *world) testEmpty(t *testing.T) {
	if errors := scan(t, exitIncomplete, w.Reader).Errors; len(errors) != 1 || errors[0].Code != report.CodeNoRelease {
		t.Errorf("got the errors %+v", errors)
	}

	result := testcluster.Scan(t, w.Reader, "--fail-on-empty=false")
	r := reportOf(t, exitClean, result)
	expect.SameItems(t, "releases", releases(r))
	expect.SameItems(t, "findings", findings(r))
	expect.Contains(t, result.Stderr, "warning: found no Helm release")

	wantFailure(t, testcluster.Scan(t, w.Reader, "web"), `no release named "web"`, "`driftscan scan -o json` lists")
}
