package cli

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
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
