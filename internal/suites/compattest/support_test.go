package compattest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/testcluster"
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

// forEachFile runs a subtest for each release that stored a file of the given name.
func forEachFile(t *testing.T, name string, test func(t *testing.T, path string)) {
	paths, err := filepath.Glob(filepath.Join(releasesFolder, "*", name))
	must(t, err)
	if len(paths) == 0 {
		t.Fatalf("no release has stored %s", name)
	}

	for _, path := range paths {
		t.Run(filepath.Base(filepath.Dir(path))+"/"+name, func(t *testing.T) { test(t, path) })
	}
}

// forEachRelease runs a subtest for each folder of testdata/released.
func forEachRelease(t *testing.T, test func(t *testing.T, folder string)) {
	forEachFile(t, "report.json", func(t *testing.T, path string) { test(t, filepath.Dir(path)) })
}

// driftscan runs a command that should end with the given exit code, and returns its output.
func driftscan(t *testing.T, code int, args ...string) string {
	t.Helper()
	cmd := testcluster.Driftscan(t, "", args...)
	cmd.Dir = "" // the tests name files from their own folder
	result := testcluster.Run(t, cmd)
	if result.Code != code {
		t.Fatalf("%q: want exit code %d, got %v", args, code, result)
	}
	return result.Stdout
}

func parseReport(t *testing.T, text string) *report.Report {
	t.Helper()
	parsed, err := report.Read(strings.NewReader(text))
	must(t, err)
	return parsed
}
