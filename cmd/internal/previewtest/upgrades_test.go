package previewtest

import (
	"fmt"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/driftscan/driftscan/cmd/internal/testcluster"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// foresees previews an upgrade and then runs it, which must fail if and only if the preview has the given refusals.
func (s site) foresees(args []string, want ...string) (found result.Preview, text string) {
	s.Helper()
	found, text = s.preview(args...)
	s.same("refusals", refusals(found), want...)
	if ran := s.tryUpgrade(args...); (ran.Code != 0) != (len(want) > 0) {
		s.Errorf("want the refusals %q, but Helm ended with %v", want, ran)
	}
	return found, text
}

// underHelm4 returns what is expected only of that version.
func (s site) underHelm4(expected ...string) []string {
	if s.helm != testcluster.Helm4 {
		return nil
	}
	return expected
}

func gizmo(name, spec string) string {
	return fmt.Sprintf("---\napiVersion: rules.test/v1\nkind: Gizmo\nmetadata: {name: %s}\nspec: {%s}\n", name, spec)
}

// testCreations has a chart for each new object, since Helm stops at the first that it cannot create.
func testCreations(s site) {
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
		{"{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: a}, spec: {minAvailable: 1, maxUnavailable: 1}}", []string{"invalid spec"}},
		{"{apiVersion: v1, kind: ConfigMap, metadata: {name: a, namespace: nowhere}}", []string{"invalid"}},
		{"{apiVersion: none.test/v1, kind: Thing, metadata: {name: a, annotations: {helm.sh/hook: pre-upgrade}}}", []string{"unknown-kind"}},
		{`{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: a}, spec: {selector: {matchLabels: {a: b}},
			template: {metadata: {labels: {a: c}}, spec: {containers: [{name: a, image: a}]}}}}`, []string{"invalid spec.template.metadata.labels"}},
	} {
		s.foresees([]string{s.chart(strings.ReplaceAll(c.object, "\t", " "))}, c.want...)
	}

	// Only a client-side write minds a hook that an earlier run has left, and an object that an install has twice.
	clientSide := []string{"invalid"}
	if s.helm == testcluster.Helm4 {
		clientSide = nil
	}
	left := s.chart(annotated("left", "helm.sh/hook: pre-upgrade, helm.sh/hook-delete-policy: hook-failed", ""))
	s.foresees([]string{left})
	s.foresees([]string{left}, clientSide...)
	if s.helm == testcluster.Helm3 {
		s.cluster.Helm(s, s.helm, "uninstall", "web", "-n", s.namespace)
		s.foresees([]string{s.chart(configMap("twice", "") + configMap("twice", ""))}, clientSide...)
	}
}

func testHooks(s site) {
	hook := func(name, events, data string) string { return annotated(name, `helm.sh/hook: "`+events+`"`, data) }
	all := func(data string) string {
		return hook("install", "pre-install", data) + hook("upgrade", "post-upgrade", data) + hook("other", "pre-delete,pre-rollback", data)
	}
	found, _ := s.foresees([]string{s.chart(all("a: one") + hook("dropped", "pre-install,pre-upgrade", "") + configMap("object", ""))})
	s.same("an install", actions(found), "added ConfigMap/install", "added ConfigMap/dropped", "added ConfigMap/object")

	// The object that becomes a hook is deleted after the hook has run.
	found, text := s.foresees([]string{s.chart(all("a: two") + hook("object", "pre-upgrade", ""))})
	s.same("an upgrade", actions(found), "changed ConfigMap/upgrade", "added ConfigMap/object", "removed ConfigMap/object")
	s.holds(text, "/dropped leaves the chart")
	s.same("live", strings.Fields(s.shell(`k get configmaps -o 'jsonpath={range .items[*]}{.metadata.name}={.data.a} {end}'`)), "dropped=", "install=one", "upgrade=two")

	s.foresees([]string{s.chart(configMap("upgrade", ""))}, "ownership")
}

// testPatches holds the oddities of Helm 3's patch.
func testPatches(s site) {
	pod := func(spec, podSpec string) string {
		return strings.NewReplacer("  selector:", spec+"  selector:", "      containers:", podSpec+"      containers:").Replace(plainPod)
	}
	ingress := func(first, second string) string {
		const path = "      - {path: %s, pathType: ImplementationSpecific, backend: {service: {name: web, port: {number: 80}}}}\n"
		const head = "---\napiVersion: networking.k8s.io/v1\nkind: Ingress\nmetadata: {name: shop}\nspec:\n  rules:\n  - http:\n      paths:\n"
		return fmt.Sprintf(head+path+path, first, second)
	}
	s.upgrade(s.chart(pod("  replicas: 2\n", "") + ingress("/*", "/admin/*")))
	s.shell("k autoscale deployment web --min 3 --max 5; k scale deployment web --replicas 3")

	found, text := s.foresees([]string{s.chart(pod("", "") + ingress("/admin/*", "/*"))})
	s.same("objects", actions(found), "changed Deployment/web", "changed Ingress/shop")
	s.holds(text, "overwritten  spec.replicas")
	live := s.shell("k get deployment/web ingress/shop -o 'jsonpath={.items[0].spec.replicas} {.items[1].spec.rules[0].http.paths[0].path}'")
	s.same("live", strings.Fields(live), "1", "/admin/*")

	// An item without its key can be created, but not patched.
	s.cluster.Helm(s, s.helm, "uninstall", "web", "-n", s.namespace)
	s.upgrade(s.chart(pod("", "      imagePullSecrets: [{}]\n")))
	s.foresees([]string{s.chart(pod("", "      imagePullSecrets: [{name: registry}]\n"))}, "invalid")

	// The patch library prints such a list with all its values.
	s.cluster.Helm(s, s.helm, "uninstall", "web", "-n", s.namespace)
	const withKey = `      initContainers: [{name: init, image: a, env: [{name: PASSWORD, value: "first-line\ncanary-line\ncanary-end"}%s]}]` + "\n"
	s.upgrade(s.chart(pod("", fmt.Sprintf(withKey, ""))))
	_, text = s.foresees([]string{s.chart(pod("", fmt.Sprintf(withKey, ", null")))}, "invalid")
	s.lacks(text, "canary")
}

// testAfterFailure upgrades from the deployed revision, in the way of the failed one after it.
func testAfterFailure(s site) {
	chart := s.chart(configMap("a", `revision: "{{ .Release.Revision }}", upgrade: "{{ .Release.IsUpgrade }}", x: {{ .Values.x | toJson }}`))
	s.upgrade(chart, "--set", "x=good")
	failing := []string{chart, "--set", "x={refused}"}
	if s.helm == testcluster.Helm4 {
		failing = append(failing, "--server-side=false")
	}
	if ran := s.tryUpgrade(failing...); ran.Code == 0 {
		s.Fatal("the upgrade was to fail")
	}

	found, _ := s.foresees([]string{chart, "--set", "x=better"})
	s.same("fields", changes(found.Objects[0].Fields),
		`changed data.revision "1" "3"`, `changed data.upgrade "false" "true"`, `changed data.x "good" "better"`)
	s.same("Helm", []string{fmt.Sprint("helm", found.Helm, " ", found.Apply)}, string(s.helm)+" client-side")
	if s.helm == testcluster.Helm4 {
		s.holds(s.cluster.Helm(s, s.helm, "get", "metadata", "web", "-n", s.namespace), "client-side apply")
		s.foresees([]string{chart, "--force-conflicts"}, "invalid")
	}
}

// definition returns a definition of the kind Thing in the test's own group.
func (s site) definition(properties string) string {
	return fmt.Sprintf(`---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: things.%s.test}
spec:
  group: %[1]s.test
  scope: Namespaced
  names: {kind: Thing, plural: things}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {%s}}}}}}
`, s.namespace, properties)
}

func (s site) thing(spec string) string {
	return fmt.Sprintf("---\napiVersion: %s.test/v1\nkind: Thing\nmetadata: {name: t}\nspec: {%s}\n", s.namespace, spec)
}

func (s site) awaitThings() {
	s.shell(`eventually kubectl get --raw "/openapi/v3/apis/$NS.test/v1" >/dev/null`)
}

// testRedefining holds a custom resource to the definition that the same upgrade writes before it.
func testRedefining(s site) {
	small := s.definition("size: {type: integer, maximum: 1}")
	large := s.definition("size: {type: integer, maximum: 5}, colour: {type: string}")
	s.upgrade(s.chart(small))
	s.awaitThings()

	found, _ := s.preview(s.chart(large + s.thing("size: 5, colour: red")))
	s.same("refusals and warnings", append(refusals(found), found.Warnings...))
	// The server takes a moment to serve a new schema, so the real upgrade goes in two steps.
	s.upgrade(s.chart(large))
	s.shell("eventually k create --dry-run=server -f " + s.file(s.thing("size: 5, colour: red")))
	s.foresees([]string{s.chart(large + s.thing("size: 6"))}, "invalid spec.size")
}

// testDefinitionsFolder has the crds folder meet a definition that exists.
func testDefinitionsFolder(s site) {
	chart := func(properties, spec string) []string {
		return []string{s.chart(s.thing(spec), "crds/things.yaml", s.definition(properties))}
	}
	s.shell("kubectl create -f " + s.file(s.definition("size: {type: integer}")))
	s.awaitThings()
	hasColour := func() bool { return strings.Contains(s.shell(`kubectl get crd "things.$NS.test" -o json`), "colour") }

	install := chart("size: {type: integer}, colour: {type: string}", "size: 1")
	if s.helm == testcluster.Helm4 {
		found, _ := s.preview(append(install, "--helm-version=4")...)
		s.same("refusals", refusals(found), "conflict spec.versions kubectl-create")
		s.holds(s.tryUpgrade(install...).Stderr, "conflict")
		found, _ = s.preview(append(install, "--helm-version=4", "--skip-crds")...)
		s.same("without the folder", append(actions(found), refusals(found)...), "added Thing/t")
		install = append(install, "--force-conflicts")
	}
	found, _ := s.foresees(install)
	s.same("objects", actions(found), append(s.underHelm4("changed CustomResourceDefinition/things."+s.namespace+".test"), "added Thing/t")...)
	if hasColour() != (s.helm == testcluster.Helm4) {
		s.Error("only Helm 4 was to apply the definition")
	}

	// No upgrade touches the folder.
	upgrade := chart("size: {type: integer}, shape: {type: string}", "size: 1, shape: round")
	_, text := s.foresees(upgrade, s.underHelm4("invalid spec.shape")...)
	s.holds(text, "spec.shape, which the cluster's definition does not have")
	s.lacks(s.shell("k get things."+s.namespace+".test t -o jsonpath={.spec}"), "round")
}

// testPublishedSchema previews as a user who may not read definitions.
func testPublishedSchema(s site) {
	s.upgrade(s.chart(gizmo("g", "size: 2")))
	user := s.cluster.User(s, "gizmos", testcluster.Grant{Namespace: s.namespace, Rules: []rbacv1.PolicyRule{
		{APIGroups: []string{"*"}, Resources: []string{"*"}, Verbs: []string{"get", "list"}},
	}})
	for spec, want := range map[string]string{
		"size: 1":              "spec.size: it only grows",
		"size: 11":             "spec.size: should be less than or equal to 10",
		"size: 3, colour: red": "will drop spec.colour",
	} {
		ran := testcluster.Run(s, testcluster.Driftscan(s, user, "preview", "web", s.chart(gizmo("g", spec)), "-n", s.namespace))
		s.holds(ran.Stdout, want)
	}
}

// testTakeOwnership holds the advice, and the flag, to what becomes of an edit in an adopted custom resource.
func testTakeOwnership(s site) {
	widget := func(name string) string {
		return "---\n{apiVersion: example.test/v1, kind: Widget, metadata: {name: " + name + "}, spec: {size: 2}}\n"
	}
	s.shell("k create -f " + s.file(strings.ReplaceAll(widget("first")+widget("second"), "size: 2", "size: 1, color: red")))
	fates := func(found result.Preview) (lines []string) {
		for _, d := range found.Drift {
			lines = append(lines, place(d.Finding)+" "+string(d.Fate))
		}
		return lines
	}
	live := func(name string) []string {
		return strings.Fields(s.shell("k get widget " + name + " -o 'jsonpath={.spec.size} {.spec.color}'"))
	}

	install := []string{s.chart(widget("first")), "--take-ownership"}
	if s.helm == testcluster.Helm3 {
		found, text := s.preview(install[0])
		s.same("with the markers", fates(found), "first spec.size kept", "first spec.color kept")
		s.lacks(found.Refusals[0].Message, "--take-ownership")
		s.holds(text, "--take-ownership would overwrite what is kept")
	} else {
		s.foresees(append(install, "--server-side=true"), "conflict spec.size kubectl-create")
		s.shell("k delete secret -l owner=helm")
		install = append(install, "--force-conflicts")
	}
	found, text := s.foresees(install)
	s.same("an install", fates(found), "first spec.size overwritten", "first spec.color kept")
	s.holds(text, "Helm takes it")
	s.same("after the install", live("first"), "2", "red")

	install[0] = s.chart(widget("first") + widget("second"))
	found, _ = s.foresees(install)
	want := map[testcluster.Helm][2]string{testcluster.Helm3: {"kept", "1"}, testcluster.Helm4: {"overwritten", "2"}}[s.helm]
	s.same("an upgrade", fates(found), "first spec.color kept", "second spec.size "+want[0], "second spec.color kept")
	s.same("after the upgrade", live("second"), want[1], "red")
}
