package previewtest

import (
	"fmt"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/testcluster"
)

// TestAgainstARealCluster runs every test of this package on the shared control plane, in a namespace for each version of
// Helm that it needs, and then checks that driftscan only read from it.
func TestAgainstARealCluster(t *testing.T) {
	cluster := testcluster.Shared(t)
	cluster.Kubectl(t, "create", "-f", absolute(t, "testdata/widgets.yaml"))
	cluster.Kubectl(t, "wait", "--for=condition=Established", "crd/widgets.example.test", "crd/gizmos.rules.test")

	var (
		helm3 = []testcluster.Helm{testcluster.Helm3}
		helm4 = []testcluster.Helm{testcluster.Helm4}
		both  = []testcluster.Helm{testcluster.Helm3, testcluster.Helm4}
	)
	tests := []struct {
		name  string
		run   func(sandbox)
		helms []testcluster.Helm
	}{
		{"fates", testDriftAfterUpgrade, both},
		{"immutable", testWrites("testdata/immutable.yaml", false), both},
		{"merges", testWrites("testdata/merges.yaml", false), both},
		{"forced", testWrites("testdata/forced.yaml", true), both},
		{"wiped", testForcedDrift, both},
		{"validation", testValidation, helm3},
		{"record", testRecordSize, both},
		{"random", testRandomValues, helm3},
		{"creations", testCreations, both},
		{"hooks", testHooks, both},
		{"rehooked", testDriftInHooks, both},
		{"patches", testPatches, helm3},
		{"failed", testAfterFailure, both},
		{"redefining", testRedefining, both},
		{"crds", testDefinitionsFolder, both},
		{"published", testPublishedSchema, helm3},
		{"taking", testTakeOwnership, both},
		{"dialect", testHelm4Rendering, helm4},
		{"plugins", testGetterPlugins, helm4},
		{"idle", testUnusedValues, helm3},
		{"gate", testGate, helm4},
		{"markdown", testMarkdown, helm3},
		{"desired", testDesired, helm3},
		{"adoption", testAdoption, both},
		{"rendering", testRendering, both},
		{"objects", testObjects, helm4},
		{"method", testChangeOfMethod, helm3},
		{"history", testHistory, helm3},
		{"definitions", testDefinitions, helm3},
		{"sources", testSources, helm3},
		{"suppress", testSuppression, helm3},
		{"secrets", testSecrets, both},
		{"routes", testIndirectSecrets, both},
		{"ignored", testIgnoredDrift, helm3},
		{"restarts", testRestarts, both},
		{"documents", testDocuments, both},
		{"errors", testErrors, both},
		{"rights", testRights, helm3},
		{"requests", testRequests, helm4},
		{"values", testValues, helm4},
	}

	// The group ends only when its parallel tests have.
	t.Run("each", func(t *testing.T) {
		for _, test := range tests {
			for _, helm := range test.helms {
				name := fmt.Sprintf("%s-%s", test.name, helm)
				t.Run(name, func(t *testing.T) {
					t.Parallel()
					cluster.Kubectl(t, "create", "namespace", name)
					test.run(sandbox{T: t, cluster: cluster, helm: helm, namespace: name})
				})
			}
		}
	})

	cluster.WantOnlyReads(t, "reader")
}
