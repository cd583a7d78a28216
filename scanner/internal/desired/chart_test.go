package desired_test

import (
	"strings"
	"testing"

	"github.com/driftscan/driftscan/scanner"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/fixture"
)

func TestALocalChartIsComparedFileByFile(t *testing.T) {
	const inPod = `chart-differs chart.files["templates/pod.yaml"] `
	for name, c := range map[string]struct {
		file, text string
		want       []string
	}{
		"other line ends": {"templates/pod.yaml", strings.ReplaceAll(template, "\n", "\r\n"), nil},
		"a manual":        {"README.md", "Read me.", nil},
		"another image": {"templates/pod.yaml", strings.Replace(template, "app:1", "app:2", 1), []string{
			inPod + "high at app/templates/pod.yaml:7",
		}},
		"a comment": {"templates/pod.yaml", "# The pod.\n" + template, []string{inPod + "low at app/templates/pod.yaml:1"}},
		"another default": {"values.yaml", strings.Replace(defaults, "false", "true", 1), []string{
			`chart-differs chart.files["values.yaml"] high at app/values.yaml:2`,
		}},
		"a default that the release overrides": {"values.yaml", strings.Replace(defaults, "safe", "slow", 1), nil},
		"another version": {"Chart.yaml", "{apiVersion: v2, name: app, version: 1.1.0}", []string{
			"chart-differs chart.version low at state:1",
		}},
		"a chart that cannot be read": {"Chart.yaml", "{", []string{"error not-checked"}},
	} {
		t.Run(name, func(t *testing.T) {
			server := newServer(t)
			deploy(t, server, fixture.Record{Values: "mode: fast"}, pod("fast", false))
			chart := localChart(t, map[string]string{c.file: c.text})
			want(t, scan(t, server, scanner.Options{}, entry(chart, layer(t, "base", "mode: fast"))), c.want...)
		})
	}
}

func TestARemoteChartIsComparedByNameAndVersion(t *testing.T) {
	server := newServer(t)
	deploy(t, server, fixture.Record{}, pod("safe", false))

	for chart, lines := range map[desired.ChartSource][]string{
		remoteChart("app", "~1.0"):   {isNotFetched},
		remoteChart("app", "^2.0.0"): {"chart-differs chart.version high at state:1"},
		remoteChart("other", ""):     {"chart-differs chart.name high at state:1"},
		remoteChart("", ""):          {"error not-checked"},
	} {
		want(t, scan(t, server, scanner.Options{}, entry(chart)), lines...)
	}
}

func TestAChartThatItsDeployerChangesProvesNothing(t *testing.T) {
	server := newServer(t)
	deploy(t, server, fixture.Record{}, pod("safe", false))
	chart := localChart(t, map[string]string{"templates/pod.yaml": "# The pod.\n" + template})

	chart.PostRenderedBy = "a deployer"
	r := scan(t, server, scanner.Options{}, entry(chart))
	want(t, r, `chart-differs chart.files["templates/pod.yaml"] high at app/templates/pod.yaml:1`, "skipped the manifest")
	if message := r.Findings[0].Message; !strings.Contains(message, "since a deployer changes what the chart renders") {
		t.Errorf("got the message %s", message)
	}

	chart.RebuiltBy = "a deployer"
	want(t, scan(t, server, scanner.Options{}, entry(chart)), "skipped the chart's files")
}

func TestAManifestIsNotResolvedWithoutItsChart(t *testing.T) {
	server := newServer(t)
	deploy(t, server, fixture.Record{}, pod("safe", true))
	found := scan(t, server, scanner.Options{}, entry(localChart(t, nil)))
	want(t, found, "chart-differs chart.manifest critical at state:1")

	blind := scan(t, server, scanner.Options{}, entry(remoteChart("app", "")))
	want(t, blind, isNotFetched)
	blind.Clusters[0].Scope.Desired = []string{"state"}
	if blind.Coverage()(&found.Findings[0]) {
		t.Error("a scan without the chart covers the finding about the manifest")
	}
}

func TestAFieldThatPassesUnprovedIsListed(t *testing.T) {
	const listed = "skipped some fields that app/templates/pod.yaml renders"
	for name, c := range map[string]struct {
		action, stored string
		number         any
		want           []string
	}{
		"a random value":           {"randAlpha 9", "edited", 1e6, []string{listed}},
		"a choice":                 {`ternary "new" "old" .Release.IsUpgrade`, "new", 1e6, nil},
		"a number as it is set":    {".Values.unused", "1000000", int64(1e6), nil},
		"a number as it is read":   {".Values.unused", "1e+06", 1e6, nil},
		"a number of another type": {".Values.unused", "1000000", 1e6, []string{listed}},
	} {
		t.Run(name, func(t *testing.T) {
			text := pod(`"{{ `+c.action+` }}"`, false)
			server := newServer(t)
			server.Install(t, fixture.Record{
				Namespace: "shop", Values: "unused: 1000000", Defaults: defaults, Templates: map[string]string{"templates/pod.yaml": text},
				Objects: []string{"# Source: app/templates/pod.yaml\n" + pod(`"`+c.stored+`"`, false)},
			})
			chart := localChart(t, map[string]string{"templates/pod.yaml": text})
			want(t, scan(t, server, scanner.Options{}, entry(chart, desired.Layer{Table: map[string]any{"unused": c.number}})), c.want...)
		})
	}
}

func TestAStateStandsForNoConfiguration(t *testing.T) {
	server := newServer(t)
	deploy(t, server, fixture.Record{}, pod("safe", false))
	applied := entry(localChart(t, nil))
	applied.Applied = applied
	want(t, scan(t, server, scanner.Options{}, applied), "skipped Terraform's configuration")

	planned := *applied
	want(t, scan(t, server, scanner.Options{}, &planned))
}
