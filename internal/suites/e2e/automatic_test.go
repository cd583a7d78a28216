package e2e

import (
	"strings"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/testcluster"
)

const automatedManifest = `
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {colour: blue}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: "images.test/web:1", args: [serve]}]}
`

// testFixesLeaveControllersWrites pastes every printed command, in releases where a person and a controller have both written.
// The controller's value is "tuned" in each, and must outlast them.
func testFixesLeaveControllersWrites(t *testing.T, cluster *testcluster.Cluster) {
	const (
		asTuner    = " --field-manager tuner\n"
		addSidecar = `k patch deployment web --type json -p '[{"op": "add", "path": "/spec/template/spec/containers/-",
			"value": {"name": "side", "image": "images.test/side:1"}}]'` + "\n"
		addArgument = `k patch deployment web --type json -p '[{"op": "add", "path": "/spec/template/spec/containers/0/args/-", "value": "tuned"}]'`
	)
	for _, helm := range []testcluster.Helm{testcluster.Helm3, testcluster.Helm4} {
		for name, edits := range map[string]string{
			"beside":  "k set image deployment/web web=images.test/web:tuned" + asTuner,
			"inside":  addSidecar + "k set image deployment/web side=images.test/side:tuned" + asTuner,
			"in-list": deleteObject + addArgument + asTuner,
		} {
			t.Run(string(helm)+"/"+name, func(t *testing.T) {
				t.Parallel()
				a := editedRelease{Cluster: cluster, helm: helm, namespace: string(helm) + "-tuned-" + name}
				cluster.Install(t, helm, a.namespace, "app", automatedManifest)
				must(t, a.paste(t, edits+"k label deployment web hot=yes"))

				if text := a.text(t); !strings.Contains(text, "written by the program tuner") || strings.Contains(text, "helm rollback") {
					t.Errorf("want the controller named, and no rollback:\n%s", text)
				}
				must(t, a.paste(t, a.printed(t, "kubectl")[0]))
				must(t, a.paste(t, `k get deployment web -o json | jq -e '(.spec | tostring | test("tuned")) and .metadata.labels.hot == null'`))
			})
		}
	}
}
