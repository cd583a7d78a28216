package render

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// files holds the content of files by their paths within a folder.
type files map[string]string

// write puts the files into a new folder, and returns that.
func (f files) write(t *testing.T) string {
	t.Helper()
	folder := t.TempDir()
	for name, content := range f {
		path := filepath.Join(folder, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(content), 0o700))
	}
	return folder
}

// writeChart is write for a chart. Without a Chart.yaml among the files, the chart is named app.
func (f files) writeChart(t *testing.T) string {
	t.Helper()
	if f["Chart.yaml"] == "" {
		f["Chart.yaml"] = chartFile("app", "")
	}
	return f.write(t)
}

// chartFile returns a Chart.yaml. more is the rest of a YAML flow map.
func chartFile(name, more string) string {
	return fmt.Sprintf("{apiVersion: v2, name: %s, version: 1.0.0, %s}", name, more)
}

// configMap returns a ConfigMap up to the value of its one key, x.
func configMap(name string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + "}\ndata:\n  x: "
}

// printing returns a chart that puts the result of a pipeline into x.
func printing(pipeline string) files {
	return files{"templates/all.yaml": configMap("a") + "{{ " + pipeline + " | quote }}\n"}
}

// underBoth runs a test as Helm 3 and as Helm 4.
func underBoth(t *testing.T, test func(t *testing.T, asHelm4 bool)) {
	t.Run("Helm 3", func(t *testing.T) { test(t, false) })
	t.Run("Helm 4", func(t *testing.T) { test(t, true) })
}

// newJob loads and prepares a chart, and returns the job that installs it.
func newJob(t *testing.T, chart files, given values.Table, asHelm4 bool) Job {
	t.Helper()
	loaded, err := Open(chart.writeChart(t), asHelm4)
	must(t, err)
	prepared, err := Prepare(loaded, given, asHelm4)
	must(t, err)

	job := Job{Chart: prepared, Given: given, Release: chartutil.ReleaseOptions{Name: "web", Namespace: "shop", IsInstall: true}}
	if asHelm4 {
		job.Helm4 = &Helm4{}
	}
	return job
}

// collectWarnings returns the list to which a job of Helm 4 will add its warnings.
func collectWarnings(job Job) *[]string {
	var warnings []string
	job.Helm4.Warn = func(format string, args ...any) { warnings = append(warnings, fmt.Sprintf(format, args...)) }
	return &warnings
}

func noCluster(t *testing.T) Cluster {
	return NewCluster(t.Context(), nil, nil).ForRelease(func([]byte) {})
}

// expectX runs a job, and checks the x of its objects, which want joins with commas.
func expectX(t *testing.T, job Job, cluster Cluster, want string) {
	t.Helper()
	objects, _, err := job.Run(cluster)
	must(t, err)

	var all []string
	for _, o := range objects {
		var fields map[string]any
		must(t, json.Unmarshal(o.JSON, &fields))
		all = append(all, field.Get[string](fields, "data", "x"))
	}
	if got := strings.Join(all, ","); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got %v, want an error with %q", err, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
