package shiptest

import (
	"fmt"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/testcluster"
)

const settings = `apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {mode: safe, colour: blue}
`

// The drift that every subtest finds. One that adds more takes it away again.
const (
	shopDrift    = "shop/web data.mode"
	billingDrift = "billing/ledger data.colour"
)

// TestShipping installs driftscan in each way that users do, and has it scan one cluster with known drift.
func TestShipping(t *testing.T) {
	cluster := testcluster.Start(t)
	cluster.Install(t, testcluster.Helm3, "shop", "web", settings)
	cluster.Install(t, testcluster.Helm4, "billing", "ledger", settings)
	edit(t, cluster, "shop", "mode", "fast")
	edit(t, cluster, "billing", "colour", "red")

	t.Run("archives", func(t *testing.T) { testArchives(t, cluster) })
	t.Run("go install", func(t *testing.T) { testGoInstall(t, cluster) })
	t.Run("pipelines", func(t *testing.T) { testPipelines(t, cluster) })
	t.Run("chart", func(t *testing.T) { testChart(t, cluster) })
}

// edit sets a key of the ConfigMap settings by hand.
func edit(t *testing.T, cluster *testcluster.Cluster, namespace, key, value string) {
	t.Helper()
	cluster.Kubectl(t, "-n", namespace, "patch", "configmap", "settings", "-p", fmt.Sprintf(`{"data":{%q:%q}}`, key, value))
}
