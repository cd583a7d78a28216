package previewtest

import (
	"strings"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

const account = `---
apiVersion: v1
kind: ServiceAccount
metadata: {name: robot, labels: {team: shop}}
automountServiceAccountToken: true
`

// testAdoption previews a chart whose objects exist already, and runs the commands that the preview prints.
func testAdoption(s sandbox) {
	s.shell(`k create -f - <<< '{"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "robot"}, "imagePullSecrets": [{"name": "registry"}]}'`)
	chart := s.chart(account)
	found, text := s.preview(chart)
	expect.SameItems(s, "objects", actions(found), "adopted ServiceAccount/robot")
	expect.SameItems(s, "fields", changes(found.Objects[0].Fields),
		"added automountServiceAccountToken true", `added metadata.labels.team "shop"`,
		`added metadata.labels["app.kubernetes.io/managed-by"] "Helm"`,
		`added metadata.annotations["meta.helm.sh/release-name"] "web"`,
		`added metadata.annotations["meta.helm.sh/release-namespace"] "`+s.namespace+`"`)
	expect.Contains(s, text, "Install of release", "+automountServiceAccountToken: true",
		"kept         imagePullSecrets[name=registry]", "do not let Helm take it")
	expect.SameItems(s, "refusals", refusals(found), "ownership")
	expect.Contains(s, s.tryUpgrade(chart).Stderr, "invalid ownership metadata")

	s.shell(strings.Join(found.Objects[0].Adoption.Commands, "\n"))
	found, _ = s.preview(chart)
	if !found.Objects[0].Adoption.Allowed || len(found.Refusals) > 0 {
		s.Errorf("after the commands: %+v", found)
	}

	s.upgrade(chart)
	expect.Contains(s, s.shell("k get serviceaccount robot -o json"), `"registry"`, `"automountServiceAccountToken": true`)

	// Now the release exists, and the objects are another's.
	s.shell(`k create -f - <<< '{"apiVersion": "example.test/v1", "kind": "Widget", "metadata": {"name": "w"}, "spec": {"size": 1, "steps": [{"run": "a"}]}}'
k create service clusterip svc --tcp 80
k annotate widget/w service/svc meta.helm.sh/release-name=other meta.helm.sh/release-namespace=elsewhere`)
	chart = s.chart(account + `---
apiVersion: example.test/v1
kind: Widget
metadata: {name: w}
spec: {size: 2}
---
apiVersion: v1
kind: Service
metadata: {name: svc}
spec: {ports: [{name: "80", port: 80}]}
`)
	found, text = s.preview(chart)
	expect.SameItems(s, "objects", actions(found), "adopted Widget/w", "adopted Service/svc")
	expect.Contains(s, text, "It belongs to release elsewhere/other")
	expect.Lacks(s, text, "-  clusterIP", "-    protocol", "-  mode")
	var fates []string
	for _, d := range found.Drift {
		if d.Field == "spec.size" {
			fates = append(fates, string(d.Fate))
		}
	}

	s.shell(strings.Join(append(found.Objects[0].Adoption.Commands, found.Objects[1].Adoption.Commands...), "\n"))
	if s.helm == testcluster.Helm3 {
		expect.SameItems(s, "the widget's size", fates, string(result.Kept))
		expect.Contains(s, text, "will not get the chart's values")
		s.upgrade(chart)
		expect.Contains(s, s.shell("k get widget w -o json"), `"size": 1`)
	} else {
		expect.SameItems(s, "the widget's size", fates, string(result.Conflict))
		found, _ = s.preview(chart)
		s.checkConflicts(found, s.tryUpgrade(chart))
	}
}

// testTakeOwnership checks what becomes of an edit in an adopted custom resource, with and without --take-ownership.
func testTakeOwnership(s sandbox) {
	widget := func(name string) string {
		return "---\n{apiVersion: example.test/v1, kind: Widget, metadata: {name: " + name + "}, spec: {size: 2}}\n"
	}

	s.shell("k create -f " + s.file(strings.ReplaceAll(widget("first")+widget("second"), "size: 2", "size: 1, color: red")))
	fates := func(found result.Preview) []string {
		var lines []string
		for _, d := range found.Drift {
			lines = append(lines, objectAndField(d.Finding)+" "+string(d.Fate))
		}
		return lines
	}

	live := func(name string) []string {
		return strings.Fields(s.shell("k get widget " + name + " -o 'jsonpath={.spec.size} {.spec.color}'"))
	}

	install := []string{s.chart(widget("first")), "--take-ownership"}
	if s.helm == testcluster.Helm3 {
		found, text := s.preview(install[0])
		expect.SameItems(s, "with the markers", fates(found), "first spec.size kept", "first spec.color kept")
		expect.Lacks(s, found.Refusals[0].Message, "--take-ownership")
		expect.Contains(s, text, "--take-ownership would overwrite what is kept")
	} else {
		s.previewThenUpgrade(append(install, "--server-side=true"), "conflict spec.size kubectl-create")
		s.shell("k delete secret -l owner=helm")
		install = append(install, "--force-conflicts")
	}

	found, text := s.previewThenUpgrade(install)
	expect.SameItems(s, "an install", fates(found), "first spec.size overwritten", "first spec.color kept")
	expect.Contains(s, text, "Helm takes it")
	expect.SameItems(s, "after the install", live("first"), "2", "red")

	install[0] = s.chart(widget("first") + widget("second"))
	found, _ = s.previewThenUpgrade(install)
	want := struct{ fate, size string }{"kept", "1"}
	if s.helm == testcluster.Helm4 {
		want.fate = "overwritten"
		want.size = "2"
	}

	expect.SameItems(s, "an upgrade", fates(found), "first spec.color kept", "second spec.size "+want.fate,
		"second spec.color kept")
	expect.SameItems(s, "after the upgrade", live("second"), want.size, "red")
}
