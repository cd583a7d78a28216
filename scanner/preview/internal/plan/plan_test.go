package plan

import (
	"encoding/json"
	"testing"

	"github.com/driftscan/driftscan/scanner/internal/fixture"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// TestTotals covers what the rules and an uninstall add to the totals. The histories of package preview cover the rest.
func TestTotals(t *testing.T) {
	const resource = "resource: {kind: ConfigMap, name: settings}"
	type totals struct {
		drift             int
		changed, complete bool
	}

	for preview, want := range map[string]totals{
		"{}":                {0, false, true},
		"{uninstall: true}": {0, true, true},

		"{drift: [{fate: overwritten, " + resource + "}]}":                {1, true, true},
		"{drift: [{fate: overwritten, ignoredBy: {}, " + resource + "}]}": {1, false, true},
		"{drift: [{fate: kept, " + resource + "}]}":                       {1, false, true},
		"{drift: [{fate: kept, ignoredBy: {}, " + resource + "}]}":        {0, false, true},

		"{refusals: [{" + resource + "}]}": {0, true, true},

		"{errors: [{acknowledged: {}}]}":                    {0, false, true},
		"{errors: [{acknowledged: {}}, {code: forbidden}]}": {0, false, false},
	} {
		var out result.Preview
		if err := json.Unmarshal(fixture.JSON(t, preview), &out); err != nil {
			t.Fatal(err)
		}

		summarize(&out, Filter{})
		if got := (totals{len(out.Drift), out.Changed, out.Complete}); got != want {
			t.Errorf("%s: got %+v, want %+v", preview, got, want)
		}
	}
}
