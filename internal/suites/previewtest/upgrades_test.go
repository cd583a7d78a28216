package previewtest

import (
	"fmt"
	"strings"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// testCreations checks which new objects are refused. Each has a chart of its own, since Helm stops at the first that it
// cannot create.
func testCreations(s sandbox) {
	s.upgrade(s.chart(configMap("a", "")))
	const generated = "{apiVersion: v1, kind: ConfigMap, metadata: {generateName: a-, annotations: {%s}}}"
	repeated := strings.Replace(plainPod, "name: B", "name: A", 1)
	asHook := strings.Replace(repeated, "{name: web}", "{name: hook, annotations: {helm.sh/hook: pre-upgrade}}", 1)
	for _, c := range []struct {
		object string
		want   []string
	}{
		{repeated, s.underHelm4("invalid")},
		{asHook, s.underHelm4("invalid")},
		{strings.Replace(asHook, "pre-upgrade", "pre-install", 1), nil},
		{fmt.Sprintf(generated, ""), []string{"invalid"}},
		{fmt.Sprintf(generated, "helm.sh/hook: pre-upgrade"), []string{"invalid"}},
		{fmt.Sprintf(generated, "helm.sh/hook: pre-upgrade, helm.sh/hook-delete-policy: hook-failed"), s.underHelm4("invalid")},
		{gizmo("large", "size: 11"), []string{"invalid spec.size"}},
		{gizmo("blank", "size: 1, tags: null"), s.underHelm4("invalid spec.tags")},
		{gizmo("unknown", "size: 1, colour: red"), s.underHelm4("invalid spec.colour")},
		{
			"{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: a}, spec: {minAvailable: 1, maxUnavailable: 1}}", []string{"invalid spec"},
		},
		{"{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: nowhere}}", []string{"invalid"}},
		{
			"{apiVersion: none.test/v1, kind: Thing, metadata: {name: a, annotations: {helm.sh/hook: pre-upgrade}}}",
			[]string{"unknown-kind"},
		},
		{`{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: a}, spec: {selector: {matchLabels: {a: b}},
			template: {metadata: {labels: {a: c}}, spec: {containers: [{name: a, image: a}]}}}}`, []string{"invalid spec.template.metadata.labels"}},
	} {
		s.previewThenUpgrade([]string{s.chart(strings.ReplaceAll(c.object, "\t", " "))}, c.want...)
	}

	// Only a client-side write minds a hook that an earlier run has left, and an object that an install has twice.
	clientSide := []string{"invalid"}
	if s.helm == testcluster.Helm4 {
		clientSide = nil
	}

	left := s.chart(annotated("left", "helm.sh/hook: pre-upgrade, helm.sh/hook-delete-policy: hook-failed", ""))
	s.previewThenUpgrade([]string{left})
	s.previewThenUpgrade([]string{left}, clientSide...)
	if s.helm == testcluster.Helm3 {
		s.cluster.Helm(s, s.helm, "uninstall", "web", "-n", s.namespace)
		s.previewThenUpgrade([]string{s.chart(configMap("twice", "") + configMap("twice", ""))}, clientSide...)
	}
}

// testHooks checks that a preview lists just the hooks that the operation runs.
func testHooks(s sandbox) {
	hook := func(name, events, data string) string { return annotated(name, `helm.sh/hook: "`+events+`"`, data) }
	all := func(data string) string {
		return hook("install", "pre-install", data) + hook("upgrade", "post-upgrade", data) +
			hook("other", "pre-delete,pre-rollback", data)
	}

	found, _ := s.previewThenUpgrade([]string{s.chart(all("a: one") + hook("dropped", "pre-install,pre-upgrade", "") +
		configMap("object", ""))})
	expect.SameItems(s, "an install", actions(found), "added ConfigMap/install", "added ConfigMap/dropped",
		"added ConfigMap/object")

	// The object that becomes a hook is deleted after the hook has run.
	found, text := s.previewThenUpgrade([]string{s.chart(all("a: two") + hook("object", "pre-upgrade", ""))})
	expect.SameItems(s, "an upgrade", actions(found), "changed ConfigMap/upgrade", "added ConfigMap/object",
		"removed ConfigMap/object")
	expect.Contains(s, text, "/dropped leaves the chart")
	expect.SameItems(s, "live",
		strings.Fields(s.shell(`k get configmaps -o 'jsonpath={range .items[*]}{.metadata.name}={.data.a} {end}'`)), "dropped=",
		"install=one", "upgrade=two")

	s.previewThenUpgrade([]string{s.chart(configMap("upgrade", ""))}, "ownership")
}

// testDriftInHooks checks what becomes of an edit to an object that a hook has left.
func testDriftInHooks(s sandbox) {
	const always = `helm.sh/hook: "pre-install,pre-upgrade"`
	chart := func(value string) string {
		return s.chart(annotated("again", always, "a: one, b: "+value) + annotated("once", "helm.sh/hook: pre-install", "a: one"))
	}
	wantFates := func(found result.Preview, want ...string) {
		s.Helper()
		var got []string
		for _, d := range found.Drift {
			got = append(got, objectAndField(d.Finding)+" "+string(d.Fate))
		}
		expect.SameItems(s, "fates", got, want...)
	}

	s.upgrade(chart("one"))
	s.shell(`k patch configmap/again configmap/once -p '{"data": {"a": "hand", "b": "hand", "c": "hand"}}'`)
	found, _ := s.preview(chart("hand"), "--no-hooks")
	wantFates(found)
	found, _ = s.previewThenUpgrade([]string{chart("hand")})
	wantFates(found, "again data.a overwritten", "again data.b kept", "again data.c overwritten")
	expect.Contains(s, s.shell(`k get configmap/again -o 'jsonpath={.data}'`), `{"a":"one","b":"hand"}`)

	// Without before-hook-creation, Helm 3 fails on the object, and Helm 4 applies over it.
	s.shell(`k patch configmap/again -p '{"data": {"a": "hand"}}'`)
	lasting := s.chart(annotated("again", always+", helm.sh/hook-delete-policy: hook-failed", "a: one, b: hand"))
	refusal, fate := "invalid", "kept"
	if s.helm == testcluster.Helm4 {
		refusal, fate = "conflict data.a kubectl-patch", "conflict"
	}
	found, _ = s.previewThenUpgrade([]string{lasting}, refusal)
	wantFates(found, "again data.a "+fate)
}

// testPatches covers the oddities of Helm 3's patch.
func testPatches(s sandbox) {
	pod := func(spec, podSpec string) string {
		return strings.NewReplacer("  selector:", spec+"  selector:", "      containers:",
			podSpec+"      containers:").Replace(plainPod)
	}

	ingress := func(first, second string) string {
		const path = "      - {path: %s, pathType: ImplementationSpecific, backend: {service: {name: web, port: {number: 80}}}}\n"
		const head = "---\napiVersion: networking.k8s.io/v1\nkind: Ingress\nmetadata: {name: shop}\nspec:\n  rules:\n  - http:\n      paths:\n"
		return fmt.Sprintf(head+path+path, first, second)
	}

	s.upgrade(s.chart(pod("  replicas: 2\n", "") + ingress("/*", "/admin/*")))
	s.shell("k autoscale deployment web --min 3 --max 5; k scale deployment web --replicas 3")

	found, text := s.previewThenUpgrade([]string{s.chart(pod("", "") + ingress("/admin/*", "/*"))})
	expect.SameItems(s, "objects", actions(found), "changed Deployment/web", "changed Ingress/shop")
	expect.Contains(s, text, "overwritten  spec.replicas")
	live := s.shell("k get deployment/web ingress/shop -o 'jsonpath={.items[0].spec.replicas} {.items[1].spec.rules[0].http.paths[0].path}'")
	expect.SameItems(s, "live", strings.Fields(live), "1", "/admin/*")

	// An item without its key can be created, but not patched.
	s.cluster.Helm(s, s.helm, "uninstall", "web", "-n", s.namespace)
	s.upgrade(s.chart(pod("", "      imagePullSecrets: [{}]\n")))
	s.previewThenUpgrade([]string{s.chart(pod("", "      imagePullSecrets: [{name: registry}]\n"))}, "invalid")

	// The patch library prints such a list with all its values.
	s.cluster.Helm(s, s.helm, "uninstall", "web", "-n", s.namespace)
	const withKey = `      initContainers: [{name: init, image: a, env: [{name: PASSWORD, value: "first-line\ncanary-line\ncanary-end"}%s]}]` + "\n"
	s.upgrade(s.chart(pod("", fmt.Sprintf(withKey, ""))))
	_, text = s.previewThenUpgrade([]string{s.chart(pod("", fmt.Sprintf(withKey, ", null")))}, "invalid")
	expect.Lacks(s, text, "canary")
}

// testAfterFailure checks that an upgrade starts from the deployed revision, but writes as the failed one after it did.
func testAfterFailure(s sandbox) {
	chart := s.chart(configMap("a",
		`revision: "{{ .Release.Revision }}", upgrade: "{{ .Release.IsUpgrade }}", x: {{ .Values.x | toJson }}`))
	s.upgrade(chart, "--set", "x=good")
	failing := []string{chart, "--set", "x={refused}"}
	if s.helm == testcluster.Helm4 {
		failing = append(failing, "--server-side=false")
	}
	if ran := s.tryUpgrade(failing...); ran.Code == 0 {
		s.Fatal("the upgrade was to fail")
	}

	found, _ := s.previewThenUpgrade([]string{chart, "--set", "x=better"})
	expect.SameItems(s, "fields", changes(found.Objects[0].Fields),
		`changed data.revision "1" "3"`, `changed data.upgrade "false" "true"`, `changed data.x "good" "better"`)
	expect.SameItems(s, "Helm", []string{fmt.Sprint("helm", found.Helm, " ", found.Apply)}, string(s.helm)+" client-side")
	if s.helm == testcluster.Helm4 {
		expect.Contains(s, s.cluster.Helm(s, s.helm, "get", "metadata", "web", "-n", s.namespace), "client-side apply")
		s.previewThenUpgrade([]string{chart, "--force-conflicts"}, "invalid")
	}
}
