package faulttest

import (
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/report"
)

// pausedHelm returns a function that runs a script until Helm is halfway, and one that lets it finish. Halfway is before
// Helm's last request for an object: it writes the Deployment last, and deletes the ServiceAccount last.
func (w *world) pausedHelm(t *testing.T, script string, env []string) (begin, finish func()) {
	paused := make(chan struct{})
	resumed := make(chan struct{})
	ended := make(chan struct{})
	pause := sync.OnceFunc(func() { close(paused) })
	p := proxyAs(t, w.Admin, func(c call) {
		deletes := c.Method == http.MethodDelete
		writes := !deletes && c.Method != http.MethodGet
		deletesAccount := deletes && c.uriHas("/serviceaccounts")
		writesDeployment := writes && c.uriHas("/deployments")
		if deletesAccount || writesDeployment {
			pause()
			<-resumed
		}
		c.pass()
	})

	begin = sync.OnceFunc(func() {
		go func() {
			defer close(ended)
			if _, err := w.TryShell(t, script, append(env, "KUBECONFIG="+p.kubeconfig)...); err != nil {
				t.Error(err)
			}
		}()
		select {
		case <-paused:
		case <-ended:
			t.Error("Helm never got halfway")
		}
	})
	return begin, sync.OnceFunc(func() {
		begin()
		close(resumed)
		<-ended
	})
}

// testHelmHalfway has a scan read a release of which Helm has changed some objects, and not yet the others.
func (w *world) testHelmHalfway(t *testing.T) {
	for name, operation := range map[string]struct{ before, during string }{
		"install":   {`kubectl create namespace "$NS"`, installFirst},
		"upgrade":   {installFirst, upgrade},
		"rollback":  {installFirst + "\n" + upgrade, `$HELM rollback moving 1 -n "$NS"`},
		"uninstall": {installFirst, uninstall},
	} {
		for timing, helm := range map[string]string{"begins": "helm3", "ends": "helm4"} {
			t.Run(name+" "+timing+" during the scan", func(t *testing.T) {
				t.Parallel()
				namespace := strings.Join([]string{"halfway", name, timing}, "-")
				env := []string{dataFolder(t), "NS=" + namespace, "HELM=" + helm}
				w.Shell(t, operation.before, env...)
				begin, finish := w.pausedHelm(t, operation.during, env)
				defer finish()
				if timing == "ends" {
					begin()
				}
				p := w.proxy(t, func(c call) {
					if c.listsObjects() {
						begin()
					}
					if timing == "ends" && c.isSecondLook() {
						finish()
					}
					c.pass()
				})
				// What an operation in progress has done so far is information, which fails no scan.
				r := scan(t, exitClean, p.kubeconfig, "-n", namespace, "--fail-on", "low", "--fail-on-empty=false")
				expect.SameItems(t, "drifted", releasesIn(report.Drifted, r))
				if timing == "begins" {
					expect.Contains(t, strings.Join(findings(r), "\n"), namespace+"/moving release")
				} else {
					expect.SameItems(t, "findings", findings(r))
				}
			})
		}
	}
}
