package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/testcluster"
)

// testdata returns the full path of a file in the testdata folder at the top of the repository.
func testdata(t *testing.T, path ...string) string {
	return filepath.Join(testcluster.Root(t), "testdata", filepath.Join(path...))
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
