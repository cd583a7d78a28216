package previewtest

import (
	"fmt"
	"testing"

	"github.com/driftscan/driftscan/cmd/internal/testcluster"
)

func TestAgainstARealCluster(t *testing.T) {
	cluster := testcluster.Start(t)
	cluster.Kubectl(t, "create", "-f", absolute(t, "testdata/widgets.yaml"))
	cluster.Kubectl(t, "wait", "--for=condition=Established", "crd/widgets.example.test", "crd/gizmos.rules.test")
	both := []testcluster.Helm{testcluster.Helm3, testcluster.Helm4}
	tests := []struct {
		name  string
		run   func(site)
		helms []testcluster.Helm
	}{
		{"fates", testFates, both},
		{"immutable", testWrites("testdata/immutable.yaml"), both},
		{"merges", testWrites("testdata/merges.yaml"), both},
		{"creations", testCreations, both},
		{"hooks", testHooks, both},
		{"patches", testPatches, both[:1]},
		{"failed", testAfterFailure, both},
		{"redefining", testRedefining, both},
		{"crds", testDefinitionsFolder, both},
		{"published", testPublishedSchema, both[:1]},
		{"taking", testTakeOwnership, both},
		{"dialect", testDialect, both[1:]},
		{"plugins", testGetterPlugins, both[1:]},
		{"idle", testIdleValues, both[:1]},
		{"gate", testGate, both[1:]},
		{"markdown", testMarkdown, both[:1]},
		{"desired", testDesired, both[:1]},
		{"adoption", testAdoption, both},
		{"rendering", testRendering, both},
		{"objects", testObjects, both[1:]},
		{"method", testChangeOfMethod, both[:1]},
		{"history", testHistory, both[:1]},
		{"definitions", testDefinitions, both[:1]},
		{"sources", testSources, both[:1]},
		{"suppress", testSuppression, both[:1]},
		{"secrets", testSecrets, both[:1]},
		{"routes", testHiddenRoutes, both[:1]},
		{"ignored", testIgnoredDrift, both[:1]},
		{"restarts", testRestarts, both},
		{"documents", testDocuments, both},
		{"errors", testErrors, both[:1]},
		{"rights", testRights, both[:1]},
		{"requests", testRequests, both[1:]},
		{"values", testValues, both[1:]},
	}
	t.Run("each", func(t *testing.T) {
		for _, test := range tests {
			for _, helm := range test.helms {
				name := fmt.Sprintf("%s-%s", test.name, helm)
				t.Run(name, func(t *testing.T) {
					t.Parallel()
					cluster.Kubectl(t, "create", "namespace", name)
					test.run(site{t, cluster, helm, name})
				})
			}
		}
	})
	cluster.WantOnlyReads(t, "reader")
}
