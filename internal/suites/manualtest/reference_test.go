package manualtest

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"go.yaml.in/yaml/v3"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/report/prometheus"
	"github.com/driftscan/driftscan/rules"
)

// TestReference fails if a generated page is out of date, or its source leaves something undescribed.
func TestReference(t *testing.T) {
	Page(t, "report-fields.md", writeReportFields)
	Page(t, "preview-fields.md", writePreviewFields)
	Page(t, "rule-keys.md", writeRuleKeys)
	Page(t, "checks.md", writeChecks)
	Page(t, "metrics.md", writeMetrics)
	Page(t, "chart-values.md", writeChartValues)
}

func writeReportFields(t *testing.T, w io.Writer) {
	fmt.Fprint(w, `# The report's fields

The fields of [the JSON report](report.md), from [its schema](../../schemas/report.schema.json). A field that is not required is
absent where it does not apply.
`)
	writeSchema(t, w, "report.schema.json")
}

func writePreviewFields(t *testing.T, w io.Writer) {
	fmt.Fprint(w, `# The preview's fields

The JSON of [a preview](preview.md), from the schemas of [one release](../../schemas/preview.schema.json),
[a desired state](../../schemas/previews.schema.json) and [a comparison of values](../../schemas/values.schema.json). A field that is
not required is absent where it does not apply.
`)
	for _, name := range []string{"preview", "previews", "values"} {
		writeSchema(t, w, name+".schema.json")
	}
}

func writeRuleKeys(t *testing.T, w io.Writer) {
	fmt.Fprint(w, `# The keys of a rule file

These come from [the schema](../../schemas/rules.schema.json), which an editor can use for completion. A scalar is a string, a
number or a boolean.
`)
	writeSchema(t, w, "rules.schema.json")
}

func writeChecks(_ *testing.T, w io.Writer) {
	sections := map[string][]rules.Entry{}
	for _, rule := range rules.Builtin().List() {
		sections[rule.Section] = append(sections[rule.Section], rule)
	}
	checks := sections["checks"]
	slices.SortStableFunc(checks, func(a, b rules.Entry) int { return b.Severity.Rank() - a.Severity.Rank() })

	fmt.Fprint(w, `# Checks

A check names a finding and gives it its severity, which [its cause](comparison.md) can lower. [The built-in rules](../../rules) have
the fields that each one matches. [Your rules](rules.md) can rank them otherwise, add more, and disable a check,
[an ignore rule](#built-in-ignore-rules) or [an excuse](#built-in-excuses) by its id.
`)
	Table(w, "Check", "Severity", "Finds")
	for _, c := range checks {
		Row(w, fmt.Sprintf("[`%s`](#%[1]s)", c.ID), string(c.Severity), c.Summary)
	}
	for _, c := range checks {
		fmt.Fprintf(w, "\n## %s\n\n%s\n\n**What to do:** %s\n", c.ID, Prose(c.Description), Prose(c.Help))
	}

	list := func(section, heading, effect string) {
		fmt.Fprintf(w, "\n## %s\n\n%s\n", heading, effect)
		Table(w, "Id", "Reason")
		for _, rule := range sections[section] {
			Row(w, code(rule.ID), rule.Summary)
		}
	}
	list("ignore", "Built-in ignore rules", "These drop routine changes, which `--show-ignored` lists.")
	list("excuse", "Built-in excuses", "These lower a finding to `info`, and it names them in `excusedBy`.")
}

func writeMetrics(t *testing.T, w io.Writer) {
	// A metric without a series is not written, so this report has something for each.
	var output strings.Builder
	err := prometheus.Write(&output, &report.Report{
		Summary:  report.Summary{Baseline: &report.BaselineCounts{}},
		Clusters: []report.Cluster{{Complete: true}},
		Findings: []report.Finding{{FirstSeen: time.Unix(1, 0)}},
		Errors:   []report.Error{{}},
	}, "KEY")
	if err != nil {
		t.Fatal(err)
	}
	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(output.String()))
	if err != nil {
		t.Fatal(err)
	}

	fmt.Fprint(w, "# Metrics\n\nEvery metric of [the Prometheus format](formats.md) is a gauge. "+
		"`label_KEY` stands for a label of the release, one for each `--metric-label`.\n")
	Table(w, "Metric", "Labels", "Value")
	for _, name := range slices.Sorted(maps.Keys(families)) {
		var labels []string
		for _, label := range families[name].GetMetric()[0].GetLabel() {
			labels = append(labels, label.GetName())
		}
		Row(w, code(name), code(labels...), families[name].GetHelp())
	}
}

// writeChartValues describes each value by the comment above it. A map is one value, unless its keys have comments.
func writeChartValues(t *testing.T, w io.Writer) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(read(t, "deploy/chart/values.yaml")), &document); err != nil {
		t.Fatal(err)
	}

	fmt.Fprint(w, "# The chart's values\n\n"+
		"The values of [the chart](chart.md), from its [values.yaml](../../deploy/chart/values.yaml). Its schema refuses an unknown key or\n"+
		"a bad value. For use as a subchart, it also accepts `global` and `enabled`.\n")
	Table(w, "Value", "Default", "Meaning")

	var writeRows func(prefix string, values *yaml.Node)
	writeRows = func(prefix string, values *yaml.Node) {
		for pair := range slices.Chunk(values.Content, 2) {
			name, value := prefix+pair[0].Value, pair[1]
			meaning := strings.TrimPrefix(strings.ReplaceAll(pair[0].HeadComment, "\n#", ""), "# ")

			if slices.ContainsFunc(value.Content, func(n *yaml.Node) bool { return n.HeadComment != "" }) {
				if meaning != "" {
					Row(w, code(name), "", meaning)
				}
				writeRows(name+".", value)
				continue
			}

			value.Style |= yaml.FlowStyle
			preset, err := yaml.Marshal(value)
			if err != nil || meaning == "" {
				t.Errorf("values.yaml has no comment for %s (%v)", name, err)
			}
			Row(w, code(name), code(strings.TrimSpace(string(preset))), meaning)
		}
	}
	writeRows("", document.Content[0])
}
