package render

import (
	"reflect"
	"strings"
	"testing"

	"helm.sh/helm/v3/pkg/chart"
	"sigs.k8s.io/randfill"
)

// These tests cover where Helm 3 and Helm 4 differ. The suite previewtest compares the result with that of the real programs.

func TestWhatEachHelmGivesTemplates(t *testing.T) {
	for _, c := range []struct{ pipeline, defaults, helm3, helm4 string }{
		{`kindOf .Chart`, "", "struct", "map"},
		{`.Chart.Name`, "", "app", "app"},
		{`.Chart | toJson | contains "\"Name\""`, "", "false", "true"},
		{`.Capabilities.HelmVersion.Version | trunc 3`, "", "v3.", "v4."},
		{`toJson .Values`, "a: 1\n---\nb: 2\n", `{"a":1}`, `{"a":1,"b":2}`},
		{`toJson .Values`, "a: {none: null}\n", `{"a":{"none":null}}`, `{"a":{}}`},
	} {
		t.Run(c.pipeline, func(t *testing.T) {
			chart := printing(c.pipeline)
			chart["values.yaml"] = c.defaults
			expectX(t, newJob(t, chart, nil, false), noCluster(t), c.helm3)
			expectX(t, newJob(t, chart, nil, true), noCluster(t), c.helm4)
		})
	}
}

func TestAFunctionOfHelm4(t *testing.T) {
	for pipeline, want := range map[string]string{`durationSeconds "1m30s"`: "90", `tpl "{{ mustToYaml 1 }}" .`: "1"} {
		expectX(t, newJob(t, printing(pipeline), nil, true), noCluster(t), want)
		_, _, err := newJob(t, printing(pipeline), nil, false).Run(noCluster(t))
		expectError(t, err, "only Helm 4 has it")
	}
}

func TestAFunctionOfNeitherHelm(t *testing.T) {
	underBoth(t, func(t *testing.T, asHelm4 bool) {
		_, _, err := newJob(t, printing("toYamll 1"), nil, asHelm4).Run(noCluster(t))
		expectError(t, err, `function "toYamll" not defined`)
		if strings.Contains(err.Error(), "Helm 4") {
			t.Errorf("Helm 4 would not help: %v", err)
		}
	})
}

func TestOnlyHelm4ReadsAFileOverFiveMiB(t *testing.T) {
	chart := printing(`.Files.Get "large.txt" | len`)
	chart["large.txt"] = strings.Repeat("x", 6<<20)

	expectX(t, newJob(t, chart, nil, true), noCluster(t), "6291456")
	_, err := Open(chart.writeChart(t), false)
	expectError(t, err, "larger than the maximum file size")
}

func TestTheEndOfADocumentInsideAFile(t *testing.T) {
	const source = "---\n# Source: app/templates/all.yaml\n"
	chart := files{"templates/all.yaml": configMap("a") + "|\n    first  \n---\n" + configMap("b") + "|\n    last  \n"}
	expectX(t, newJob(t, chart, nil, false), noCluster(t), "first\n,last\n")

	for name, c := range map[string]struct {
		deployed, want string
		warnings       int
	}{
		"stored by 4.2.0": {source + "a: b\n" + source + "a: b\n\n", "first\n,last  \n", 0},
		"stored by 4.3":   {source + "a: b\n\n" + source + "a: b\n\n", "first  \n,last  \n", 0},
		"not stored":      {"", "first  \n,last  \n", 1},
	} {
		t.Run(name, func(t *testing.T) {
			job := newJob(t, chart, nil, true)
			job.Helm4.Deployed = c.deployed
			warnings := collectWarnings(job)

			expectX(t, job, noCluster(t), c.want)
			if len(*warnings) != c.warnings {
				t.Errorf("want %d warnings, got %q", c.warnings, *warnings)
			}
		})
	}
}

func TestReadingHelm4sVersionIsWarnedOf(t *testing.T) {
	job := newJob(t, printing(".Capabilities.HelmVersion.Version"), nil, true)
	warnings := collectWarnings(job)

	expectX(t, job, noCluster(t), helm4Version.Version)
	if len(*warnings) != 1 || !strings.HasPrefix((*warnings)[0], "app/templates/all.yaml reads Helm's version") {
		t.Errorf("got %q", *warnings)
	}
}

// TestAConvertedChartLosesNothing fills every field, so it fails when Helm's types gain one.
func TestAConvertedChartLosesNothing(t *testing.T) {
	filler := randfill.NewWithSeed(1).NilChance(0).NumElements(0, 2).
		Funcs(func(value *any, c randfill.Continue) { *value = c.Int() })
	random := func() *chart.Chart {
		c := &chart.Chart{}
		filler.Fill(c)
		c.Raw = nil
		return c
	}

	for range 50 {
		original := random()
		original.AddDependency(random())
		if back := fromHelm4(toHelm4(original)); !reflect.DeepEqual(back, original) {
			t.Fatalf("got  %+v\nwant %+v", back.Metadata, original.Metadata)
		}
	}
}
