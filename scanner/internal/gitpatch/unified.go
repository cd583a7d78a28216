package gitpatch

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/driftscan/driftscan/scanner/internal/textdiff"
)

// contextLines is the most unchanged lines that a hunk quotes on each side of a change.
const contextLines = 3

// The signs that begin the lines of a hunk.
const (
	unchanged = ' '
	added     = '+'
	removed   = '-'
)

// line is one line of a diff.
type line struct {
	sign     byte
	text     string
	isSecret bool
	// start is the position at which the line begins.
	start position
}

// position is a place in a diff, as the number of lines of the old and of the new text that precede it.
type position struct{ before, after int }

// end returns the position that follows a line.
func (l line) end() position {
	end := l.start
	if l.sign != added {
		end.before++
	}
	if l.sign != removed {
		end.after++
	}
	return end
}

// unifiedHunks returns the hunks of the diff between two texts, with the secret lines of the old text left out of their
// context. ok is false if git would need one of those lines to apply the diff.
func unifiedHunks(before, after string, secret map[int]bool) (hunks string, ok bool) {
	lines := diffLines(before, after, secret)
	if needsSecretLine(lines) {
		return "", false
	}

	var out strings.Builder
	for _, hunk := range splitHunks(lines) {
		if lacksAnchor(hunk) {
			return "", false
		}
		writeHunk(&out, hunk)
	}
	return out.String(), true
}

// diffLines returns every line of both texts, in the order of a diff.
func diffLines(before, after string, secret map[int]bool) []line {
	// A context of this many lines takes in the whole text. The call fails only for edits that do not fit the text.
	unified, _ := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), len(before))
	signs := map[udiff.OpKind]byte{udiff.Equal: unchanged, udiff.Insert: added, udiff.Delete: removed}

	var lines []line
	var at position
	for _, hunk := range unified.Hunks {
		for _, hunkLine := range hunk.Lines {
			next := line{sign: signs[hunkLine.Kind], text: hunkLine.Content, start: at}
			next.isSecret = next.sign != added && secret[at.before]
			lines = append(lines, next)
			at = next.end()
		}
	}
	return lines
}

// needsSecretLine reports whether a secret line is removed, or directly follows a change. That line cannot be left out,
// because git applies a hunk without trailing context only at the end of the file: see match_end in
// https://github.com/git/git/blob/87bed17907b2cb9a9581a5b8b16b8da264c2a2a8/apply.c.
func needsSecretLine(lines []line) bool {
	for i, l := range lines {
		followsChange := i > 0 && lines[i-1].sign != unchanged
		if l.isSecret && (l.sign == removed || followsChange) {
			return true
		}
	}
	return false
}

// splitHunks returns the runs of lines that the patch quotes.
func splitHunks(lines []line) [][]line {
	isQuoted := quotedLines(lines)

	var hunks [][]line
	for i, l := range lines {
		if !isQuoted[i] {
			continue
		}
		if i == 0 || !isQuoted[i-1] {
			hunks = append(hunks, nil)
		}
		last := len(hunks) - 1
		hunks[last] = append(hunks[last], l)
	}
	return hunks
}

// quotedLines marks each changed line and its context. The context stops short of a secret line.
func quotedLines(lines []line) []bool {
	isQuoted := make([]bool, len(lines))
	for i, l := range lines {
		if l.sign == unchanged {
			continue
		}

		isQuoted[i] = true
		for above := i - 1; above >= max(0, i-contextLines) && !lines[above].isSecret; above-- {
			isQuoted[above] = true
		}
		for below := i + 1; below <= min(len(lines)-1, i+contextLines) && !lines[below].isSecret; below++ {
			isQuoted[below] = true
		}
	}
	return isQuoted
}

// lacksAnchor reports whether a hunk only adds lines, with no context at all, to a file that is not empty. Git would have no
// old line to place it by.
func lacksAnchor(hunk []line) bool {
	start := hunk[0].start
	end := hunk[len(hunk)-1].end()
	return end.before == start.before && start.before > 0
}

// writeHunk writes a hunk's header and lines.
func writeHunk(out *strings.Builder, hunk []line) {
	start := hunk[0].start
	end := hunk[len(hunk)-1].end()
	fmt.Fprintf(out, "@@ -%s +%s @@\n", textdiff.LineRange(start.before, end.before), textdiff.LineRange(start.after, end.after))

	for _, l := range hunk {
		out.WriteByte(l.sign)
		out.WriteString(l.text)
		if !strings.HasSuffix(l.text, "\n") {
			out.WriteString("\n\\ No newline at end of file\n")
		}
	}
}
