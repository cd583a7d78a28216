package testcluster

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/driftscan/driftscan/report"
)

// Root returns the folder that holds go.mod.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := root()
	must(t, err)
	return dir
}

var root = sync.OnceValues(func() (string, error) {
	goMod, err := output(exec.Command("go", "env", "GOMOD"))
	return filepath.Dir(strings.TrimSpace(goMod)), err
})

// Binary returns the path of driftscan, built from the sources as they are now.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := build()
	must(t, err)
	return path
}

// build keeps the binary in the work tree, so that the next test package finds it up to date and links nothing.
var build = sync.OnceValues(func() (string, error) {
	module, err := root()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(module, "bin", "test")
	if err := errors.Join(os.MkdirAll(dir, 0o755), dependOnSources(module)); err != nil {
		return "", err
	}
	unlock, err := lockedfile.MutexAt(filepath.Join(dir, "lock")).Lock()
	if err != nil {
		return "", err
	}
	defer unlock()
	path := filepath.Join(dir, "driftscan")
	cmd := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", path, "./cmd/driftscan")
	cmd.Dir, cmd.Env = module, append(os.Environ(), "CGO_ENABLED=0")
	_, err = output(cmd)
	return path, err
})

// dependOnSources opens every source folder. go test reuses a result until something that the test imported or opened
// has changed, and a test of the binary imports none of it.
func dependOnSources(module string) error {
	return filepath.WalkDir(module, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "bin") {
			return fs.SkipDir
		}
		return err
	})
}

// Driftscan prepares the binary to run in an empty folder with none of the user's own settings. Give it an empty
// kubeconfig where it needs no cluster. It is killed when the test ends.
func Driftscan(t testing.TB, kubeconfig string, args ...string) *exec.Cmd {
	t.Helper()
	// client-go takes its default server from KUBERNETES_MASTER, and otherwise tries localhost:8080.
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

func (r Result) String() string { return fmt.Sprintf("exit %d, stderr:\n%s", r.Code, r.Stderr) }

// Run runs a command. Any exit code is a result.
func Run(t testing.TB, cmd *exec.Cmd) Result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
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
