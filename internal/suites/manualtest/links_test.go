package manualtest

import (
	"cmp"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

var repository = os.DirFS(root)

func read(t *testing.T, name string) string {
	t.Helper()
	content, err := fs.ReadFile(repository, name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// files returns the files in a folder that have one of the extensions, outside testdata and what builds leave.
func files(t *testing.T, folder string, extensions ...string) (names []string) {
	t.Helper()
	err := fs.WalkDir(repository, folder, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains([]string{"testdata", ".git", "dist"}, entry.Name()) {
			return fs.SkipDir
		}
		if slices.Contains(extensions, path.Ext(name)) {
			names = append(names, name)
		}
		return err
	})
	if err != nil || len(names) == 0 {
		t.Fatalf("found no files in %s: %v", folder, err)
	}
	return names
}

// outline is what the tests need of a Markdown file.
type outline struct {
	anchors, links, codeBlocks []string
}

func outlineOf(t *testing.T, name string) (o outline) {
	source := []byte(read(t, name))
	document := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader(source))

	_ = ast.Walk(document, func(node ast.Node, isEntering bool) (ast.WalkStatus, error) {
		if !isEntering {
			return ast.WalkContinue, nil
		}
		switch n := node.(type) {
		case *ast.Heading:
			first := slug(string(n.Lines().Value(source)))
			anchor := first
			for i := 1; slices.Contains(o.anchors, anchor); i++ {
				anchor = fmt.Sprintf("%s-%d", first, i)
			}
			o.anchors = append(o.anchors, anchor)
		case *ast.Link:
			o.links = append(o.links, string(n.Destination))
		case *ast.Image:
			o.links = append(o.links, string(n.Destination))
		case *ast.FencedCodeBlock:
			o.codeBlocks = append(o.codeBlocks, string(n.Lines().Value(source)))
		}
		return ast.WalkContinue, nil
	})
	return o
}

var notInSlug = regexp.MustCompile(`\]\([^)]*\)|[^\pL\pN _-]`)

// slug returns the anchor that GitHub gives a heading.
func slug(heading string) string {
	return strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
}

func TestEveryLinkResolves(t *testing.T) {
	for _, name := range append(files(t, "docs", ".md"), "README.md", "CHANGELOG.md") {
		for _, link := range outlineOf(t, name).links {
			address, err := url.Parse(link)
			if err != nil {
				t.Errorf("%s: %v", name, err)
				continue
			}
			if address.IsAbs() {
				continue
			}

			target := path.Join(path.Dir(name), cmp.Or(address.Path, path.Base(name)))
			if _, err := fs.Stat(repository, target); err != nil {
				t.Errorf("%s links to %s, which does not exist", name, link)
			} else if address.Fragment != "" && path.Ext(target) == ".md" && !slices.Contains(outlineOf(t, target).anchors, address.Fragment) {
				t.Errorf("%s links to %s, which is no heading", name, link)
			}
		}
	}
}

func TestTheReadmeLinksToEveryPage(t *testing.T) {
	links := outlineOf(t, "README.md").links
	for _, name := range files(t, "docs", ".md") {
		if !slices.ContainsFunc(links, func(link string) bool { return strings.HasPrefix(link, name) }) {
			t.Errorf("README.md does not link to %s", name)
		}
	}
}

func TestEveryPageThatTheCodeNamesExists(t *testing.T) {
	// Other projects' pages are named by their URLs.
	webAddress := regexp.MustCompile(`https?://\S+`)
	pagePath := regexp.MustCompile(`\bdocs/[\w/-]+\.md`)
	for _, name := range files(t, ".", ".go", ".yaml", ".yml", ".json") {
		for _, page := range pagePath.FindAllString(webAddress.ReplaceAllString(read(t, name), ""), -1) {
			if _, err := fs.Stat(repository, page); err != nil {
				t.Errorf("%s names %s, which does not exist", name, page)
			}
		}
	}
}

func TestEveryFlagInAnExampleExists(t *testing.T) {
	// What commands.md says of each command, by its name.
	sections := map[string]string{}
	var commands []string
	for _, section := range strings.Split(read(t, "docs/reference/commands.md"), "\n## driftscan ")[1:] {
		command, rest, _ := strings.Cut(section, "\n")
		sections[command] = rest
		commands = append(commands, command)
	}

	// A call ends with its line, or where a comment or another command begins.
	call := regexp.MustCompile(`\bdriftscan (` + strings.Join(commands, "|") + `)\b([^\n|;&#]*)`)
	quoted := regexp.MustCompile(`"[^"]*"|'[^']*'|\$?\([^)]*\)`)
	flag := regexp.MustCompile(`\s(--[\w-]+)`)

	checked := 0
	for _, name := range append(files(t, "docs", ".md"), "README.md") {
		code := strings.ReplaceAll(strings.Join(outlineOf(t, name).codeBlocks, "\n"), "\\\n", " ")
		for _, c := range call.FindAllStringSubmatch(code, -1) {
			for _, f := range flag.FindAllStringSubmatch(quoted.ReplaceAllString(c[2], ""), -1) {
				checked++
				row := regexp.MustCompile("(?m)^\\| `(-\\w, )?" + f[1] + "[ `=\\[]")
				if f[1] != "--help" && !row.MatchString(sections[c[1]]) {
					t.Errorf("%s uses %s, which driftscan %s does not have", name, f[1], c[1])
				}
			}
		}
	}
	if checked == 0 {
		t.Error("found no flag in any example")
	}
}
