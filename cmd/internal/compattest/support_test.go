package compattest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/cmd/internal/cli"
	"github.com/driftscan/driftscan/report"
)

const (
	releasesFolder = "../../../testdata/released"
	demo           = "../../../testdata/demo"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

// forEachRelease runs a subtest for each folder of testdata/released.
func forEachRelease(t *testing.T, test func(t *testing.T, folder string)) {
	reports, err := filepath.Glob(filepath.Join(releasesFolder, "*", "report.json"))
	must(t, err)
	if len(reports) == 0 {
		t.Fatal("no release is stored")
	}

	for _, path := range reports {
		folder := filepath.Dir(path)
		t.Run(filepath.Base(folder), func(t *testing.T) { test(t, folder) })
	}
}

// driftscan runs a command that should end with the given exit code, and returns its output.
func driftscan(t *testing.T, code int, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	if got := cli.Run(t.Context(), args, strings.NewReader(""), &stdout, &stderr); got != code {
		t.Fatalf("%q: exit code %d, want %d\n%s", args, got, code, stderr.String())
	}
	return stdout.String()
}

func parseReport(t *testing.T, text string) *report.Report {
	t.Helper()
	parsed, err := report.Read(strings.NewReader(text))
	must(t, err)
	return parsed
}
