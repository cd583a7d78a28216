package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/report"
)

func TestAShortIDStandsForOneFinding(t *testing.T) {
	r := &report.Report{Findings: []report.Finding{{ID: "3f9c2a7d41b8e605"}, {ID: "b9369ecee261f510"}}}
	if got := r.ShortIDLength(); got != 7 {
		t.Errorf("got the length %d", got)
	}
	r.Findings = append(r.Findings, report.Finding{ID: "3f9c2a7d4f000000"})
	if got := r.ShortIDLength(); got != 10 {
		t.Errorf("with 9 characters in common, got the length %d", got)
	}

	for prefix, want := range map[string]string{
		"B9369EC":          "[b9369ecee261f510]",
		"b9369ecee261f510": "[b9369ecee261f510]",
		"3f9c2a7d41":       "[3f9c2a7d41b8e605]",
		"3f9c2a7":          "ambiguous: it begins 3f9c2a7d41b8e605, 3f9c2a7d4f000000",
		"":                 "ambiguous",
		"b9":               "too short",
		"9369ece":          "no finding 9369ece",
	} {
		if got := fmt.Sprint(r.ExpandIDs(prefix)); !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", prefix, got, want)
		}
	}
}
