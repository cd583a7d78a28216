package testcluster

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/report"
)

// Driftscan prepares the binary to run in an empty folder with none of the user's own settings. Give it an empty
// kubeconfig where it needs no cluster. It is killed when the test ends.
func Driftscan(t testing.TB, kubeconfig string, args ...string) *exec.Cmd {
	t.Helper()
	// With no kubeconfig, client-go tries the server in KUBERNETES_MASTER, or else localhost:8080. driftscan must do
	// neither, so that variable leads to a server that fails the test.
	trap := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("driftscan fell back to the default server: %s %s", r.Method, r.URL)
		w.WriteHeader(http.StatusTeapot)
	}))
	t.Cleanup(trap.Close)

	cmd := exec.CommandContext(t.Context(), Binary(t), args...)
	cmd.Dir = t.TempDir()
	cmd.Env = []string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH"), "KUBERNETES_MASTER=" + trap.URL}
	if kubeconfig != "" {
		cmd.Env = append(cmd.Env, "KUBECONFIG="+kubeconfig)
	}
	return cmd
}

// Result is what a command that ran to its end left behind.
type Result struct {
	Code           int
	Stdout, Stderr string
}

// String gives the exit code and standard error, for a failure's message.
func (r Result) String() string {
	return fmt.Sprintf("exit %d, stderr:\n%s", r.Code, r.Stderr)
}

// Run runs a command to its end. The test fails only if it cannot be started: any exit code is a result.
func Run(t testing.TB, cmd *exec.Cmd) Result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr

	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		must(t, err)
	}
	return Result{Code: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}
}

// Scan runs `driftscan scan -o json` with further arguments.
func Scan(t testing.TB, kubeconfig string, args ...string) Result {
	t.Helper()
	return Run(t, Driftscan(t, kubeconfig, append([]string{"scan", "-o", "json"}, args...)...))
}

// Report reads the JSON report on standard output. The test fails if there is none.
func (r Result) Report(t testing.TB) *report.Report {
	t.Helper()
	read, err := report.Read(strings.NewReader(r.Stdout))
	if err != nil {
		t.Fatalf("%v\n%v", err, r)
	}
	return read
}

// OtherFormats names every format of a report besides JSON, for the tests that search all outputs for a secret.
var OtherFormats = []string{"text", "sarif", "html", "markdown", "prometheus", "openreports", "slack"}
