package adopt

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/report"
)

func TestSelectFindings(t *testing.T) {
	findings := []report.Finding{
		{ID: "critical", Type: report.TypeChanged, Severity: report.Critical},
		{ID: "info", Type: report.TypeChanged, Severity: report.Info},
		{ID: "masked", Type: report.TypeChanged, Severity: report.High, Redacted: true},
		{ID: "plain", Type: report.TypeChanged, Severity: report.Medium},
	}
	tests := []struct {
		name                       string
		named                      []string
		hasEntry                   bool
		reported, wanted, excluded string
	}{
		{"by default", nil, true, "critical masked plain", "plain", "critical masked"},
		{"by name", []string{"critical", "info", "masked"}, true, "critical info masked", "critical info", "masked plain"},
		{"without an entry", nil, false, "", "", "critical info masked plain"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			expect := func(what string, ids []string, want string) {
				if got := strings.Join(ids, " "); got != want {
					t.Errorf("%s: got %q, want %q", what, got, want)
				}
			}
			selected := selectFindings(findings, test.named, test.hasEntry)

			var reported, excluded []string
			for _, outcome := range selected.outcomes {
				reported = append(reported, outcome.Finding.ID)
			}
			for _, f := range findings {
				if selected.excluded[f.ID] {
					excluded = append(excluded, f.ID)
				}
			}
			expect("reported", reported, test.reported)
			expect("wanted", slices.Sorted(maps.Keys(selected.wanted)), test.wanted)
			expect("excluded", excluded, test.excluded)
		})
	}
}

func TestOnlyAMaskedChangeCountsAsMasked(t *testing.T) {
	for textDiff, want := range map[string]bool{
		"": true,
		" password: <redacted>\n-level: info\n+level: debug": false,
		" level: info\n+password: <redacted>":                true,
		" password: <redacted>\n+level: debug\n…":            true,
	} {
		if got := isMasked(&report.Finding{Redacted: true, Diff: textDiff}); got != want {
			t.Errorf("%q: got %t, want %t", textDiff, got, want)
		}
	}
}
