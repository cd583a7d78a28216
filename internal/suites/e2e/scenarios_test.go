package e2e

import (
	"testing"

	"github.com/driftscan/driftscan/internal/suites/testcluster"
)

// TestScenarios runs, on the shared control plane, the tests that need more steps than a case of TestCases has.
func TestScenarios(t *testing.T) {
	t.Parallel()
	cluster := testcluster.Shared(t)
	for name, test := range map[string]func(*testing.T, *testcluster.Cluster){
		"audit log":            testUsersFromTheAuditLog,
		"controllers' writes":  testFixesLeaveControllersWrites,
		"outside the manifest": testOutsideTheManifest,
		"later edits":          testPatchesYieldToLaterEdits,
		"printed commands":     testPrintedCommands,
		"shared definition":    testSharedDefinitionGetsNoCommand,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, cluster)
		})
	}
}
