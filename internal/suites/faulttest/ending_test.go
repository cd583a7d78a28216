package faulttest

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/report"
)

// wantAborted checks the report of a scan that was ended while it waited for the list of Deployments.
func wantAborted(t *testing.T, r *report.Report, code string) {
	t.Helper()
	expect.SameItems(t, "errors", errorLines(r), code)
	expect.SameItems(t, "releases", releases(r), allReleases...)
	expect.SameItems(t, "in sync", releasesIn(report.InSync, r))
	expect.SameItems(t, "false findings", without(findings(r), allDrift...))
	if !r.Clusters[0].Aborted {
		t.Error("the cluster is not marked as aborted")
	}
}

// testTimeout checks that --timeout ends a scan, whatever it is waiting for.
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
			wantAborted(t, r, "timeout")
			expect.Contains(t, errorText(r), "--timeout")
		})
	}

	run("a server that never answers", func(t *testing.T) {
		wantFailure(t, testcluster.Scan(t, startProxy(t, nil, call.hang).kubeconfig, "--timeout", "1s"), "ran out of time",
			"--timeout")
	})

	run("a credential plugin that never answers", func(t *testing.T) {
		// The plugin lets go of its standard error, and lives as long as driftscan does.
		stuck := accessOf(t, w.Reader)
		stuck.user = plugin(`exec 2>/dev/null; while kill -0 $PPID; do sleep 0.2; done`)
		kubeconfig := writeKubeconfig(t, "stuck", map[string]access{"stuck": stuck})
		wantFailure(t, testcluster.Scan(t, kubeconfig, "--timeout", "1s"), "ran out of time")
	})

	run("standard input that never ends", func(t *testing.T) {
		input, feed, err := os.Pipe()
		must(t, err)
		defer input.Close()
		defer feed.Close()
		cmd := testcluster.Driftscan(t, "", "scan", "--from", "-", "--timeout", "1s")
		cmd.Stdin = input
		wantFailure(t, testcluster.Run(t, cmd), "ran out of time")
	})
}

// signalAt scans, and sends a signal in place of an answer to the first request whose URL holds part.
func (w *world) signalAt(t *testing.T, part string, signal os.Signal, args ...string) *report.Report {
	return w.signalWhen(t, func(c call) bool { return c.uriHas(part) }, signal, args...)
}

// signalWhen is signalAt for the first request that fits.
func (w *world) signalWhen(t *testing.T, fits func(call) bool, signal os.Signal, args ...string) *report.Report {
	reached := make(chan struct{}, 1)
	p := w.proxy(t, func(c call) {
		if !fits(c) {
			c.pass()
			return
		}
		select {
		case reached <- struct{}{}:
		default:
		}
		c.hang()
	})

	cmd := testcluster.Driftscan(t, p.kubeconfig, append([]string{"scan", "-o", "json"}, args...)...)
	var stdout, stderr strings.Builder
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	must(t, cmd.Start())
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	select {
	case <-reached:
		must(t, cmd.Process.Signal(signal))
		// Supervisors such as GNU timeout repeat their signal at once.
		for first := time.Now(); time.Since(first) < 20*time.Millisecond; time.Sleep(time.Millisecond) {
			_ = cmd.Process.Signal(signal) // the scan may have ended
		}
		<-ended
	case err := <-ended:
		t.Fatalf("the scan never sent the request: %v\n%s", err, stderr.String())
	}
	return reportOf(t, exitIncomplete,
		testcluster.Result{Code: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()})
}

// testSignals checks that an interrupted scan still writes a report, with no false finding.
func (w *world) testSignals(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			sarif := filepath.Join(t.TempDir(), "drift.sarif")
			wantAborted(t, w.signalAt(t, "/deployments", signal, "-o", "sarif="+sarif), "interrupted")
			if readSARIF(t, sarif)[0].Invocations[0].ExecutionSuccessful {
				t.Error("the SARIF run is marked as successful")
			}
		})
	}

	t.Run("what was found is kept", func(t *testing.T) {
		r := w.signalWhen(t, call.isSecondLook, syscall.SIGTERM)
		expect.SameItems(t, "findings", without(findings(r), agentLeftover), without(allDrift, agentLeftover)...)
	})

	for name, part := range map[string]string{
		"the version": "/version",
		"the index":   "owner%3Dhelm",
		"the records": readingRecords,
		"all Secrets": allSecrets,
		"discovery":   "/apis/example.test/v1",
		"a schema":    "/openapi/",
		"autoscalers": "/horizontalpodautoscalers?",
	} {
		t.Run("waiting for "+name, func(t *testing.T) {
			r := w.signalAt(t, part, syscall.SIGTERM)
			expect.SameItems(t, "errors", errorLines(r), "interrupted")
			expect.SameItems(t, "in sync", releasesIn(report.InSync, r))
			expect.SameItems(t, "false findings", without(findings(r), allDrift...))
		})
	}

	t.Run("a baseline loses nothing", func(t *testing.T) {
		var saved strings.Builder
		must(t, w.undisturbed.WriteJSON(&saved))
		r := w.signalAt(t, "/deployments", syscall.SIGTERM, "--baseline", writeFile(t, "last.json", saved.String()))
		expect.SameItems(t, "findings", findings(r), allDrift...)
		if !slices.Contains(baselineStates(r), "stale "+webImage) {
			t.Errorf("the image is not stale: %q", baselineStates(r))
		}
	})
}
