package compattest

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/driftscan/driftscan/rules"
)

func TestCommandsKeepTheirFlags(t *testing.T) {
	forEachRelease(t, func(t *testing.T, folder string) {
		for line := range strings.Lines(readFile(t, filepath.Join(folder, "flags.txt"))) {
			command, flag, _ := strings.Cut(strings.TrimSpace(line), ": ")
			help := driftscan(t, 0, append(strings.Fields(command), "--help")...)
			if !strings.Contains(help, "driftscan "+command) || !strings.Contains(help, "  "+flag+" ") {
				t.Errorf("%s is gone", line)
			}
		}
	})
}

func TestBuiltInRulesKeepTheirIDs(t *testing.T) {
	forEachRelease(t, func(t *testing.T, folder string) {
		today := rules.Builtin().List()
		for id := range strings.FieldsSeq(readFile(t, filepath.Join(folder, "rule-ids.txt"))) {
			if !slices.ContainsFunc(today, func(e rules.Entry) bool { return e.ID == id }) {
				t.Errorf("rule %s is gone", id)
			}
		}
	})
}

func TestMetricsKeepTheirNamesAndLabels(t *testing.T) {
	forEachRelease(t, func(t *testing.T, folder string) {
		today := driftscan(t, 2, "report", filepath.Join(folder, "report.json"), "-o", "prometheus")
		for line := range strings.Lines(readFile(t, filepath.Join(folder, "metrics.prom"))) {
			if !strings.HasPrefix(line, "# HELP") && !strings.Contains(today, line) {
				t.Errorf("this line is gone: %s", line)
			}
		}
	})
}

func TestTheChartKeepsItsValues(t *testing.T) {
	values := func(t *testing.T, path string) any {
		var parsed any
		must(t, yaml.Unmarshal([]byte(readFile(t, path)), &parsed))
		return parsed
	}

	forEachRelease(t, func(t *testing.T, folder string) {
		released := values(t, filepath.Join(folder, "chart-values.yaml"))
		today := values(t, "../../../deploy/chart/values.yaml")
		wantSuperset(t, "values", today, released, func(_, _ any) bool { return true })
	})
}

func decode(t *testing.T, text string) any {
	t.Helper()
	var value any
	must(t, json.Unmarshal([]byte(text), &value))
	return value
}
