package shiptest

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
)

func TestTerraformCheck(t *testing.T) {
	const drifted, unknown = "Helm releases have drifted", "There is no complete drift scan"
	const scan = `driftscan scan --from "$DEMO" --fail-on none -o json `
	tofu := testcluster.Program(t, "tofu")
	for name, c := range map[string]struct {
		script string
		want   []string
	}{
		"drift":      {scan + ">helm-drift.json", []string{drifted}},
		"in sync":    {scan + "catalog >helm-drift.json", nil},
		"no report":  {"true", []string{unknown}},
		"cut short":  {"echo { >helm-drift.json", []string{unknown}},
		"incomplete": {scan + "catalog | jq '.complete = false' >helm-drift.json", []string{unknown}},
		"empty":      {scan + "-n shpo >helm-drift.json || true", []string{unknown}},
		"old":        {scan + "catalog | jq '.startedAt = (now - 2 * 86400 | todate)' >helm-drift.json", []string{unknown}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := filepath.Dir(write(t, filepath.Join(t.TempDir(), "drift.tf"),
				read(t, inRepository(t, "deploy/recipes/drift.tf"))))
			plan := wantExit(t, shell(t, dir, c.script+"\n"+`"$TOFU" plan -no-color`, "DEMO="+inRepository(t, "testdata/demo"),
				"TOFU="+tofu), 0).Stdout
			expect.SameItems(t, "warnings in\n"+plan, slices.DeleteFunc([]string{drifted, unknown}, func(warning string) bool {
				return !strings.Contains(plan, warning)
			}), c.want...)
		})
	}
}
