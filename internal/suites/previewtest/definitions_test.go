package previewtest

import (
	"fmt"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
)

// thing returns the manifest of an object of the kind that definition defines.
func (s sandbox) thing(spec string) string {
	return fmt.Sprintf("---\napiVersion: %s.test/v1\nkind: Thing\nmetadata: {name: t}\nspec: {%s}\n", s.namespace, spec)
}

// awaitThings waits until the server publishes the schema of the kind Thing.
func (s sandbox) awaitThings() {
	s.shell(`eventually kubectl get --raw "/openapi/v3/apis/$NS.test/v1" >/dev/null`)
}

// definition returns a definition of the kind Thing in the test's own group.
func (s sandbox) definition(properties string) string {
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

// testRedefining checks that a custom resource is validated by the definition that the same upgrade writes before it.
func testRedefining(s sandbox) {
	small := s.definition("size: {type: integer, maximum: 1}")
	large := s.definition("size: {type: integer, maximum: 5}, colour: {type: string}")
	s.upgrade(s.chart(small))
	s.awaitThings()

	found, _ := s.preview(s.chart(large + s.thing("size: 5, colour: red")))
	expect.SameItems(s, "refusals and warnings", append(refusals(found), found.Warnings...))

	// The server takes a moment to serve a new schema, so the real upgrade goes in two steps.
	s.upgrade(s.chart(large))
	s.shell("eventually k create --dry-run=server -f " + s.file(s.thing("size: 5, colour: red")))
	s.previewThenUpgrade([]string{s.chart(large + s.thing("size: 6"))}, "invalid spec.size")
}

// testDefinitionsFolder installs a chart whose crds folder has a definition that exists already.
func testDefinitionsFolder(s sandbox) {
	chart := func(properties, spec string) []string {
		return []string{s.chart(s.thing(spec), "crds/things.yaml", s.definition(properties))}
	}

	s.shell("kubectl create -f " + s.file(s.definition("size: {type: integer}")))
	s.awaitThings()
	hasColour := func() bool { return strings.Contains(s.shell(`kubectl get crd "things.$NS.test" -o json`), "colour") }

	install := chart("size: {type: integer}, colour: {type: string}", "size: 1")
	if s.helm == testcluster.Helm4 {
		found, _ := s.preview(append(install, "--helm-version=4")...)
		expect.SameItems(s, "refusals", refusals(found), "conflict spec.versions kubectl-create")
		expect.Contains(s, s.tryUpgrade(install...).Stderr, "conflict")
		found, _ = s.preview(append(install, "--helm-version=4", "--skip-crds")...)
		expect.SameItems(s, "without the folder", append(actions(found), refusals(found)...), "added Thing/t")
		install = append(install, "--force-conflicts")
	}

	found, _ := s.previewThenUpgrade(install)
	expect.SameItems(s, "objects", actions(found),
		append(s.underHelm4("changed CustomResourceDefinition/things."+s.namespace+".test"), "added Thing/t")...)
	if hasColour() != (s.helm == testcluster.Helm4) {
		s.Error("only Helm 4 was to apply the definition")
	}

	// No upgrade touches the folder.
	upgrade := chart("size: {type: integer}, shape: {type: string}", "size: 1, shape: round")
	_, text := s.previewThenUpgrade(upgrade, s.underHelm4("invalid spec.shape")...)
	expect.Contains(s, text, "spec.shape, which the cluster's definition does not have")
	expect.Lacks(s, s.shell("k get things."+s.namespace+".test t -o jsonpath={.spec}"), "round")
}

// testPublishedSchema previews as a user who may not read definitions.
func testPublishedSchema(s sandbox) {
	s.upgrade(s.chart(gizmo("g", "size: 2")))
	user := s.cluster.User(s, "gizmos", testcluster.Grant{Namespace: s.namespace, Rules: []rbacv1.PolicyRule{
		{APIGroups: []string{"*"}, Resources: []string{"*"}, Verbs: []string{"get", "list"}},
	}})
	for spec, want := range map[string]string{
		"size: 1":              "spec.size: it only grows",
		"size: 11":             "spec.size: should be less than or equal to 10",
		"size: 3, colour: red": "will drop spec.colour",
	} {
		ran := testcluster.Run(s,
			testcluster.Driftscan(s, user, "preview", "web", s.chart(gizmo("g", spec)), "-n", s.namespace))
		expect.Contains(s, ran.Stdout, want)
	}
}

// testDefinitions previews an object of an unknown kind, without and with its definition in the crds folder.
func testDefinitions(s sandbox) {
	gadget := "---\napiVersion: gadgets.test/v1\nkind: Gadget\nmetadata: {name: g}\n"
	found, _ := s.preview(s.chart(gadget))
	expect.SameItems(s, "refusals", refusals(found), "unknown-kind")

	chart := s.chart(`{{ if .Capabilities.APIVersions.Has "gadgets.test/v1/Gadget" }}`+"\n"+gadget+"{{ end }}",
		"crds/gadgets.yaml", `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.gadgets.test}
spec:
  group: gadgets.test
  scope: Namespaced
  names: {kind: Gadget, plural: gadgets}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
`)
	found, _ = s.preview(chart)
	expect.SameItems(s, "objects", actions(found), "added CustomResourceDefinition/gadgets.gadgets.test", "added Gadget/g")
	expect.SameItems(s, "refusals", refusals(found))
	s.upgrade(chart)
	found, _ = s.preview(chart)
	expect.SameItems(s, "objects after the install", actions(found))
}
