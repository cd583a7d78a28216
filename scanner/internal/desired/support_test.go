package desired_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/fixture"
	"github.com/driftscan/driftscan/scanner/internal/release/render"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// The chart app, as it was deployed.
const (
	defaults = "mode: safe\ndebug: false\nunused: 1\n"
	template = `apiVersion: v1
kind: Pod
metadata: {name: app}
spec:
  containers:
  - name: app
    image: app:1
    env: [{name: MODE, value: {{ .Values.mode }} }]
    securityContext: {privileged: {{ .Values.debug }} }
`
)

// pod returns what the template renders.
func pod(mode string, debug bool) string {
	return strings.NewReplacer("{{ .Values.mode }}", mode, "{{ .Values.debug }}", fmt.Sprint(debug)).Replace(template)
}

// deploy installs a revision of the chart in namespace shop, with the given values and what they render.
func deploy(t *testing.T, server *fixture.Server, record fixture.Record, rendered string) {
	t.Helper()
	record.Namespace = "shop"
	record.Defaults = cmp.Or(record.Defaults, defaults)
	record.Templates = map[string]string{"templates/pod.yaml": template}
	record.Objects = []string{"# Source: app/templates/pod.yaml\n" + rendered}
	server.Install(t, record)
}

// newServer returns a server on which charts can be rendered.
func newServer(t *testing.T) *fixture.Server {
	t.Helper()
	server := fixture.NewServer(t)
	server.Serve(t, "v1", fixture.Kind{Name: "Pod"})
	return server
}

// localChart writes the chart into the folder app of a new working directory, with some files changed.
func localChart(t *testing.T, changed map[string]string) desired.ChartSource {
	t.Helper()
	files := map[string]string{
		"Chart.yaml": "{apiVersion: v2, name: app, version: 1.0.0}", "values.yaml": defaults, "templates/pod.yaml": template,
	}
	maps.Copy(files, changed)

	t.Chdir(t.TempDir())
	for name, text := range files {
		path := filepath.Join("app", name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return desired.ChartSource{Source: render.Source{Reference: "app"}, IsLocal: true}
}

// remoteChart returns a chart in a repository, which no test may download.
func remoteChart(name, version string) desired.ChartSource {
	return desired.ChartSource{Source: render.Source{Reference: "repo/" + name, Version: version}, Name: name}
}

// layer returns the values of a text in YAML, each of which stands in the first line of a file.
func layer(t *testing.T, file, text string) desired.Layer {
	t.Helper()
	return desired.Layer{
		Table: values.AsRead(fixture.Fields(t, text)),
		Line:  func(field.Path) *report.Source { return &report.Source{File: file, Line: 1} },
	}
}

// entry returns the entry of the release shop/app, which stands in the first line of the file state.
func entry(chart desired.ChartSource, layers ...desired.Layer) *desired.Entry {
	return &desired.Entry{Name: "app", Namespace: "shop", Chart: chart, Layers: layers, Source: &report.Source{File: "state", Line: 1}}
}

// scan scans a server against some entries.
func scan(t *testing.T, server *fixture.Server, options scanner.Options, entries ...*desired.Entry) *report.Report {
	t.Helper()
	options.Clusters = []scanner.Cluster{{Name: "prod", Config: server.Config}}
	options.Desired = &scanner.Desired{State: &desired.State{Entries: entries}}
	options.QPS = 10_000
	r, err := scanner.Scan(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// want compares a report's findings, errors and skipped parts with some lines, in any order.
func want(t *testing.T, r *report.Report, lines ...string) {
	t.Helper()
	var got []string
	for _, f := range r.Findings {
		got = append(got, fmt.Sprint(f.Check, " ", f.Field, " ", f.Severity, " at ", f.Source))
	}
	for _, e := range r.Errors {
		got = append(got, "error "+string(e.Code))
	}
	for _, release := range r.Releases {
		for _, skipped := range release.Coverage.Skipped {
			got = append(got, "skipped "+skipped.What)
		}
	}

	slices.Sort(got)
	slices.Sort(lines)
	if !slices.Equal(got, lines) {
		t.Errorf("got  %q\nwant %q\nfindings: %+v\nerrors: %+v", got, lines, r.Findings, r.Errors)
	}
}

// isNotFetched is the line for a remote chart of the deployed name and version.
const isNotFetched = "skipped the chart's files"

// hasNote reports whether a note about the desired state holds some text.
func hasNote(r *report.Report, text string) bool {
	return slices.ContainsFunc(r.Clusters[0].Scope.Notes, func(note report.Note) bool {
		return note.Topic == report.TopicDesired && strings.Contains(note.Message, text)
	})
}
