package shiptest

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/driftscan/driftscan/internal/suites/testcluster"
)

// codeBlock is a fenced block of Markdown.
type codeBlock struct{ language, text string }

// blocksOf returns the blocks of a page of the guide, or with "PAGE#Heading" of one section. Diagrams are left out.
func blocksOf(t *testing.T, chapter string) []codeBlock {
	page, heading, isSection := strings.Cut(chapter, "#")
	text := read(t, inRepository(t, "docs/guide/"+page))
	if isSection {
		_, text, _ = strings.Cut(text, "\n## "+heading+"\n")
		text, _, _ = strings.Cut(text, "\n## ")
	}

	var blocks []codeBlock
	for _, match := range regexp.MustCompile("(?s)```(\\w*)\n(.*?)```").FindAllStringSubmatch(text, -1) {
		if !strings.Contains(match[2], "──▶") {
			blocks = append(blocks, codeBlock{language: match[1], text: match[2]})
		}
	}
	return blocks
}

// reader is someone who follows a chapter of the guide, in a repository of their own.
type reader struct {
	t       *testing.T
	cluster *testcluster.Cluster
	// dir is the repository, and bin holds the programs under the names that the guide uses.
	dir, bin string
	env      []string
	// blocks is what is left of the chapter.
	blocks []codeBlock
}

// install puts a program on the reader's PATH, under a name.
func (r *reader) install(name, program string) {
	must(r.t, os.Symlink(testcluster.Program(r.t, program), filepath.Join(r.bin, name)))
}

// set gives the reader's shell variables until the chapter ends. Each is NAME=VALUE.
func (r *reader) set(variables ...string) {
	r.env = append(r.env, variables...)
}

// nextBlock takes the chapter's next block, which must be in the given language.
func (r *reader) nextBlock(language string) string {
	r.t.Helper()
	if len(r.blocks) == 0 || r.blocks[0].language != language {
		r.t.Fatalf("want a block of %s next, but the rest of the chapter has %q", language, r.blocks)
	}

	block := r.blocks[0]
	r.blocks = r.blocks[1:]
	return block.text
}

// runBlock runs the next block, which must end with the given exit code, and returns its output.
func (r *reader) runBlock(exitCode int) string {
	r.t.Helper()
	return r.run(r.nextBlock("sh"), exitCode)
}

// writeBlock saves the next block as the file that its first line names in a comment.
func (r *reader) writeBlock() {
	r.t.Helper()
	content := r.nextBlock("yaml")
	firstLine, _, _ := strings.Cut(content, "\n")
	write(r.t, filepath.Join(r.dir, strings.TrimPrefix(firstLine, "# ")), content)
}

// varying matches what differs from run to run: a finding's id, a time, and how much the controllers have done so far.
var varying = regexp.MustCompile(`\b[0-9a-f]{7}\b|\d{4}-\d\d-\d\d \d\d:\d\d|; \d+ routine changes?`)

// wantOutputBlock checks that the next block has whole lines of the output, in order. A line "…" stands for lines left out.
func (r *reader) wantOutputBlock(output string) {
	r.t.Helper()
	rest := "\n" + varying.ReplaceAllString(output, "")
	for _, excerpt := range regexp.MustCompile(`(?m)^…\n`).Split(r.nextBlock("text"), -1) {
		_, after, found := strings.Cut(rest, "\n"+varying.ReplaceAllString(excerpt, ""))
		if !found {
			r.t.Errorf("the page shows\n%s\nbut the output is\n%s", excerpt, output)
			return
		}
		rest = "\n" + after
	}
}

// run runs a script in the repository. It must end with the given exit code. The result is what a terminal would show.
func (r *reader) run(script string, exitCode int) string {
	r.t.Helper()
	path := strings.Replace(pathWithDriftscan(r.t), "=", "="+r.bin+string(os.PathListSeparator), 1)
	result := shell(r.t, r.dir, "exec 2>&1\n"+script, append([]string{path}, r.env...)...)
	r.t.Logf("$ %s\n%s", script, result.Stdout)
	if result.Code != exitCode {
		r.t.Fatalf("want exit %d, got %d", exitCode, result.Code)
	}
	return result.Stdout
}

// runPrintedPatch runs the first kubectl patch that a report shows.
func (r *reader) runPrintedPatch(output string) {
	r.t.Helper()
	patch := regexp.MustCompile(`(?m)^ +kubectl .*\bpatch .*`).FindString(output)
	if patch == "" {
		r.t.Fatalf("no patch in\n%s", output)
	}
	r.run(patch, 0)
}

// file returns the content of a file in the repository.
func (r *reader) file(name string) string {
	r.t.Helper()
	return read(r.t, filepath.Join(r.dir, name))
}

// wantDrift checks that a plain scan from the repository has just these findings.
func (r *reader) wantDrift(want ...string) {
	r.t.Helper()
	wantDrift(r.t, shell(r.t, r.dir, "driftscan scan -o json", r.env...).Report(r.t), want...)
}

// wantSaved checks that a report in the repository has just these findings.
func (r *reader) wantSaved(name string, want ...string) {
	r.t.Helper()
	wantDrift(r.t, testcluster.Result{Stdout: r.file(name)}.Report(r.t), want...)
}
