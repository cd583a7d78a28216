package faulttest

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/driftscan/driftscan/cmd/internal/testcluster"
	"github.com/driftscan/driftscan/report"
)

// endedEarly checks a report whose scan was stuck at the list of Deployments.
func endedEarly(t *testing.T, r *report.Report, code string) {
	t.Helper()
	expect(t, "errors", failures(r), code)
	expect(t, "releases", releases(r), allReleases...)
	expect(t, "in sync", releasesIn(report.InSync, r))
	expect(t, "false findings", without(findings(r), allDrift...))
	if !r.Clusters[0].Aborted {
		t.Error("the cluster is not marked as aborted")
	}
}

func (w *world) testTimeout(t *testing.T) {
	run, wait := sideBySide(t)
	defer wait()
	for name, fault := range map[string]func(call){
		"no reply": call.hang,
		"a reply without end": func(c call) {
			endEarly(c)
			_ = http.NewResponseController(c.ResponseWriter).Flush()
			c.hang()
		},
		"Retry-After of an hour": func(c call) {
			c.ResponseWriter.Header().Set("Retry-After", "3600")
			c.reply(http.StatusTooManyRequests, nil)
		},
	} {
		run(name, func(t *testing.T) {
			r := scan(t, exitIncomplete, w.failing(t, "/deployments", fault).kubeconfig, "--timeout", "8s")
			endedEarly(t, r, "timeout")
			mentions(t, errorText(r), "--timeout")
		})
	}
	run("a server that never answers", func(t *testing.T) {
		refused(t, testcluster.Scan(t, serve(t, nil, call.hang).kubeconfig, "--timeout", "1s"), "ran out of time", "--timeout")
	})
	run("a credential plugin that never answers", func(t *testing.T) {
		// The plugin lets go of its standard error, and lives as long as driftscan does.
		stuck := accessOf(t, w.Reader)
		stuck.user = plugin(`exec 2>/dev/null; while kill -0 $PPID; do sleep 0.2; done`)
		kubeconfig := writeKubeconfig(t, "stuck", map[string]access{"stuck": stuck})
		refused(t, testcluster.Scan(t, kubeconfig, "--timeout", "1s"), "ran out of time")
	})
	run("standard input that never ends", func(t *testing.T) {
		input, feed, err := os.Pipe()
		must(t, err)
		defer input.Close()
		defer feed.Close()
		cmd := testcluster.Driftscan(t, "", "scan", "--from", "-", "--timeout", "1s")
		cmd.Stdin = input
		refused(t, testcluster.Run(t, cmd), "ran out of time")
	})
}

func plugin(script string) *api.AuthInfo {
	return &api.AuthInfo{Exec: &api.ExecConfig{
		APIVersion: "client.authentication.k8s.io/v1", Command: "sh", Args: []string{"-c", script}, InteractiveMode: api.NeverExecInteractiveMode,
	}}
}

// signalAt scans, and sends a signal in place of an answer to the first request whose URL holds part.
func (w *world) signalAt(t *testing.T, part string, signal os.Signal, args ...string) *report.Report {
	reached := make(chan struct{}, 1)
	p := w.failing(t, part, func(c call) {
		select {
		case reached <- struct{}{}:
		default:
		}
		c.hang()
	})
	cmd := testcluster.Driftscan(t, p.kubeconfig, append([]string{"scan", "-o", "json"}, args...)...)
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	must(t, cmd.Start())
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	select {
	case <-reached:
		must(t, cmd.Process.Signal(signal))
		<-ended
	case err := <-ended:
		t.Fatalf("the scan never asked for %s: %v\n%s", part, err, stderr.String())
	}
	return reportOf(t, exitIncomplete, testcluster.Result{Code: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()})
}

func (w *world) testSignals(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			sarif := filepath.Join(t.TempDir(), "drift.sarif")
			endedEarly(t, w.signalAt(t, "/deployments", signal, "-o", "sarif="+sarif), "interrupted")
			if readSARIF(t, sarif)[0].Invocations[0].ExecutionSuccessful {
				t.Error("the SARIF run is marked as successful")
			}
		})
	}
	t.Run("what was found is kept", func(t *testing.T) {
		r := w.signalAt(t, allSecrets, syscall.SIGTERM)
		expect(t, "findings", without(findings(r), agentLeftover), without(allDrift, agentLeftover)...)
	})
	for name, part := range map[string]string{
		"the version": "/version", "the index": "owner%3Dhelm", "the records": readingRecords, "discovery": "/apis/example.test/v1",
		"a schema": "/openapi/", "autoscalers": "/horizontalpodautoscalers?limit=1024",
	} {
		t.Run("waiting for "+name, func(t *testing.T) {
			r := w.signalAt(t, part, syscall.SIGTERM)
			expect(t, "errors", failures(r), "interrupted")
			expect(t, "in sync", releasesIn(report.InSync, r))
			expect(t, "false findings", without(findings(r), allDrift...))
		})
	}
	t.Run("a baseline loses nothing", func(t *testing.T) {
		var saved strings.Builder
		must(t, w.undisturbed.WriteJSON(&saved))
		r := w.signalAt(t, "/deployments", syscall.SIGTERM, "--baseline", writeFile(t, "last.json", saved.String()))
		expect(t, "findings", findings(r), allDrift...)
		if !slices.Contains(novelties(r), "stale "+webImage) {
			t.Errorf("the image is not stale: %q", novelties(r))
		}
	})
}
