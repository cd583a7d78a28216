package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/driftscan/driftscan/report"
)

// scanDemo scans the demo, and returns the exit code and standard error.
func scanDemo(ctx context.Context, stdin io.Reader, args ...string) (int, string) {
	var stderr strings.Builder
	code := Run(ctx, append([]string{"scan", "--from", "../../../testdata/demo"}, args...), stdin, io.Discard, &stderr)
	return code, stderr.String()
}

func savedReport(t *testing.T, path string) *report.Report {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()

	r, err := report.Read(file)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestASlowRunLeavesTheBaselineOfALaterOne(t *testing.T) {
	path := filepath.Join(t.TempDir(), "drift.json")
	nightly := []string{"--baseline", path, "-o", "json=" + path}
	scanDemo(t.Context(), nil, append(nightly, "-n", "shop")...)

	// The later run comes and goes while the slow one delivers.
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		scanDemo(t.Context(), nil, nightly...)
	}))
	defer receiver.Close()

	code, stderr := scanDemo(t.Context(), nil, append(nightly, "-n", "shop", "--send", "json="+receiver.URL)...)
	if code != 1 || !strings.Contains(stderr, "another run has just replaced it") {
		t.Errorf("got exit %d and %s", code, stderr)
	}
	if scope := savedReport(t, path).Clusters[0].Scope; len(scope.Namespaces) > 0 {
		t.Errorf("the baseline is the slow run's: %+v", scope)
	}
}

func TestASignalEndsTheAuditLogAndTheReportIsWritten(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	log, writer := io.Pipe()
	defer writer.Close()
	go func() {
		fmt.Fprintln(writer, `{"stage": "ResponseComplete"}`) // this returns once the log is being read
		interrupt()
	}()

	path := filepath.Join(t.TempDir(), "drift.json")
	code, stderr := scanDemo(ctx, log, "--audit-log", "-", "-o", "json="+path)
	r := savedReport(t, path)
	if code != 3 || len(r.Findings) == 0 || len(r.Errors) != 1 || r.Errors[0].Code != report.CodeInterrupted {
		t.Errorf("got exit %d, %d findings, %+v and %s", code, len(r.Findings), r.Errors, stderr)
	}
}

func TestOfTwoRunsAtOnceEachThatSucceedsIsInTheHistory(t *testing.T) {
	for range 5 {
		path := filepath.Join(t.TempDir(), "drift.json")
		nightly := []string{"--baseline", path, "-o", "json=" + path, "--fail-on=none", "-n", "shop", "--cluster-name"}
		scanDemo(t.Context(), nil, append(nightly, "first")...)

		names := []string{"a", "b", "c"}
		codes := make([]int, len(names))
		var runs sync.WaitGroup
		for i, name := range names {
			runs.Go(func() { codes[i], _ = scanDemo(t.Context(), nil, slices.Concat(nightly, []string{name})...) })
		}
		runs.Wait()

		findings := savedReport(t, path).Findings
		for i, name := range names {
			if isKept := slices.ContainsFunc(findings, func(f report.Finding) bool { return f.Cluster == name }); isKept != (codes[i] == 0) {
				t.Fatalf("the run for %s exited %d; it is in the history: %t", name, codes[i], isKept)
			}
		}
	}
}

func TestAMisspeltBaselineDoesNotReplaceAReportsOwnHistory(t *testing.T) {
	path := filepath.Join(t.TempDir(), "drift.json")
	scanDemo(t.Context(), nil, "--baseline", path, "-o", "json="+path)

	var stderr strings.Builder
	args := []string{"report", path, "--baseline", path + ".typo", "-o", "json=" + path}
	if code := Run(t.Context(), args, nil, io.Discard, &stderr); code != 1 || !strings.Contains(stderr.String(), "history of its own") {
		t.Errorf("got exit %d and %s", code, stderr.String())
	}
}

func TestAReplacedReportIsNotReadableByAll(t *testing.T) {
	path := filepath.Join(t.TempDir(), "drift.html")
	if err := cmp.Or(os.WriteFile(path, nil, 0o600), os.Chmod(path, 0o644)); err != nil {
		t.Fatal(err)
	}
	scanDemo(t.Context(), nil, "-o", "html="+path)
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o640 {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestAnEmptyScanIsIncompleteInItsOutputUnlessThatIsAllowedLater(t *testing.T) {
	path := filepath.Join(t.TempDir(), "drift.json")
	scanDemo(t.Context(), nil, "-n", "shop,typo", "-o", "json="+path)
	if r := savedReport(t, path); r.Complete || r.Errors[0].Code != report.CodeNoRelease {
		t.Errorf("got the errors %+v", r.Errors)
	}
	if code := Run(t.Context(), []string{"report", path, "--fail-on=none", "--fail-on-empty=false"}, nil, io.Discard, io.Discard); code != 0 {
		t.Errorf("got exit %d", code)
	}
}
