package shiptest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
)

// sampleTests has a test for each way to end.
const sampleTests = `package sample

import (
	"os"
	"testing"
)

func TestPasses(t *testing.T) { t.Log("chatter") }
func TestSkips(t *testing.T)  { t.Log("chatter"); t.Skip("no moon tonight") }
func TestFails(t *testing.T)  { t.Run("inner", func(t *testing.T) { t.Error("got 1, want 2") }) }
func TestDies(t *testing.T)   { t.Log("last words"); os.Exit(9) }
`

// TestMakeTestNamesWhatWasSkipped runs the script behind `make test` in a small module of its own.
func TestMakeTestNamesWhatWasSkipped(t *testing.T) {
	if testing.Short() {
		t.Skip("compiles tests, which -short leaves out")
	}

	testcluster.Program(t, "jq")

	dir := t.TempDir()
	must(t, os.CopyFS(filepath.Join(dir, "scripts"), os.DirFS(inRepository(t, "scripts"))))
	write(t, filepath.Join(dir, "go.mod"), "module example.test\n")
	write(t, filepath.Join(dir, "sample/sample_test.go"), sampleTests)
	write(t, filepath.Join(dir, "testcluster/cluster.go"), "package testcluster\n")
	write(t, filepath.Join(dir, "suite/suite_test.go"), "package suite\nimport _ \"example.test/testcluster\"\n")

	const noSkips = "\nSkipped tests: none\n"
	const oneSkip = "\nSkipped tests: 1\n  no moon tonight\n    sample: TestSkips\n"
	for _, c := range []struct {
		run          string
		exit         int
		shows, endIs string
	}{
		{"Passes", 0, "ok  \texample.test/suite", noSkips},
		{"Passes|Skips|Fails", 1, "got 1, want 2", oneSkip},
		{"Skips|Dies", 1, "last words", oneSkip},
	} {
		output := wantExit(t, testcluster.Run(t, command(t, dir, "bash", "scripts/test", "-run", c.run)), c.exit).Stdout
		expect.Contains(t, output, c.shows)
		if !strings.HasSuffix(output, c.endIs) || strings.Contains(output, "chatter") {
			t.Errorf("-run %s: want no log of a test that did not fail, and the end %q; got\n%s", c.run, c.endIs, output)
		}
	}
}
