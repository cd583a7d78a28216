package shiptest

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/expect"
	"github.com/driftscan/driftscan/internal/suites/testcluster"
)

var update = flag.Bool("update", false, "write the recipes' output into docs/reference/jq.md")

// TestJQRecipes runs each command of docs/reference/jq.md, and compares its output with what the page shows.
func TestJQRecipes(t *testing.T) {
	testcluster.Program(t, "jq")
	path := inRepository(t, "docs/reference/jq.md")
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

// TestJQRecipesNameAReleaseThatDiffersFromGit runs the recipes on a report whose findings have no resource.
func TestJQRecipesNameAReleaseThatDiffersFromGit(t *testing.T) {
	testcluster.Program(t, "jq")
	dir := t.TempDir()
	page := read(t, inRepository(t, "docs/reference/jq.md"))
	must(t, os.Symlink(inRepository(t, "testdata"), filepath.Join(dir, "testdata")))
	const helmfile = `releases:
- {name: storefront, namespace: shop, chart: repo/other, values: [{image: {tag: next}, motd: "a\nb\n"}]}
- {name: absent, namespace: payments, chart: repo/absent}
`
	must(t, os.WriteFile(filepath.Join(dir, "helmfile.yaml"), []byte(helmfile), 0o600))
	scan := strings.TrimSpace(regexp.MustCompile("(?s)```sh\n(.*?)```").FindStringSubmatch(page)[1])
	wantExit(t, shell(t, dir, scan+" --desired helmfile.yaml"), 0)

	var all strings.Builder
	for line := range strings.Lines(strings.ReplaceAll(page, `.check == "rbac-widened"`, `.check == "release-missing"`)) {
		if script, isCommand := strings.CutPrefix(line, "$ "); isCommand {
			all.WriteString(wantExit(t, shell(t, dir, script), 0).Stdout)
		}
	}
	expect.Lacks(t, all.String(), "null")
	expect.Contains(t, all.String(), "demo payments/absent missing", "demo high release-missing release/absent", "demo new release-missing absent",
		`"demo","high","absent","release","installed"`)
}
