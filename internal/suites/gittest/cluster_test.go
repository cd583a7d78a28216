package gittest

import (
	"testing"

	"github.com/driftscan/driftscan/internal/suites/testcluster"
)

// TestAgainstGit runs every test of this package on the shared control plane, each in namespaces of its own, and then checks
// that driftscan only read from it.
func TestAgainstGit(t *testing.T) {
	cluster := testcluster.Shared(t)
	tests := map[string]func(*testing.T, *testcluster.Cluster){
		"differences":        testDifferences,
		"sources":            testSources,
		"nights":             testNights,
		"clusters":           testClusters,
		"unchecked chart":    testUncheckedChart,
		"renderings":         testRenderings,
		"adopt by record":    testAdoptByTheRecord,
		"record's reach":     testRecordReachesNothing,
		"repository first":   testRepositoryBeforeFolder,
		"download":           testDownload,
		"adopt":              testAdopt,
		"adopt named":        testAdoptNamed,
		"adopt wrong file":   testAdoptIntoAWrongFile,
		"adopt shared":       testAdoptShared,
		"adopt beside":       testAdoptBesideAnother,
		"adopt saved":        testAdoptHoweverSaved,
		"adopt by hand":      testAdoptPartlyByHand,
		"adopt followed":     testAdoptInstructions,
		"adopt alone":        testAdoptPatchStandsAlone,
		"adopt neighbour":    testAdoptBesideAScannedRelease,
		"tokens":             testTokensAreInNoOutput,
		"adopt tokens":       testAdoptTakesATagAndNoToken,
		"first values":       testAFirstValueOfASecretIsHidden,
		"templated helmfile": testTemplatedHelmfile,
		"moved":              testWhichSideMoved,
		"moved templated":    testWhichSideMovedBehindTemplates,
		"moved piped":        testAPipedTagIsNoHotfix,
		"moved chart":        testWhichSideMovedTheChart,
		"moved nights":       testABaselineTellsWhichSideMoved,
		"committed hotfix":   testACommittedHotfixIsOneFinding,
		"gate":               testTheGateCountsWhatADeployWipesOut,
		"loop":               testLoop,
		"helmfile's forms":   testHelmfileForms,
	}

	// The group ends only when its parallel tests have.
	t.Run("each", func(t *testing.T) {
		for name, test := range tests {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				test(t, cluster)
			})
		}
	})

	cluster.WantOnlyReads(t, "reader")
}
