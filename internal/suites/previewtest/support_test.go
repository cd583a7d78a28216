package previewtest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// sandbox is one test, with its namespace and its version of Helm. Its release is named web.
type sandbox struct {
	*testing.T
	cluster   *testcluster.Cluster
	helm      testcluster.Helm
	namespace string
}

// upgrade installs or upgrades the release. The test fails if Helm does.
func (s sandbox) upgrade(args ...string) {
	s.Helper()
	s.cluster.Helm(s, s.helm, s.upgradeArgs(args)...)
}

// tryUpgrade is upgrade for an operation that may fail.
func (s sandbox) tryUpgrade(args ...string) testcluster.Result {
	s.Helper()
	return testcluster.Run(s, s.cluster.Command(s, string(s.helm), s.upgradeArgs(args)...))
}

func (s sandbox) upgradeArgs(further []string) []string {
	return append([]string{"upgrade", "--install", "-n", s.namespace, "web"}, further...)
}

// shell runs a script and returns its output. In it, k is kubectl in the test's namespace.
func (s sandbox) shell(script string) string {
	s.Helper()
	return s.cluster.Shell(s, `k() { kubectl -n "$NS" "$@"; }`+"\n"+script, "NS="+s.namespace)
}

// run runs a command of driftscan on the release, as the user who may only read.
func (s sandbox) run(command string, args ...string) testcluster.Result {
	s.Helper()
	args = append([]string{command, "-n", s.namespace, "web"}, args...)
	return testcluster.Run(s, testcluster.Driftscan(s, s.cluster.Reader, args...))
}

// preview runs `driftscan preview`, checks its exit code, and returns its JSON and its text.
func (s sandbox) preview(args ...string) (result.Preview, string) {
	s.Helper()
	var found result.Preview
	ran := s.runWithJSON("preview", &found, append(args, "--detailed-exitcode"))
	if ran.Code != exitCode(found.Changed) {
		s.Errorf("changed is %v, with %v\n%s", found.Changed, ran, ran.Stdout)
	}
	return found, ran.Stdout
}

// values runs `driftscan values`, checks its exit code, and returns its JSON and its text.
func (s sandbox) values(args ...string) (result.Values, string) {
	s.Helper()
	var found result.Values
	ran := s.runWithJSON("values", &found, args)
	if ran.Code != exitCode(len(found.Values) > 0) {
		s.Errorf("%d differences, with %v", len(found.Values), ran)
	}
	return found, ran.Stdout
}

// exitCode returns the exit code of a command that did or did not find a difference.
func exitCode(differs bool) int {
	if differs {
		return 2
	}
	return 0
}

// runWithJSON runs a command that must give a result. It reads the JSON into found, and returns the text as Stdout.
func (s sandbox) runWithJSON(command string, found any, args []string) testcluster.Result {
	s.Helper()
	path := filepath.Join(s.TempDir(), "out.json")
	ran := s.run(command, append(args, "-o", "text", "-o", "json="+path)...)
	if ran.Code == 1 || ran.Stderr != "" {
		s.Fatalf("%s %v: %v", command, args, ran)
	}

	s.Log(ran.Stdout)
	s.decode(command, path, found)
	return ran
}

func absolute(t testing.TB, path string) string {
	t.Helper()
	path, err := filepath.Abs(path)
	must(t, err)
	return path
}

// chart writes a chart of one template, with further files as pairs of a name and a content.
func (s sandbox) chart(template string, files ...string) string {
	s.Helper()
	dir := testcluster.Chart(s, template)
	for pair := range slices.Chunk(files, 2) {
		path := filepath.Join(dir, pair[0])
		must(s, os.MkdirAll(filepath.Dir(path), 0o700))
		must(s, os.WriteFile(path, []byte(pair[1]), 0o700))
	}
	return dir
}

// file writes a temporary, executable file and returns its path.
func (s sandbox) file(content string) string {
	return filepath.Join(s.chart("", "file", content), "file")
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantFailure checks that a command exited 1 with no output, and with one line of error that has the parts and no secret.
func (s sandbox) wantFailure(ran testcluster.Result, parts ...string) {
	s.Helper()
	if ran.Code != 1 || ran.Stdout != "" || strings.Count(ran.Stderr, "\n") != 1 {
		s.Errorf("want one line and exit 1, got %v", ran)
	}

	expect.Contains(s, ran.Stderr, parts...)
	expect.Lacks(s, ran.Stderr, "canary")
}

// scan returns the findings of a scan of the test's namespace.
func (s sandbox) scan() []report.Finding {
	return testcluster.Scan(s, s.cluster.Reader, "-n", s.namespace).Report(s).Findings
}

// previewThenUpgrade checks that the preview has exactly the given refusals, and that the real upgrade then fails if and
// only if there are some. It returns the preview's JSON and text.
func (s sandbox) previewThenUpgrade(args []string, want ...string) (result.Preview, string) {
	s.Helper()
	found, text := s.preview(args...)
	expect.SameItems(s, "refusals", refusals(found), want...)
	if ran := s.tryUpgrade(args...); (ran.Code != 0) != (len(want) > 0) {
		s.Errorf("want the refusals %q, but Helm ended with %v", want, ran)
	}
	return found, text
}

// underHelm4 returns its arguments if the test uses Helm 4, and otherwise nothing.
func (s sandbox) underHelm4(expected ...string) []string {
	if s.helm != testcluster.Helm4 {
		return nil
	}
	return expected
}
