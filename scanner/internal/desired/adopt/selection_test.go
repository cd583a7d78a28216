package adopt

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/desired"
)

func TestSelectFindings(t *testing.T) {
	findings := []report.Finding{
		{ID: "critical", Type: report.TypeChanged, Severity: report.Critical},
		{ID: "info", Type: report.TypeChanged, Severity: report.Info},
		{ID: "masked", Type: report.TypeChanged, Severity: report.High, Redacted: true},
		{ID: "plain", Type: report.TypeChanged, Severity: report.Medium},
		{ID: "hotfix", Type: report.TypeRelease, Field: "values.a", Severity: report.Medium, Moved: report.SideRelease},
		{ID: "merge", Type: report.TypeRelease, Field: "values.b", Severity: report.Info, Moved: report.SideDesired},
		{ID: "either", Type: report.TypeRelease, Field: "values.c", Severity: report.Medium},
	}
	compared := new(desired.Release)
	tests := []struct {
		name                       string
		named                      []string
		release                    *desired.Release
		reported, wanted, excluded string
	}{
		{"by default", nil, compared, "critical masked plain hotfix merge either", "hotfix plain", "critical masked merge either"},
		{"by name", []string{"critical", "info", "masked", "merge", "either"}, compared,
			"critical info masked merge either", "critical either info merge", "masked plain hotfix"},
		{"without an entry", nil, nil, "", "", "critical info masked plain hotfix merge either"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			expect := func(what string, ids []string, want string) {
				if got := strings.Join(ids, " "); got != want {
					t.Errorf("%s: got %q, want %q", what, got, want)
				}
			}
			selected := selectFindings(findings, test.named, test.release, "")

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
