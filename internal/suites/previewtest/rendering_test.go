package previewtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
)

// renderContext is a template that puts all that a template can see into one field.
const renderContext = `apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Chart.Name }}}
data:
  seen: {{ dict "values" .Values "big" (toString .Values.big) "version" .Chart.Version
    "release" (list .Release.Name .Release.Namespace .Release.Revision .Release.IsInstall .Release.IsUpgrade .Release.Service)
    "kube" (list .Capabilities.KubeVersion.Version (.Capabilities.APIVersions.Has "example.test/v1/Widget") (.Capabilities.APIVersions.Has "no/v1"))
    "found" (lookup "v1" "ConfigMap" .Release.Namespace "outside").data "absent" (lookup "v1" "ConfigMap" .Release.Namespace "no")
    | toJson | quote }}
`

// testRendering checks that each preview renders a field exactly as Helm then stores it.
func testRendering(s sandbox) {
	s.shell("k create configmap outside --from-literal a=b")
	chart := func(version, defaults string) string {
		return s.chart(renderContext, "values.yaml", defaults, "templates/NOTES.txt", "not: [yaml",
			"Chart.yaml", "apiVersion: v2\nname: app\nversion: "+version+
				"\nkubeVersion: '>=1.20.0-0'\ndependencies: [{name: sub, version: 1.0.0, condition: sub.enabled}]",
			"charts/sub/Chart.yaml", "apiVersion: v2\nname: sub\nversion: 1.0.0", "charts/sub/values.yaml", "own: 1",
			"charts/sub/templates/all.yaml", renderContext)
	}

	one := chart("1.0.0", "a: 1\nb: 1\nsub: {enabled: true}")
	two := chart("2.0.0", "a: 2\nb: 2\nc: 2\nsub: {enabled: true}")
	steps := [][]string{
		{one, "-f", s.file("b: file\nbig: 12345678\nglobal: {g: 1}"), "--set", "n=1,list={x,y}", "--set-string", "s=1",
			"--set-json", `j={"k":[1]}`,
			"--set-literal", "l=a,b", "--set-file", "f=" + s.file("text\n")},
		{two, "--reuse-values", "--set", "n=2"},
		{two, "--reset-then-reuse-values", "--set", "n=3"},
		{one},
		{two, "--set", "sub.enabled=false"},
		{two, "--set", "c=null"},
		{one, "--reset-values"},
	}
	if s.helm == testcluster.Helm3 { // Helm 4 takes only plugins
		steps = append(steps, []string{one, "--post-renderer", s.file("#!/bin/sh\nsed \"$1\"\n"), "--post-renderer-args",
			"s/Helm/Post/"})
	}

	for _, args := range steps {
		found, _ := s.preview(args...)
		var predicted, stored []string
		for _, o := range found.Objects {
			for _, c := range o.Fields {
				var seen string
				if c.Field == "data.seen" && c.After != nil {
					must(s, json.Unmarshal(c.After, &seen))
					predicted = append(predicted, seen)
				}
			}
		}
		s.upgrade(args...)
		for document := range strings.SplitSeq(s.cluster.Helm(s, s.helm, "get", "manifest", "-n", s.namespace, "web"),
			"---\n") {
			var o struct{ Data map[string]string }
			must(s, yaml.Unmarshal([]byte(document), &o))
			if o.Data != nil {
				stored = append(stored, o.Data["seen"])
			}
		}
		expect.SameItems(s, fmt.Sprint(args[1:]), predicted, stored...)
		if len(stored) == 0 {
			s.Error("Helm stored nothing")
		}
	}

	found, _ := s.preview(two)
	expect.SameItems(s, "values", changes(found.Values), "changed a 1 2", "changed b 1 2", "added c 2")

	// How a document is trimmed decides how its last text ends.
	ending := func(name, text string) string {
		return strings.Replace(configMap(name, ""), "{}\n", "\n  text: "+text, 1)
	}

	endings := s.chart(ending("a", "|+\n    a\n\n\n") + ending("b", "|\n    b  \n") + ending("c", "|\n    c"))
	s.upgrade(endings)
	found, _ = s.preview(endings)
	expect.SameItems(s, "objects of an unchanged chart", actions(found))
}

// testHistory previews a release whose last revision is failed, pending or uninstalled.
func testHistory(s sandbox) {
	chart := s.chart(configMap("a", `revision: "{{ .Release.Revision }}", x: {{ .Values.x | toJson }}`))
	s.upgrade(chart, "--set", "x=good")
	if ran := s.tryUpgrade(chart, "--set", "x={refused}"); ran.Code == 0 {
		s.Fatal("the upgrade was to fail")
	}

	found, text := s.preview(chart)
	expect.SameItems(s, "fields", changes(found.Objects[0].Fields), `changed data.revision "1" "3"`)
	expect.Contains(s, text, "Revision 2 is failed, so Helm upgrades from revision 1.")

	s.shell("k label secret sh.helm.release.v1.web.v2 --overwrite status=pending-upgrade")
	found, _ = s.preview(chart)
	expect.SameItems(s, "refusals", refusals(found), "pending")

	s.upgrade(chart)
	s.cluster.Helm(s, s.helm, "uninstall", "web", "-n", s.namespace, "--keep-history")
	found, text = s.preview(chart)
	expect.SameItems(s, "objects", actions(found), "added ConfigMap/a")
	expect.Contains(s, text, "Install of release", `+  revision: "1"`)
	s.wantFailure(s.run("values", "--set", "x=good"), "is uninstalled")
	values, _ := s.values("--revision", "1", "--set", "x=good")
	expect.SameItems(s, "against the history", changes(values.Values))
	s.upgrade(chart, "--set", "x=good")
	expect.Contains(s, s.shell("k get configmap a -o yaml"), `revision: "1"`)
	s.shell(fmt.Sprint("k get secret sh.helm.release.v1.web.v", found.To.Revision))
	if found.To.Revision != 4 {
		s.Errorf("the install is revision 4, and not %d", found.To.Revision)
	}
}

// testSources loads a chart from an archive, a URL, a repository and an OCI registry.
func testSources(s sandbox) {
	dir := s.TempDir()
	chart := s.chart(configMap("a", "version: {{ .Chart.Version }}"))
	for _, version := range []string{"1.0.0", "2.0.0", "3.0.0-beta"} {
		s.cluster.Helm(s, s.helm, "package", chart, "--version", version, "-d", dir)
	}

	s.cluster.Helm(s, s.helm, "repo", "index", dir)
	repository := httptest.NewServer(http.FileServer(http.Dir(dir)))
	s.Cleanup(repository.Close)
	registry := "oci://" + serveRegistry(s, filepath.Join(dir, "app-2.0.0.tgz"), "2.0.0") + "/charts/app"
	for _, c := range []struct {
		version string
		args    []string
	}{
		{"1.0.0", []string{filepath.Join(dir, "app-1.0.0.tgz")}},
		{"1.0.0", []string{repository.URL + "/app-1.0.0.tgz"}},
		{"2.0.0", []string{"app", "--repo", repository.URL}},
		{"3.0.0-beta", []string{"app", "--repo", repository.URL, "--devel"}},
		{"2.0.0", []string{registry, "--plain-http", "--username", "user", "--password", "pass"}},
		{"2.0.0", []string{registry, "--plain-http", "--username", "user", "--password", "pass", "--version", "2.0.0"}},
	} {
		_, text := s.preview(c.args...)
		expect.Contains(s, text, "+  version: "+c.version+"\n")
	}

	s.wantFailure(s.run("preview", registry, "--plain-http"), "cannot load the chart")

	// A repository that Helm was told of.
	home := []string{"HELM_REPOSITORY_CONFIG=" + filepath.Join(s.TempDir(), "repositories.yaml"),
		"HELM_REPOSITORY_CACHE=" + s.TempDir()}
	s.cluster.Shell(s, "helm3 repo add known "+repository.URL, home...)
	cmd := testcluster.Driftscan(s, s.cluster.Reader, "preview", "web", "known/app", "--version", "^1")
	cmd.Env = append(append(cmd.Env, home...), "HELM_NAMESPACE="+s.namespace)
	expect.Contains(s, testcluster.Run(s, cmd).Stdout, "ConfigMap "+s.namespace+"/a is added", "+  version: 1.0.0\n")
}
