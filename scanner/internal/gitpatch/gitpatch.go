// Package gitpatch writes the change to a text file as a patch for `git apply` in the working directory. It differs from
// any library's diff in one way: it quotes no line that holds a secret.
package gitpatch

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
)

const contextLines = 3

// Change is a file before and after an edit.
type Change struct {
	Path string
	// Raw is the file as it is saved, and Before its text. They differ by a byte order mark, or by UTF-16.
	Raw           []byte
	Before, After string
	// Secret holds the numbers, from 0, of the lines of Before that the patch must not quote.
	Secret map[int]bool
}

// CanReach reports whether a patch in the working directory can change a file.
func CanReach(path string) bool { return filepath.IsLocal(target(path)) }

// target returns a file's path from the working directory, with links followed: git patches a link itself.
func target(path string) string {
	relative, err := filepath.Rel(resolve("."), resolve(path))
	if err != nil {
		return path
	}
	return filepath.ToSlash(relative)
}

func resolve(path string) string {
	here, _ := os.Getwd() // without one, no file has been read
	here, _ = filepath.EvalSymlinks(here)
	if !filepath.IsAbs(path) {
		path = filepath.Join(here, path)
	}
	resolved, _ := filepath.EvalSymlinks(path)
	return resolved
}

// Patch returns a unified diff, or a binary one where no other could do without a secret line or the file is UTF-16.
func (c Change) Patch() []byte {
	if c.Before == c.After {
		return nil
	}
	if mark, isSame := bytes.CutSuffix(c.Raw, []byte(c.Before)); isSame && utf8.Valid(mark) {
		if hunks, isClean := c.hunks(string(mark)); isClean {
			path := target(c.Path)
			return fmt.Appendf(nil, "--- %s\n+++ %s\n%s", quote("a/"+path), quote("b/"+path), hunks)
		}
	}
	return c.binary()
}

// quote spells a path as git reads it.
func quote(path string) string {
	if quoted := strconv.Quote(path); quoted != `"`+path+`"` || strings.Contains(path, " ") {
		return quoted
	}
	return path
}

// line is one line of a hunk.
type line struct {
	// sign is a space, a plus or a minus.
	sign byte
	text string
	// before and after count the lines of each side that precede it.
	before, after int
}

// hunks returns the diff's hunks, and whether they could be written without a secret. mark begins the file.
func (c Change) hunks(mark string) (_ string, isClean bool) {
	lines := align(mark+c.Before, mark+c.After)
	isSecret := func(i int) bool { return lines[i].sign != '+' && c.Secret[lines[i].before] }

	isShown := make([]bool, len(lines))
	for i, l := range lines {
		if l.sign == ' ' {
			continue
		}
		// git takes a hunk that ends in a change for one at the end of the file.
		if isSecret(i) || (i+1 < len(lines) && isSecret(i+1)) {
			return "", false
		}
		isShown[i] = true
		for _, step := range []int{-1, 1} {
			for n, j := 0, i+step; n < contextLines && j >= 0 && j < len(lines) && !isSecret(j); n, j = n+1, j+step {
				isShown[j] = true
			}
		}
	}

	var out strings.Builder
	for start := 0; start < len(lines); start++ {
		end := start
		for end < len(lines) && isShown[end] {
			end++
		}
		if end > start && !writeHunk(&out, lines[start:end]) {
			return "", false
		}
		start = end
	}
	return out.String(), true
}

// align returns every line of both texts, in the order of a diff.
func align(before, after string) (lines []line) {
	unified, _ := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), len(before)) // the edits are its own
	signs := map[udiff.OpKind]byte{udiff.Equal: ' ', udiff.Insert: '+', udiff.Delete: '-'}

	var next line
	for _, hunk := range unified.Hunks {
		for _, l := range hunk.Lines {
			next.sign = signs[l.Kind]
			next.text = l.Content
			lines = append(lines, next)
			next.pass()
		}
	}
	return lines
}

// pass counts a line among those that precede the next.
func (l *line) pass() {
	if l.sign != '+' {
		l.before++
	}
	if l.sign != '-' {
		l.after++
	}
}

// writeHunk writes some lines with their header, and reports whether git can place them.
func writeHunk(out *strings.Builder, lines []line) bool {
	first := lines[0]
	last := lines[len(lines)-1]
	last.pass()
	// Lines that are added with no context at all could only go into an empty file.
	if last.before == first.before && first.before > 0 {
		return false
	}

	fmt.Fprintf(out, "@@ -%s +%s @@\n", span(first.before, last.before), span(first.after, last.after))
	for _, l := range lines {
		out.WriteByte(l.sign)
		out.WriteString(l.text)
		if !strings.HasSuffix(l.text, "\n") {
			out.WriteString("\n\\ No newline at end of file\n")
		}
	}
	return true
}

func span(start, end int) string {
	if start == end {
		return fmt.Sprintf("%d,0", start)
	}
	return fmt.Sprintf("%d,%d", start+1, end-start)
}
