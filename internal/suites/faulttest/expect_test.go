package faulttest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
	"github.com/driftscan/driftscan/report"
)

// The exit codes of driftscan.
const (
	exitClean = iota
	exitFailed
	exitDrift
	exitIncomplete
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sideBySide returns a function that starts a subtest in the background, and one that waits for all of them. It is for
// subtests that mostly wait, of which t.Parallel would run only as many at once as there are cores.
func sideBySide(t *testing.T) (run func(name string, test func(*testing.T)), wait func()) {
	var group sync.WaitGroup
	return func(name string, test func(*testing.T)) { group.Go(func() { t.Run(name, test) }) }, group.Wait
}

func writeFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

// scan runs a scan that must end with the given exit code, and returns its report.
func scan(t *testing.T, code int, kubeconfig string, args ...string) *report.Report {
	t.Helper()
	return reportOf(t, code, testcluster.Scan(t, kubeconfig, args...))
}

// reportOf returns the report of a finished command, and checks its exit code and that the report agrees with it.
func reportOf(t *testing.T, code int, result testcluster.Result) *report.Report {
	t.Helper()
	r := result.Report(t)

	// Reading a report derives this field anew.
	var written struct{ Complete bool }
	must(t, json.Unmarshal([]byte(result.Stdout), &written))
	if result.Code != code || written.Complete == (code == exitIncomplete) {
		t.Errorf("want exit %d; got complete=%v, %v\nfindings: %q\nerrors: %+v", code, written.Complete, result, findings(r),
			r.Errors)
	}
	return r
}

// wantFailure checks for exit code 1, no report, and one line of error that has each of the phrases.
func wantFailure(t *testing.T, result testcluster.Result, phrases ...string) {
	t.Helper()
	if result.Code != exitFailed || result.Stdout != "" || strings.Count(result.Stderr, "\n") != 1 {
		t.Errorf("want exit 1, no output and one line; got %d bytes of output and %v", len(result.Stdout), result)
	}

	expect.Contains(t, result.Stderr, phrases...)
}

// wantSameReport checks that two reports are the same in everything but when the scans ran.
func wantSameReport(t *testing.T, got, want *report.Report) {
	t.Helper()
	timeless := func(r report.Report) string {
		r.StartedAt = time.Time{}
		r.DurationSeconds = 0
		r.ClusterIDs = nil // a proxy has its own authority, and a narrow role cannot read the UID
		r.Clusters = slices.Clone(r.Clusters)
		for i := range r.Clusters {
			r.Clusters[i].ScannedAt = time.Time{}
		}
		var text strings.Builder
		must(t, r.WriteJSON(&text))
		return text.String()
	}
	if diff := udiff.Unified("want", "got", timeless(*want), timeless(*got)); diff != "" {
		t.Errorf("the reports differ:\n%s", diff)
	}
}

// scanWith runs a scan with further environment variables.
func scanWith(t *testing.T, env []string, kubeconfig string, args ...string) testcluster.Result {
	t.Helper()
	cmd := testcluster.Driftscan(t, kubeconfig, append([]string{"scan", "-o", "json"}, args...)...)
	cmd.Env = append(cmd.Env, env...)
	return testcluster.Run(t, cmd)
}
