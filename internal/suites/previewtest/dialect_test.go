package previewtest

import (
	"path/filepath"
	"strings"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
)

// testHelm4Rendering previews a chart that Helm 3 and Helm 4 render differently, after Helm 4 has deployed it.
func testHelm4Rendering(s sandbox) {
	s.shell("k create configmap outside --from-literal a=b")
	const values = `values: {{ .Values | toJson | quote }}`
	const functions = `yaml: {{ include "own" .Values.a | quote }}, toml: {{ dict "a" "mustToYaml" | mustToToml | quote }}, ` +
		`inTpl: {{ tpl "{{ mustToYaml 1 }}" . | quote }}`
	const metadata = `chart: {{ .Chart | toJson | quote }}, hasName: {{ hasKey .Chart "Name" | quote }}, unknown: "{{ .Chart.absent }}"`
	const lookups = `listed: {{ len (lookup "v1" "Namespace" "" "").items | min 1 | quote }}, ` +
		`absent: {{ lookup "v1" "ConfigMap" .Release.Namespace "no" | toJson | quote }}, ` +
		`found: {{ (lookup "v1" "ConfigMap" .Release.Namespace "outside").data.a }}`
	ending := func(head, text string) string { return strings.Replace(head, "{}\n", "\n  text: "+text, 1) }
	chart := s.chart(configMap("top", values+", "+metadata+", "+functions+", "+lookups),
		"templates/_own.tpl", `{{ define "own" }}{{ if . }}{{ mustToYaml . }}{{ end }}{{ end }}`,
		"templates/last.yaml", ending(configMap("last", ""), "|+\n    a  \n\n"),
		"templates/hook.yaml", ending(annotated("hook", "helm.sh/hook: pre-upgrade", ""), "|\n    a\n"),
		"values.yaml", "a: {one: 1, none: null}\nunset: null\nmet: null\nsub: {own: null}\n---\na: {two: 2}\n",
		"Chart.yaml", "{apiVersion: v2, name: app, version: 1.0.0, dependencies: [{name: sub, version: 1.0.0}]}",
		"charts/sub/Chart.yaml", "{apiVersion: v2, name: sub, version: 1.0.0}",
		"charts/sub/values.yaml", "own: 1\nempty: null\ndeep: {empty: null}\n---\nlater: 1\n",
		"charts/sub/templates/all.yaml", configMap("sub", values+", "+metadata))
	for _, flags := range [][]string{
		{
			"--set-json", "j.first=1", "--set-json", `{"j": {"first": 2, "second": 2}}`, "--set-json", "j.second=3", "--set",
			"j.third=4",
		},
		{"--set", "met=null,a.none=null,sub.given=1"},
	} {
		args := append([]string{chart}, flags...)
		s.upgrade(args...)
		found, _ := s.preview(args...)
		expect.SameItems(s, "objects and warnings", append(actions(found), found.Warnings...))
	}

	s.wantFailure(s.run("preview", chart, "--helm-version=3"), "only Helm 4 has it")
	s.wantFailure(s.run("preview", chart, "--helm-version=3", "--set-json", `{"password": "canary"}`),
		"only Helm 4 takes a whole object")
	s.wantFailure(s.run("preview", chart, "--set-json", `{"password": canary}`), "neither key=json nor a JSON object")
	s.wantFailure(s.run("preview", chart, "--helm-version=3", "--force-conflicts"), "only Helm 4")

	_, text := s.preview(s.chart(configMap("a", `helm: {{ .Capabilities.HelmVersion.Version }}`)), "--post-renderer=cat")
	expect.Contains(s, text, "+  helm: v4.", "reads Helm's version", "The post-renderer was run as Helm 3 runs it")
}

// testGetterPlugins reads values and a chart through a plugin in Helm 4's form.
func testGetterPlugins(s sandbox) {
	folder := s.chart("", "shelf/get", "#!/bin/sh\ncat \"$HELM_PLUGIN_DIR/${5#shelf://top/}\"\n", "shelf/values.yaml",
		"x: shelved\n", "shelf/plugin.yaml", `
apiVersion: v1
type: getter/v1
name: shelf
version: 1.0.0
runtime: subprocess
config: {protocols: [shelf]}
runtimeConfig:
  protocolCommands:
  - protocols: [shelf]
    platformCommand: [{os: plan9, command: absent}, {command: get, args: [first]}]
`)
	s.cluster.Helm(s, s.helm, "package", s.chart(configMap("a", "x: {{ .Values.x }}")), "-d", filepath.Join(folder, "shelf"))
	args := []string{"web", "shelf://top/app-1.0.0.tgz", "-f", "shelf://top/values.yaml", "-n", s.namespace}

	preview := testcluster.Driftscan(s, s.cluster.Reader, append([]string{"preview"}, args...)...)
	preview.Env = append(preview.Env, "HELM_PLUGINS="+folder)
	ran := testcluster.Run(s, preview)
	expect.Contains(s, ran.Stdout+ran.Stderr, "+  x: shelved")
	expect.Contains(s, s.cluster.Shell(s, "helm4 template "+strings.Join(args, " "), "HELM_PLUGINS="+folder), "x: shelved")
}

// testUnusedValues checks for which changed values the preview warns that they change no object.
func testUnusedValues(s sandbox) {
	template := configMap("a",
		`tag: {{ .Values.image.tag | quote }}, token: {{ .Values.token | default (randAlpha 9) }}, noise: {{ randAlpha 9 }}`) +
		"{{ if .Values.ingress.enabled }}\n" + configMap("ingress", "host: {{ .Values.ingress.host }}") + "{{ end }}"
	const defaults = "image: {tag: one}\ningress: {enabled: false, host: a}\n"
	chart := s.chart(template, "values.yaml", defaults)
	s.upgrade(chart, "--set", "deployed=unused")
	for _, c := range []struct{ args, want []string }{
		{[]string{chart, "--set", "deployed=unused,image.tag=two,token=canary-token"}, nil},
		{[]string{chart, "--set", "image.tga=two,image.tag=two"}, []string{"image.tga"}},
		{[]string{chart, "--set", "ingress.host=b"}, []string{"ingress.host"}},
		{[]string{chart, "--set", "ingress.host=b,ingress.enabled=true"}, nil},
		{[]string{s.chart(template, "values.yaml", defaults+"replicsa: 2")}, []string{"replicsa"}},
		{
			[]string{s.chart(template, "values.yaml", defaults+"upstream: 2", "Chart.yaml",
				"{apiVersion: v2, name: app, version: 2.0.0}")}, nil,
		},
	} {
		found, _ := s.preview(c.args...)
		var keys []string
		for _, warning := range found.Warnings {
			key, _, _ := strings.Cut(strings.TrimPrefix(warning, "The value "), " changes no object")
			keys = append(keys, key)
		}
		expect.SameItems(s, strings.Join(c.args[1:], " "), keys, c.want...)
	}
}
