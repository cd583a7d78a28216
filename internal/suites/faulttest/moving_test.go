package faulttest

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/report"
)

// The two revisions differ in a value, an object that goes, and an object that comes.
const (
	installFirst = `$HELM install moving "$DATA/chart" -n "$NS" --create-namespace --set 'parts={ConfigMap,Deployment,ServiceAccount}'`
	upgrade      = `$HELM upgrade moving "$DATA/chart" -n "$NS" --set 'parts={ConfigMap,Deployment,Secret},mode=two'`
	uninstall    = `$HELM uninstall moving -n "$NS"`
)

// readingRecords is part of the request for the current records in full.
const readingRecords = "status%21%3Dsuperseded"

// readsRecords reports whether the request is for the content of Helm's records.
func (c call) readsRecords() bool {
	return c.uriHas(readingRecords) || c.uriHas("metadata.name%3Dsh.helm.release")
}

// listsObjects reports whether the request lists live objects. That leaves out Helm's records, all Secrets with them, and the Applications
// and HelmReleases, which are listed beside the records.
func (c call) listsObjects() bool {
	return c.uriHas("limit=") && !slices.ContainsFunc([]string{"owner%3Dhelm", allSecrets, "/applications?", "/helmreleases?"}, c.uriHas)
}

// isSecondLook reports whether the request repeats the first list of records, as a scan does after a pass.
func (c call) isSecondLook() bool {
	return c.uriHas("/secrets?labelSelector=owner%3Dhelm&") && c.attempt > 1
}

// allSecrets is part of the request for every Secret of the cluster.
const allSecrets = "/api/v1/secrets?limit="

// stages are the moments of a scan at which a test lets Helm work. Each is known by its first request.
var stages = []struct {
	name     string
	beginsAt func(call) bool
}{
	{"before the records are read", call.readsRecords},
	{"before any object", call.listsObjects},
	{"between two kinds", func(c call) bool { return c.uriHas("/deployments?") }},
	{"before the last kind", func(c call) bool { return c.uriHas("/validatingwebhookconfigurations?") }},
	{"before the records are confirmed", call.isSecondLook},
}

// testHelmAtWork runs a whole Helm operation at each stage of a scan. None may show as drift.
func (w *world) testHelmAtWork(t *testing.T) {
	var serial atomic.Int32

	// A scan of all namespaces and a scan of one take different requests, and Helm 3 and 4 write differently.
	prepare := func(t *testing.T) (namespace string, args []string, shell func(string)) {
		n := serial.Add(1)
		namespace = fmt.Sprintf("moving-%d", n)
		if n%2 == 0 {
			args = []string{"-n", namespace, "-n", "shop"}
		}
		env := []string{dataFolder(t), "NS=" + namespace, fmt.Sprintf("HELM=helm%d", 3+n/2%2)}
		return namespace, append(args, "--concurrency", "1", "--qps", "500"), func(script string) {
			if _, err := w.TryShell(t, script, env...); err != nil {
				t.Error(err) // this may run in the proxy, where a test cannot be ended
			}
		}
	}

	for _, operation := range []struct{ name, before, during string }{
		{"install", `kubectl create namespace "$NS"`, installFirst},
		{"upgrade", installFirst, upgrade},
		{"upgrade that prunes the history", installFirst, upgrade + " --history-max 1\n" + upgrade + " --history-max 1"},
		{"rollback", installFirst + "\n" + upgrade, `$HELM rollback moving 1 -n "$NS"`},
		{"uninstall", installFirst, uninstall},
		{"uninstall that keeps the history", installFirst, uninstall + " --keep-history"},
		{"reinstall", installFirst, uninstall + "\n" + strings.Replace(upgrade, "upgrade", "install", 1)},
	} {
		for _, stage := range stages {
			t.Run(operation.name+" "+stage.name, func(t *testing.T) {
				namespace, args, shell := prepare(t)
				shell(operation.before)
				var once sync.Once
				p := w.proxy(t, func(c call) {
					if stage.beginsAt(c) {
						once.Do(func() { shell(operation.during) })
					}
					c.pass()
				})
				// An uninstall leaves the namespace without a release.
				r := scan(t, exitDrift, p.kubeconfig, append(args, "--fail-on-empty=false")...)
				once.Do(func() { t.Error("the scan never reached this stage") })
				expect.SameItems(t, "findings", findingsOfNamespace(namespace, r))
				expect.SameItems(t, "findings of a bystander", findingsOfNamespace("shop", r), webImage)
			})
		}
	}

	t.Run("drift that outlasts an upgrade is found", func(t *testing.T) {
		namespace, args, shell := prepare(t)
		shell(installFirst + "\n" + `kubectl -n "$NS" patch configmap/moving -p '{"data": {"extra": "edited"}}'`)
		var once sync.Once
		p := w.failing(t, "/deployments?", func(c call) {
			once.Do(func() { shell(upgrade) })
			c.pass()
		})
		expect.SameItems(t, "findings", findingsOfNamespace(namespace, scan(t, exitDrift, p.kubeconfig, args...)),
			namespace+"/moving ConfigMap/moving added data.extra")
	})

	t.Run("an upgrade brings a kind that is new to its group", func(t *testing.T) {
		namespace, _, shell := prepare(t)
		widget := "{apiVersion: example.test/v1, kind: Widget, metadata: {name: a}, spec: {size: 1}}"
		shell(`$HELM install moving ` + testcluster.Chart(t, widget) + ` -n "$NS" --create-namespace`)
		next := testcluster.Chart(t, "{apiVersion: example.test/v1, kind: Gadget, metadata: {name: a}}")
		var once sync.Once
		p := w.failing(t, "/widgets?", func(c call) {
			once.Do(func() {
				shell(`kubectl get crd/widgets.example.test -o json | jq '.metadata = {name: "gadgets.example.test"} |
					.spec.names = {kind: "Gadget", plural: "gadgets"} | del(.status)' | kubectl create -f -
					eventually kubectl get gadgets.example.test
					eventually $HELM upgrade moving ` + next + ` -n "$NS"`)
			})
			c.pass()
		})
		expect.SameItems(t, "findings", findings(scan(t, exitClean, p.kubeconfig, "-n", namespace)))
	})

	t.Run("a release that never stands still", func(t *testing.T) {
		namespace, _, shell := prepare(t)
		shell(installFirst)
		var passes atomic.Int32
		p := w.failing(t, "/deployments?", func(c call) {
			shell(fmt.Sprintf("%s --set mode=pass-%d", upgrade, passes.Add(1)))
			c.pass()
		})
		r := scan(t, exitIncomplete, p.kubeconfig, "-n", namespace)
		expect.SameItems(t, "errors", errorLines(r), "release-changing "+namespace+"/moving")
		expect.SameItems(t, "findings", findings(r))
	})
}

func findingsOfNamespace(namespace string, r *report.Report) []string {
	return slices.DeleteFunc(findings(r), func(line string) bool { return !strings.HasPrefix(line, namespace+"/") })
}
