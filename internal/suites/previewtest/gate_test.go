package previewtest

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// testGate checks which conditions of --fail-on give exit code 2.
func testGate(s sandbox) {
	chart := s.chart(configMap("a", "x: {{ .Values.x | default 1 | quote }}, y: declared"))
	s.upgrade(chart)
	failing := func(args ...string) []string {
		var conditions []string
		for _, condition := range []string{"refusal", "overwritten", "change", "refusal,overwritten"} {
			switch ran := s.run("preview", append([]string{chart, "--fail-on", condition}, args...)...); ran.Code {
			case 2:
				conditions = append(conditions, condition)
			case 0:
			default:
				s.Error(ran)
			}
		}
		return conditions
	}

	expect.SameItems(s, "nothing", failing())
	expect.SameItems(s, "a new value", failing("--set", "x=2"), "change")
	s.shell(`k patch configmap a -p '{"data": {"x": "edited"}}'`)
	expect.SameItems(s, "a conflict", failing(), "refusal", "change", "refusal,overwritten")
	expect.SameItems(s, "a forced conflict", failing("--force-conflicts"), "overwritten", "change", "refusal,overwritten")
	s.wantFailure(s.run("preview", chart, "--fail-on", "refusals"), "takes refusal, overwritten and change")
	s.wantFailure(s.run("preview", chart, "--fail-on="), "--fail-on is empty")

	args := []string{chart, "--force-conflicts", "--set", "x=newer"}
	ran := s.run("preview", append(args, "-o", "summary")...)
	expect.Contains(s, ran.Stdout, "ConfigMap "+s.namespace+"/a is changed", "overwritten  ConfigMap "+s.namespace+"/a data.x",
		"Objects: 1 changed. Drift: 1 overwritten.")
	expect.Lacks(s, ran.Stdout, "newer", "edited", "@@")
	s.previewThenUpgrade(args)
	expect.Contains(s, s.shell("k get configmap a -o jsonpath={.data.x}"), "newer")
}

// testMarkdown renders the comment as GitHub would, with raw HTML let through.
func testMarkdown(s sandbox) {
	const hostile = "</details></code><img src=x> `` @team [a](http://a.test)\n```\n# title"
	chart := s.chart(configMap("a", "x: {{ .Values.x | quote }}") +
		"---\n{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {a: {{ .Values.password }} }}\n" +
		"---\n{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: '<img src=x>`@team'}, rules: [{apiGroups: [''], resources: [pods], verbs: [{{ .Values.verb }}]}]}\n")
	s.upgrade(chart, "--set", "x=one,verb=get,password=canary-one")
	s.shell(fmt.Sprintf("k patch configmap a --field-manager '<img src=x>' --patch-file %s",
		s.file(fmt.Sprintf(`{"data": {"x": %q}}`, hostile))))

	ran := s.run("preview", chart, "--set", "verb=list,password=canary-two,<img src=x>=1", "--set-file",
		"x="+s.file(hostile+"!"), "-o", "markdown")
	expect.Lacks(s, ran.Stdout, "canary")
	summary, _, _ := strings.Cut(ran.Stdout, "<details>")
	expect.Contains(s, summary, "driftscan preview: drift is overwritten", "Objects: 3 changed. Drift: 1 overwritten.",
		"Drift that is not kept")
	expect.Lacks(s, summary, "@@")

	var page bytes.Buffer
	markdown := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	must(s, markdown.Convert([]byte(ran.Stdout), &page))
	expect.Lacks(s, page.String(), "<img", "<a ", "<h1")
	expect.Contains(s, page.String(), "&lt;img src=x&gt;", `class="language-diff"`)
	for _, tag := range []string{"<details>", "</details>"} {
		if count := strings.Count(page.String(), tag); count != 5 {
			s.Errorf("want a fold for the values, three objects and the drift, got %d of %s:\n%s", count, tag, &page)
		}
	}

	for piece := range strings.SplitSeq(page.String(), "<code") {
		_, outside, _ := strings.Cut(piece, "</code>")
		expect.Lacks(s, outside, "@team")
	}
}

// testDesired previews a helmfile that has every kind of entry.
func testDesired(s sandbox) {
	chart := s.chart(configMap("{{ .Release.Name }}", "x: {{ .Values.x | quote }}, token: {{ .Values.token | quote }}"))
	for _, name := range []string{"same", "changed", "leaving", "switched-off"} {
		s.cluster.Helm(s, s.helm, "install", name, chart, "-n", s.namespace, "--set", "x=one,token=canary-token")
	}

	entries := strings.ReplaceAll(`releases:
- {name: same, chart: CHART, values: [{x: one, token: "ref+vault://token"}]}
- {name: changed, chart: CHART, values: [values.yaml], set: [{name: token, value: canary-token}]}
- {name: new, chart: CHART}
- {name: leaving, chart: CHART, installed: false}
- {name: gone, chart: CHART, installed: false}
- {name: switched-off, chart: CHART, condition: "false"}
- {name: elsewhere, chart: CHART, kubeContext: other}
- {name: broken, chart: ./absent}
- {name: patched, chart: CHART, forceNamespace: other}
- {name: piped, chart: CHART, postRenderer: ./program}
`, "CHART", chart)
	file := filepath.Join(s.chart("", "helmfile.yaml", entries, "values.yaml", "x: two"), "helmfile.yaml")
	run := func(args ...string) testcluster.Result {
		return testcluster.Run(s, testcluster.Driftscan(s, s.cluster.Reader,
			slices.Concat([]string{"preview", "--desired", file, "-n", s.namespace}, args)...))
	}

	var all result.Previews
	saved := filepath.Join(s.TempDir(), "previews.json")
	ran := run("-o", "text", "-o", "json="+saved, "--fail-on", "change")
	s.decode("previews", saved, &all)
	var outcomes []string
	for _, found := range all.Releases {
		outcomes = append(outcomes, fmt.Sprint(found.Release.Name, " ", actions(*found)))
	}

	for _, failure := range all.Failures {
		outcomes = append(outcomes, failure.Release.Name+" fails")
	}

	expect.SameItems(s, "releases", outcomes, "same []", "changed [changed ConfigMap/changed]", "new [added ConfigMap/new]",
		"leaving [removed ConfigMap/leaving]",
		"broken fails", "patched fails", "piped fails")
	expect.Contains(s, ran.Stdout, "+  x: two", "Uninstall of release", "taken as deployed",
		"other contexts are left out: other", "switched-off is left out",
		"Releases: 3 changed, 1 unchanged, 3 without a preview. The preview is incomplete.")
	expect.Lacks(s, ran.Stdout, "canary")
	expect.Contains(s, run("-o", "json="+saved).Stderr, "preview: incomplete")
	if ran.Code != 3 {
		s.Error(ran)
	}

	for names, code := range map[string]int{"same": 0, "same changed": 2, "leaving": 2, "piped --post-renderer=cat": 2} {
		if ran := run(append(strings.Fields(names), "--fail-on", "change")...); ran.Code != code {
			s.Errorf("%s: want exit %d, got %v", names, code, ran)
		}
	}

	expect.Contains(s, run("-o", "markdown").Stdout, "driftscan preview: incomplete",
		"- 📝 `"+s.namespace+"/changed`: Objects: 1 changed.", "### No preview", "<details>")
	s.wantFailure(run("elsewhere"), `no release "elsewhere"`)
	s.wantFailure(run("--set", "x=1"), "does not go with --desired")
	s.wantFailure(run("-o", "summary="+file), "would replace a part of the desired state")
}
