package helmfile

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/scanner/internal/desired"
)

// readBuilt returns the state of some output of `helmfile build`, beside the files that it was built from.
func readBuilt(t *testing.T, output string, sources files) *State {
	t.Helper()
	sources.enter(t)
	state, err := Read(strings.NewReader(built+output), nil, "-")
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func TestTheChartAndItsVersion(t *testing.T) {
	const repositories = "repositories: [{name: shop, url: https://charts.test}, {name: hub, url: hub.test, oci: true}]\n"
	others := files{
		"pins.lock": "dependencies: [{name: web, version: 2.0.0}, {name: web, version: 1.1.0}]", "hub/web/Chart.yaml": "",
	}
	const locked = "lockFilePath: pins.lock\n"

	for helmfile, want := range map[string]string{
		locked + cart("chart: shop/web", "version: ^1.0.0"):                                     "web 1.1.0 <nil>",
		locked + cart("chart: shop/web"):                                                        "web 2.0.0 <nil>",
		locked + cart("chart: other/web", "version: ^1.0.0"):                                    "other/web ^1.0.0 <nil>",
		locked + cart("chart: shop/web", "version: ^3.0.0"):                                     "web ^3.0.0 pins.lock pins no version",
		cart("chart: hub/web", "version: 1.0.0@sha256:a"):                                       "oci://hub.test/web@sha256:a 1.0.0 <nil>",
		cart("chart: oci://hub.test/web", "version: '@sha256:a'"):                               "oci://hub.test/web@sha256:a  <nil>",
		"chart: shop/all\n" + cart("chart: shop/web"):                                           "all  <nil>",
		"helmDefaults: {args: [--version 4.0.0]}\n" + cart("chart: shop/web", "version: 1.0.0"): "web 4.0.0 <nil>",
	} {
		entry := read(t, repositories+helmfile, others).Entries[0]
		if got := fmt.Sprintf("%s %s %v", entry.Chart.Reference, entry.Chart.Version, entry.Err); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %q, want %q", helmfile, got, want)
		}
	}
}

func TestFlags(t *testing.T) {
	for helmfile, want := range map[string]desired.Flags{
		"helmDefaults: {force: true, reuseValues: true}\n" + cart("wait: true"):                                                                          {Force: true, ReuseValues: true, CreateNamespace: true},
		"helmDefaults: {force: true, takeOwnership: true}\n" + cart("force: false", "takeOwnership: false", "createNamespace: false"):                    {TakeOwnership: true},
		"helmDefaults: {args: [--force-conflicts --no-hooks, --reuse-values]}\n" + cart():                                                                {ForceConflicts: true, NoHooks: true, CreateNamespace: true},
		"helmDefaults: {syncArgs: [--force=false, --reset-values], skipCRDs: true, createNamespace: false}\n" + cart("force: true", "reuseValues: true"): {SkipCRDs: true},
	} {
		if entry := read(t, helmfile, nil).Entries[0]; entry.Flags != want || entry.Err != nil {
			t.Errorf("%s: got %+v and the error %v, want %+v", helmfile, entry.Flags, entry.Err, want)
		}
	}
}

func TestAMapAmongTheValuesOfSetIsText(t *testing.T) {
	wantValues(t, read(t, cart("set: [{name: a, values: [{b: 1, c: d}, 2]}]"), nil), desired.Deployed{}, `a: ['{"b":1,"c":"d"}', 2]`)
}

func TestWhichEnvironmentOutputIsFor(t *testing.T) {
	const bare = "environments: {test: {kubeContext: t}, prod: {kubeContext: p}}\n"
	const valued = "environments: {test: {kubeContext: t, values: [{a: 1}]}, prod: {kubeContext: p, values: [prod.yaml]}}\n"
	sources := files{"helmfile.yaml": valued + "# cart\nnamespace: shop-{{ .Environment.Name }}", "prod.yaml": "a: 2"}

	for _, c := range []struct{ name, output, variable, want string }{
		{"by its values", valued + "renderedvalues: {a: 2}\n" + cart(), "test", "p"},
		{"by a namespace", bare + cart("namespace: shop-test"), "", "t"},
		{"by the variable", bare + cart(), "prod", "p"},
		{"helmDefaults wins", bare + "helmDefaults: {kubeContext: d}\n" + cart(), "prod", "d"},
		{"in doubt", bare + cart(), "", ""},
	} {
		t.Setenv(environmentVariable, c.variable)
		state := readBuilt(t, c.output, sources)
		if got := state.Entries[0].Context; got != c.want || (len(state.Notes) > 0) != (c.want == "") {
			t.Errorf("%s: got the context %q and the notes %q, want %q", c.name, got, state.Notes, c.want)
		}
	}
}

func TestAValuesTemplate(t *testing.T) {
	t.Setenv(environmentVariable, "")
	t.Setenv("TAG", "v1")
	output := "environments: {test: {}, prod: {}}\nrenderedvalues: {a: canary}\n" + cart("values: [v.gotmpl]")

	for template, want := range map[string]string{
		`{a: {{ requiredEnv "TAG" }}, b: {{ include "b" . }}, c: {{ tpl (readFile "c.txt") . }} }`: "map[a:v1 b:helped c:cart] []",
		`a: {{ exec "touch" (list "ran") | sha256sum }}`:                                           "map[] [a]",
		`a: {{ now | date "2006" }}`:                                                               "map[] [a]",
		`a: {{ randAlpha 20 }}`:                                                                    "map[] [a]",
		`{{ if exec "true" (list) }}a: 1{{ end }}`:                                                 "depends on a program",
		`{{ exec "cat" (list "more.yaml") }}`:                                                      "does not render to a map",
		`a: {{ .Environment.Name }}`:                                                               "could be for default or prod or test",
		"\n{{ requiredEnv `UNSET_TAG` }}":                                                          "v.gotmpl:2 cannot be rendered: the variable UNSET_TAG is not set",
		`{{ fail .Values.a }}`:                                                                     "error calling fail",
		`{{ define "x" }}{{ include "x" . }}{{ end }}{{ include "x" . }}`:                          "more than 100 deep",
	} {
		sources := files{"helmfile.yaml": "", "v.gotmpl": template, "_h.tpl": `{{ define "b" }}helped{{ end }}`, "c.txt": "{{ .Release.Name }}"}
		entry := readBuilt(t, output, sources).Entries[0]
		got := fmt.Sprint(entry.Err)
		if entry.Err == nil {
			resolved, _ := entry.Resolve(desired.Deployed{})
			got = fmt.Sprint(resolved.Values, resolved.Unread[reasonComputed])
		}
		if !strings.Contains(got, want) || strings.Contains(got, "canary") {
			t.Errorf("%s: got %s, want %s", template, got, want)
		}
	}
}

func TestWhichFilesOtherEnvironmentsShare(t *testing.T) {
	const environments = "environments: {default: {}, prod: {}}\n"
	t.Setenv(environmentVariable, "prod")
	editable := func(state *State) string {
		var paths []string
		for _, layer := range state.Releases[0].Places(key("new"), desired.Deployed{}) {
			paths = append(paths, layer.file.Path)
		}
		return strings.Join(paths, " ")
	}

	state := readBuilt(t, environments+cart("values: [prod/base.yaml, cart.yaml, prod.yaml]"), files{
		"helmfile.yaml":  cart("values: [prod/base.yaml, '{{ .Release.Name }}.yaml', '{{ .Environment.Name }}.yaml']"),
		"prod/base.yaml": "", "cart.yaml": "", "prod.yaml": "",
	})
	if got := editable(state); got != "prod.yaml" {
		t.Errorf("of built output, %q can be edited", got)
	}
	if got := editable(read(t, environments+cart("values: [a.yaml]"), files{"a.yaml": ""})); got != "" {
		t.Errorf("of a plain helmfile with environments, %q can be edited", got)
	}
	others := files{"a.yaml": "", "b.yaml": "", "staging.yaml": cart("values: [a.yaml]")}
	if got := editable(read(t, cart("values: [a.yaml, b.yaml]"), others)); got != "b.yaml helmfile.yaml" {
		t.Errorf("beside another helmfile, %q can be edited", got)
	}
}

func TestAnEntryWithAnErrorStillTellsItsSecrets(t *testing.T) {
	state := read(t, cart("unknown: 1", "values: [absent.yaml, {a: 'ref+vault://x'}]")+"- name: other\n", nil)
	resolved, _ := state.Entries[0].Resolve(desired.Deployed{Values: table(t, "a: plain words")})
	if state.Entries[0].Err == nil || state.Entries[1].Err != nil || fmt.Sprint(resolved.Secrets) != "[plain words]" {
		t.Errorf("got the errors %v and %v, and the secrets %v", state.Entries[0].Err, state.Entries[1].Err, resolved.Secrets)
	}
}

func TestWhatHelmfileMayHaveResolvedIsSecret(t *testing.T) {
	output := cart("values: [{a: new words, b: open, env: [{name: A, value: open}, {name: B, value: new item}]}]")
	deployed := desired.Deployed{Values: table(t, "{a: old words, b: other, env: [{name: B, value: old item}]}")}
	const all = "new words,old words,new item,old item"

	for name, c := range map[string]struct {
		sources files
		want    string
	}{
		"no way to resolve one": {files{"helmfile.yaml": cart("values: [v.yaml]"), "v.yaml": "b: open"}, ""},
		"a reference":           {files{"helmfile.yaml": cart("values: [v.yaml]"), "v.yaml": "b: open\nz: ref+echo://new words"}, all},
		"a fetch":               {files{"helmfile.yaml": "open {{ fetchSecretValue .Values.a }}"}, all},
		"no files to tell by":   {nil, all + ",other"},
	} {
		resolved, _ := readBuilt(t, output, c.sources).Entries[0].Resolve(deployed)
		for text := range strings.SplitSeq(all+",other", ",") {
			if isSecret := slices.Contains(resolved.Secrets, any(text)); isSecret != strings.Contains(c.want, text) {
				t.Errorf("%s: %q is secret: %t", name, text, isSecret)
			}
		}
		if resolved.Values["a"] != "new words" {
			t.Errorf("%s: the value is not compared: %v", name, resolved.Values)
		}
	}
}

func TestTheJoinedOutputOfTwoEnvironments(t *testing.T) {
	t.Setenv(environmentVariable, "prod")
	const environments = "environments: {test: {values: [{a: 1}]}, prod: {values: [{a: 2}]}}\n"
	sources := files{"helmfile.yaml": "namespace: shop-{{ .Environment.Name }}", "v.gotmpl": "stage: {{ .Environment.Name }}"}
	part := func(values, namespace string) string {
		return environments + "renderedvalues: {" + values + "}\n" + cart("values: [v.gotmpl]", "namespace: "+namespace)
	}

	for want, parts := range map[string][]string{
		"prod test":       {part("", "shop-prod"), part("", "shop-test")},
		"test prod":       {part("a: 1", "a"), part("a: 2", "b")},
		"test prod doubt": {part("", "shop-test"), part("a: 2", "b"), part("a: 3", "c")},
		"test test":       {part("a: 2", "nested"), "helmfiles: [{path: x}]\n" + part("a: 1", "shop-test")},
	} {
		var got []string
		for _, entry := range readBuilt(t, strings.Join(parts, "---\n"+built), sources).Entries {
			stage := "doubt"
			if resolved, _ := entry.Resolve(desired.Deployed{}); entry.Err == nil {
				stage = fmt.Sprint(resolved.Values["stage"])
			}
			got = append(got, stage)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %q, want %s", got, want)
		}
	}
}

func TestWhoseNamespaceVaries(t *testing.T) {
	for source, want := range map[string]bool{
		cart("namespace: shop"):                       false,
		"releases: [{namespace: 'shop', name: cart}]": false,
		cart("namespace: shop{{ .Values.suffix }}"):   true,
		"environments:\n  a: {values: [{namespace: shop}]}\n" + cart("namespace: {{ .Values.namespace }}"): true,
	} {
		if got := readBuilt(t, cart("namespace: shop"), files{"helmfile.yaml": source}).Entries[0].NamespaceVaries; got != want {
			t.Errorf("%s: got %t", source, got)
		}
	}
}

func TestASecretOfAnIncludingHelmfileIsHidden(t *testing.T) {
	output := cart("values: [{a: new words}]") + "---\nfilepath: top.yaml\nhelmfiles: [{path: helmfile.yaml}]\n---\nfilepath: last.yaml\n"
	state := readBuilt(t, output, files{"helmfile.yaml": "", "top.yaml": "{{ fetchSecretValue .Values.a }}", "last.yaml": ""})
	if resolved, _ := state.Entries[0].Resolve(desired.Deployed{}); !slices.Contains(resolved.Secrets, any("new words")) {
		t.Errorf("got the secrets %v", resolved.Secrets)
	}
}
