package prometheus

import (
	"bytes"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/internal/scenario"
)

// totals parses the metrics, and adds up the series of each.
func totals(t *testing.T, r *report.Report) map[string]int {
	t.Helper()
	var out bytes.Buffer
	if err := Write(&out, r); err != nil {
		t.Fatal(err)
	}

	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(&out)
	if err != nil {
		t.Fatal(err)
	}

	sums := map[string]int{}
	for name, family := range families {
		for _, metric := range family.GetMetric() {
			sums[name] += int(metric.GetGauge().GetValue())
		}
	}
	return sums
}

func TestMetricsAddUpToTheSummary(t *testing.T) {
	for name, r := range scenario.All() {
		got := totals(t, r)
		s := r.Summary
		for metric, want := range map[string]int{
			"releases": s.Releases, "objects": s.Resources, "findings": s.Findings, "release_findings": s.Findings,
			"errors": s.Errors, "resolved_findings": len(r.Resolved),
		} {
			if got["driftscan_"+metric] != want {
				t.Errorf("%s: %s adds up to %d, want %d", name, metric, got["driftscan_"+metric], want)
			}
		}
	}
}

const alerts = "../../deploy/prometheus/alerts.yaml"

func TestTheSampleAlertsNameRealMetrics(t *testing.T) {
	rules, err := os.ReadFile(alerts)
	if err != nil {
		t.Fatal(err)
	}
	written := totals(t, scenario.Fleet())
	for _, name := range regexp.MustCompile(`driftscan_\w+`).FindAllString(string(rules), -1) {
		if written[name] == 0 {
			t.Errorf("a fleet with drift and errors writes no %s", name)
		}
	}
}

func TestTheSampleAlertsFireWhenTheyShould(t *testing.T) {
	promtool := exec.Command(scenario.Program(t, "promtool"), "test", "rules", "testdata/alerts_test.yaml")
	if out, err := promtool.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestAnObjectThatActsOnSeveralReleasesCountsForEachAndOnceInAll(t *testing.T) {
	r := scenario.Clean()
	r.Findings = []report.Finding{scenario.Edit(r.Releases[0], report.High, "")}
	r.Findings[0].Releases = []report.Attachment{{Namespace: "shop", Name: "app"}, {Namespace: "shop", Name: "db"}}

	var out strings.Builder
	if err := Write(&out, r); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`driftscan_findings{baseline="none",cluster="prod",severity="high"} 1`,
		`release="app",release_namespace="shop",severity="high"} 1`,
		`release="db",release_namespace="shop",severity="high"} 1`,
	} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %s in\n%s", want, out.String())
		}
	}
}
