package shiptest

import (
	"context"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/report"
)

// wantDrift checks that a report is complete, and has exactly these findings, written as findings does.
func wantDrift(t *testing.T, r *report.Report, want ...string) {
	t.Helper()
	if !r.Complete {
		t.Errorf("the scan is incomplete: %+v", r.Errors)
	}

	expect.SameItems(t, "findings", findings(r), want...)
}

// findings describes each finding as "NAMESPACE/RELEASE FIELD", followed by its baseline state if it has one.
func findings(r *report.Report) []string {
	var lines []string
	for _, f := range r.Findings {
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s %s", f.Release, f.Field, f.Baseline)))
	}
	return lines
}

// wantExit ends the test unless a command had the given exit code. It returns the result.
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
	cmd.Dir = dir
	cmd.Env = os.Environ()
	return cmd
}

// shell runs a script in dir, with driftscan on its PATH and none of the user's own settings. Each of env is NAME=VALUE.
func shell(t *testing.T, dir, script string, env ...string) testcluster.Result {
	t.Helper()
	cmd := testcluster.Driftscan(t, "")
	cmd.Env = append(cmd.Env, pathWithDriftscan(t))
	cmd.Env = append(cmd.Env, env...)

	// bash takes driftscan's place, and keeps its clean environment.
	cmd.Path = testcluster.Program(t, "bash")
	cmd.Args = []string{"bash", "-eo", "pipefail", "-c", script}
	cmd.Dir = dir
	return testcluster.Run(t, cmd)
}

// pathWithDriftscan returns the variable PATH, with the folder of the built driftscan first.
func pathWithDriftscan(t *testing.T) string {
	return "PATH=" + filepath.Dir(testcluster.Binary(t)) + string(os.PathListSeparator) + os.Getenv("PATH")
}

// listen serves a handler on loopback until the test ends, and returns its URL.
func listen(t *testing.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// kubeconfigOf writes a kubeconfig with no current context, and returns its path. It has a context for each of the given
// names, which logs in as the test cluster's kubeconfig beside that name does.
func kubeconfigOf(t *testing.T, kubeconfigs map[string]string) string {
	all := api.NewConfig()
	for name, path := range kubeconfigs {
		one, err := clientcmd.LoadFromFile(path)
		must(t, err)
		all.Contexts[name] = one.Contexts[testcluster.Context]
		maps.Copy(all.Clusters, one.Clusters)
		maps.Copy(all.AuthInfos, one.AuthInfos)
	}

	path := filepath.Join(t.TempDir(), "config")
	must(t, clientcmd.WriteToFile(*all, path))
	return path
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
		if err != nil {
			return false
		}
		defer response.Body.Close()
		return response.StatusCode == http.StatusOK
	})
	return address
}

// eventually waits for up to a minute until a condition holds. what says it in words.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	condition := func(context.Context) (bool, error) { return holds(), nil }
	if err := wait.PollUntilContextTimeout(t.Context(), 50*time.Millisecond, time.Minute, true, condition); err != nil {
		t.Fatalf("after a minute it is still not so that %s", what)
	}
}

func fileNames(t *testing.T, folder string) []string {
	var names []string
	entries, err := os.ReadDir(folder)
	must(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// inRepository returns the full path of one of this repository's files.
func inRepository(t *testing.T, path string) string {
	return filepath.Join(testcluster.Root(t), path)
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

// write writes a file and any folders above it, and returns its path.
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
