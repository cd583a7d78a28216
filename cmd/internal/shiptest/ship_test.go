package shiptest

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/cmd/internal/testcluster"
	"github.com/driftscan/driftscan/report"
)

const settings = `apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {mode: safe, colour: blue}
`

// The drift that every subtest finds. One that adds more takes it away again.
const (
	shopDrift    = "shop/web data.mode"
	billingDrift = "billing/ledger data.colour"
)

func TestShipping(t *testing.T) {
	cluster := testcluster.Start(t)
	cluster.Install(t, testcluster.Helm3, "shop", "web", settings)
	cluster.Install(t, testcluster.Helm4, "billing", "ledger", settings)
	edit(t, cluster, "shop", "mode", "fast")
	edit(t, cluster, "billing", "colour", "red")

	t.Run("archives", func(t *testing.T) { testArchives(t, cluster) })
	t.Run("go install", func(t *testing.T) { testGoInstall(t, cluster) })
	t.Run("pipelines", func(t *testing.T) { testPipelines(t, cluster) })
	t.Run("chart", func(t *testing.T) { testChart(t, cluster) })
}

func edit(t *testing.T, cluster *testcluster.Cluster, namespace, key, value string) {
	t.Helper()
	cluster.Kubectl(t, "-n", namespace, "patch", "configmap", "settings", "-p", fmt.Sprintf(`{"data":{%q:%q}}`, key, value))
}

// wantDrift holds that a report is complete, and has just these findings, each followed by its baseline state if any.
func wantDrift(t *testing.T, r *report.Report, want ...string) {
	t.Helper()
	if !r.Complete {
		t.Errorf("the scan is incomplete: %+v", r.Errors)
	}
	wantSame(t, "findings", findings(r), want)
}

func findings(r *report.Report) (lines []string) {
	for _, f := range r.Findings {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %s", f.Release, f.Field, f.Baseline)))
	}
	return lines
}

func wantSame(t *testing.T, what string, got, want []string) {
	t.Helper()
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf("%s:\n got %q\nwant %q", what, got, want)
	}
}

func wantExit(t *testing.T, result testcluster.Result, code int) testcluster.Result {
	t.Helper()
	if result.Code != code {
		t.Fatalf("want exit %d, got %v\n%s", code, result, result.Stdout)
	}
	return result
}

// succeed runs a command that must succeed, and returns its output.
func succeed(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	return wantExit(t, testcluster.Run(t, cmd), 0).Stdout
}

// command prepares a program to run in dir, with the test's own environment.
func command(t *testing.T, dir, program string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testcluster.Program(t, program), args...)
	cmd.Dir, cmd.Env = dir, os.Environ()
	return cmd
}

// serve runs a server on a free port of loopback until the test ends. It returns the address once a path there answers.
func serve(t *testing.T, readyPath string, server func(address string) *exec.Cmd) string {
	t.Helper()
	free, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	address := free.Addr().String()
	must(t, free.Close())

	cmd := server(address)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the end of the test's context has killed it
	eventually(t, "the server is ready", func() bool {
		response, err := http.Get("http://" + address + readyPath)
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
	return address
}

func inRepository(t *testing.T, path string) string { return filepath.Join(testcluster.Root(t), path) }

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

func write(t *testing.T, path, content string) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
