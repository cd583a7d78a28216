package shiptest

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/testcluster"
)

var update = flag.Bool("update", false, "write the recipes' output into docs/jq.md")

// TestJQRecipes runs each command of docs/jq.md, and compares its output with what the page shows.
func TestJQRecipes(t *testing.T) {
	testcluster.Program(t, "jq")
	path := inRepository(t, "docs/jq.md")
	dir := t.TempDir()
	page := read(t, path)
	must(t, os.Symlink(inRepository(t, "testdata"), filepath.Join(dir, "testdata")))
	wantExit(t, shell(t, dir, regexp.MustCompile("(?s)```sh\n(.*?)```").FindStringSubmatch(page)[1]), 0)

	recipes := regexp.MustCompile("(?s)```console\n.*?```")
	if found, headings := len(recipes.FindAllString(page, -1)), strings.Count(page, "\n## "); found != headings {
		t.Fatalf("found %d recipes under %d headings", found, headings)
	}

	current := recipes.ReplaceAllStringFunc(page, func(shown string) string {
		var session strings.Builder
		output := ""
		for line := range strings.Lines(shown) {
			if script, isCommand := strings.CutPrefix(line, "$ "); isCommand {
				output = wantExit(t, shell(t, dir, script), 0).Stdout
				session.WriteString(line + output)
			}
		}
		got := "```console\n" + session.String() + "```"
		if output == "" || (got != shown && !*update) {
			t.Errorf("the page shows\n%s\nbut the recipe gives\n%s\nIf that is right, run this test with -update.", shown, got)
		}
		return got
	})
	if *update {
		write(t, path, current)
	}
}
