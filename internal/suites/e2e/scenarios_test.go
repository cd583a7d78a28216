package e2e

import (
	"testing"

	"github.com/driftscan/driftscan/internal/suites/testcluster"
)

// TestScenarios runs, on one control plane, the tests that need more steps than a case of TestCases has.
func TestScenarios(t *testing.T) {
	cluster := testcluster.Start(t)

	// These two scan the whole cluster, and the first expects its releases to be the only ones.
	t.Run("PostgreSQL", func(t *testing.T) { testReleasesInPostgreSQL(t, cluster) })
	t.Run("audit log", func(t *testing.T) { testUsersFromTheAuditLog(t, cluster) })

	// The others scan only namespaces of their own.
	for name, test := range map[string]func(*testing.T, *testcluster.Cluster){
		"outside the manifest": testOutsideTheManifest,
		"later edits":          testPatchesYieldToLaterEdits,
		"printed commands":     testPrintedCommands,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, cluster)
		})
	}
}
