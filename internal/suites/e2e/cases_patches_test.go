package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/report"
)

// checkPatches applies the report's patches. What drift is left afterwards must be masked, a controller's or admission's, or
// not about a field.
func checkPatches(t *testing.T, cluster *testcluster.Cluster, cases []driftCase, before *report.Report) {
	patchesOf := func(c driftCase) []report.Patch {
		return filter(before.Patches, func(p report.Patch) bool { return p.Release.Namespace == c.namespace() })
	}

	patchable := filter(cases, func(c driftCase) bool {
		return c.Unpatchable == "" && (patchesOf(c) != nil || slices.ContainsFunc(c.findingsIn(before), isFieldDrift))
	})

	patched := eachCase(t, "patch", patchable, func(t *testing.T, c driftCase) {
		for _, patch := range patchesOf(c) {
			if len(patch.Patch) > 0 {
				must(t, applyPatch(t, cluster, patch))
				checkPatchRefused(t, applyPatch(t, cluster, patch)) // the first time moved the object on
			}
		}
	})

	after := testcluster.Scan(t, cluster.Reader).Report(t)
	eachCase(t, "restored", patched, func(t *testing.T, c driftCase) {
		for _, f := range filter(c.findingsIn(after), isFieldDrift) {
			announced := listsAsUnrestored(patchesOf(c), f)
			// The patch can take over an enclosing field, so the cause is the one from before.
			i := slices.IndexFunc(before.Findings, func(earlier report.Finding) bool { return earlier.ID == f.ID })
			if i >= 0 {
				f.Cause = before.Findings[i].Cause
			}
			if !mayBeLeft(f) || !announced {
				t.Errorf("left after the patch (may be: %t, said so: %t): %s", mayBeLeft(f), announced, describe(f))
			}
		}
		beyondPatches := func(f report.Finding) bool { return mayBeLeft(f) || (f.Path == "" && aboveInfo(f)) }
		if state := c.stateIn(after); state != report.InSync && !slices.ContainsFunc(c.findingsIn(before), beyondPatches) {
			t.Errorf("the release is %s after the patch", state)
		}
	})
}

func mayBeLeft(f report.Finding) bool {
	return f.Redacted || f.Cause == report.CauseController || f.Cause == report.CauseAdmission
}

// listsAsUnrestored reports whether a patch says that it leaves the finding's field as it is.
func listsAsUnrestored(patches []report.Patch, f report.Finding) bool {
	isField := func(u report.Unrestored) bool { return u.Field == f.Field }
	for _, patch := range patches {
		if patch.Resource == *f.Resource && slices.ContainsFunc(patch.Unrestored, isField) {
			return true
		}
	}
	return false
}

// isFieldDrift reports whether a finding is about a field and above info, which is what patches are for.
func isFieldDrift(f report.Finding) bool {
	return f.Path != "" && aboveInfo(f)
}

// applyPatch applies one of a report's patches with kubectl.
func applyPatch(t *testing.T, cluster *testcluster.Cluster, patch report.Patch) error {
	operations, err := json.Marshal(patch.Patch)
	must(t, err)
	r := patch.Resource
	kind := r.Kind
	if group, version, found := strings.Cut(r.APIVersion, "/"); found {
		kind += "." + version + "." + group
	}

	out, err := cluster.Command(t, "kubectl", "patch", kind, r.Name, "--namespace", cmp.Or(r.Namespace, "default"),
		"--type", "json", "--patch", string(operations)).CombinedOutput()
	if err != nil {
		return fmt.Errorf("%s: %s\n%s", r, out, operations)
	}
	return nil
}

// checkPatchRefused checks that an error of applyPatch comes from the patch's own test operations.
func checkPatchRefused(t *testing.T, err error) {
	t.Helper()
	// This is how kubectl words a patch that does not apply.
	if err == nil || !strings.Contains(err.Error(), "The request is invalid") {
		t.Errorf("the object has moved on, so the patch should be refused, but got: %v", err)
	}
}

// testPatchesYieldToLaterEdits makes a second edit between the scan and the patch, which the patch would destroy or miss.
func testPatchesYieldToLaterEdits(t *testing.T, cluster *testcluster.Cluster) {
	for _, edits := range []struct{ name, first, second string }{
		{"changed-again", "k scale deploy/api --replicas 5", "k scale deploy/api --replicas 6"},
		{"added-then-changed", "k label deploy/api on-call=day", "k label deploy/api on-call=night --overwrite"},
		{"removed-then-set", "k label deploy/api tier-", "k label deploy/api tier=edge"},
		{"item-removed-then-set", "k set env deploy/api -c api ZONE-", "k set env deploy/api -c api ZONE=west"},
		{"item-shifted", "k set env deploy/api -c api TRACE=all", "add deploy/api $MAIN/env/0 '{name: FIRST}'"},
		{
			"same-value-in-another-item", "k set image deploy/api api=images.test/proxy:8",
			"move deploy/api $POD/containers/1 $POD/containers/0",
		},
	} {
		t.Run(edits.name, func(t *testing.T) {
			t.Parallel()
			c := driftCase{Name: edits.name, Helm: testcluster.Helm4, Install: []string{"deployment"}, Then: edits.first}
			c.play(t, cluster)
			patches := testcluster.Scan(t, cluster.Reader, "-n", c.namespace()).Report(t).Patches
			if len(patches) != 1 {
				t.Fatalf("want one patch, got %+v", patches)
			}
			c.run(t, cluster, "", edits.second)
			checkPatchRefused(t, applyPatch(t, cluster, patches[0]))
		})
	}
}
