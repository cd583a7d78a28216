package faulttest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/report"
)

const optingOut = `---
apiVersion: apps/v1
kind: Deployment
metadata: {name: %s, %s}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: "example.test/web:1"}]}
`

// testOptOuts checks that an opt-out works only from the manifest, and hides no critical finding.
func (w *world) testOptOuts(t *testing.T) {
	const (
		replicas = " changed spec.replicas"
		image    = " changed spec.template.spec.containers[name=web].image"
		hostPID  = " added spec.template.spec.hostPID"
	)
	cases := map[string]struct {
		metadata       string
		found, ignored []string
	}{
		"whole": {`annotations: {driftscan/ignore: "true"}`, []string{hostPID}, []string{replicas, image}},
		"fields": {
			`annotations: {driftscan/ignore-fields: "spec.replicas, spec.template.spec.hostPID"}`, []string{image, hostPID},
			[]string{replicas},
		},
		"flux": {
			`annotations: {helm.toolkit.fluxcd.io/driftDetection: disabled}`, []string{hostPID}, []string{replicas, image},
		},
		"flux-label": {
			`labels: {helm.toolkit.fluxcd.io/driftDetection: disabled}`, []string{hostPID}, []string{replicas, image},
		},
		"mistyped": {`annotations: {driftscan/ignore: spec.replicas}`, []string{replicas, image, hostPID}, nil},
		"live-only": {`labels: {app: web}`, []string{
			replicas, image, hostPID, ` added metadata.annotations["driftscan/ignore"]`,
			` added metadata.annotations["driftscan/ignore-fields"]`,
			` added metadata.annotations["helm.toolkit.fluxcd.io/driftDetection"]`,
		}, nil},
	}

	var manifest strings.Builder
	var found, ignored []string
	for name, c := range cases {
		fmt.Fprintf(&manifest, optingOut, name, c.metadata)
		prefix := func(field string) string { return "opting/app Deployment/" + name + field }
		found = append(found, describeEach(c.found, prefix)...)
		ignored = append(ignored, describeEach(c.ignored, prefix)...)
	}

	w.Install(t, testcluster.Helm4, "opting", "app", manifest.String())
	w.Shell(t, `kubectl -n opting patch $(kubectl -n opting get deployments -o name) -p '{"spec": {"replicas": 3, "template": {"spec":
			{"hostPID": true, "containers": [{"name": "web", "image": "example.test/web:edited"}]}}}}'
		kubectl -n opting annotate deployment/live-only driftscan/ignore=true 'driftscan/ignore-fields=**' helm.toolkit.fluxcd.io/driftDetection=disabled`)

	r := scan(t, exitDrift, w.Reader, "-n", "opting", "--show-ignored")
	expect.SameItems(t, "findings", findings(r), found...)
	expect.SameItems(t, "ignored", describeEach(r.Ignored, describe), ignored...)
	expect.Contains(t, notes(report.TopicOptOut, r), "opting/mistyped", "no effect")
}
