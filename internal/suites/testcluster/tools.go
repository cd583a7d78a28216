package testcluster

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Helm is a major version of Helm, by the name that its program has in scripts.
type Helm string

// The versions of Helm that the tests run. Helm 3 creates and patches objects; Helm 4 uses server-side apply.
const (
	Helm3 Helm = "helm3"
	Helm4 Helm = "helm4"
)

// Command prepares a program to run as the admin, with none of the user's own settings. It is killed when the test ends.
func (c *Cluster) Command(t testing.TB, program string, args ...string) *exec.Cmd {
	t.Helper()
	path := Program(t, program)
	if program == string(Helm3) || program == string(Helm4) {
		path = c.path("bin", program) // the wrapper that scripts get too
	}

	cmd := exec.CommandContext(t.Context(), path, args...)
	cmd.Env = []string{
		"PATH=" + c.path("bin") + string(os.PathListSeparator) + os.Getenv("PATH"),
		"HOME=" + c.path("home"),
		"KUBECONFIG=" + c.Admin,
		"GOGC=400", // these programs live for a moment, much of which they would spend collecting
	}
	return cmd
}

// Kubectl runs kubectl and returns its output. The test fails if it does.
func (c *Cluster) Kubectl(t testing.TB, args ...string) string {
	t.Helper()
	out, err := output(c.Command(t, "kubectl", args...))
	must(t, err)
	return out
}

// Helm runs Helm and returns its output. The test fails if it does.
func (c *Cluster) Helm(t testing.TB, helm Helm, args ...string) string {
	t.Helper()
	out, err := output(c.Command(t, string(helm), args...))
	must(t, err)
	return out
}

// Install installs or upgrades a release from Chart(manifest), and creates its namespace if need be.
func (c *Cluster) Install(t testing.TB, helm Helm, namespace, release, manifest string) {
	t.Helper()
	c.Helm(t, helm, "upgrade", "--install", release, Chart(t, manifest), "--namespace", namespace, "--create-namespace")
}

// Chart writes the chart "app" 1.0.0, whose one template is templates/objects.yaml, and returns its folder.
func Chart(t testing.TB, manifest string) string {
	t.Helper()
	const metadata = "apiVersion: v2\nname: app\nversion: 1.0.0\n"

	dir := t.TempDir()
	must(t, os.Mkdir(filepath.Join(dir, "templates"), 0o700))
	must(t, os.WriteFile(filepath.Join(dir, "Chart.yaml"), []byte(metadata), 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "templates", "objects.yaml"), []byte(manifest), 0o600))
	return dir
}

// shellPrelude comes before every script of Shell.
const shellPrelude = `set -euo pipefail
eventually() {
  local deadline=$((SECONDS + 120))
  until "$@"; do
    ((SECONDS < deadline)) || { echo "still failing after two minutes: $*" >&2; return 1; }
    sleep 0.5
  done
}
`

// Shell runs a bash script in an empty folder, and returns its output. The test fails at the first command that does.
// The script has kubectl, helm3 and helm4, and `eventually COMMAND...`, which repeats a command until it succeeds.
// Each of env is NAME=VALUE.
func (c *Cluster) Shell(t testing.TB, script string, env ...string) string {
	t.Helper()
	out, err := c.TryShell(t, script, env...)
	must(t, err)
	return out
}

// TryShell is Shell for a script that may fail. The error quotes its standard error.
func (c *Cluster) TryShell(t testing.TB, script string, env ...string) (string, error) {
	t.Helper()
	cmd := c.Command(t, "bash", "-c", shellPrelude+script)
	cmd.Env = append(cmd.Env, env...)
	cmd.Dir = t.TempDir()
	return output(cmd)
}

// output runs a command and returns its standard output. An error quotes its standard error.
func output(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", filepath.Base(cmd.Path), err, strings.TrimSpace(stderr.String()))
	}
	return string(out), err
}
