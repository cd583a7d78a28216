package adopt

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/driftscan/driftscan/scanner/internal/desired/helmfile"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
)

// This file writes the change to a text file as a patch for `git apply` in the working directory. It never quotes a line
// that is marked as secret: it shortens the context of a hunk, or gives no patch. It always writes added lines.

// contextLines is the most unchanged lines that a hunk quotes on each side of a change.
const contextLines = 3

// The reasons why a change has no patch. They are written to follow the file's name.
var (
	errQuotesSecret = errors.New("cannot be patched without quoting a line that may hold a secret")
	errNotUTF8      = errors.New("cannot be patched, being UTF-16")
)

// fileChange is a file, or a run of its lines, before and after an edit.
type fileChange struct {
	helmfile.Change
	// FirstLine counts the lines before the first piece.
	FirstLine int
	// Secret holds the numbers, from 0, of the file's lines that the patch must not quote.
	Secret map[int]bool
}

// Patch returns the change as a unified diff, or nil if nothing has changed. Its error is errQuotesSecret or errNotUTF8. Each piece
// is compared by itself, so an edit that has a patch keeps it whatever becomes of the other pieces.
func (c fileChange) Patch() ([]byte, error) {
	if !slices.ContainsFunc(c.Pieces, func(piece helmfile.Piece) bool { return piece.Before != piece.After }) {
		return nil, nil
	}
	raw, content := c.File.Raw, c.File.Content
	byteOrderMark := raw[:max(0, len(raw)-len(content))]
	if string(raw[len(byteOrderMark):]) != content || !utf8.Valid(byteOrderMark) {
		return nil, errNotUTF8
	}

	var lines []diff.Line
	from, to, prefix := c.FirstLine, c.FirstLine, ""
	if c.Start == 0 {
		prefix = string(byteOrderMark)
	}
	for _, piece := range c.Pieces {
		if piece == (helmfile.Piece{}) {
			continue
		}
		for _, line := range linesOfDiff(prefix+piece.Before, prefix+piece.After) {
			line.From, line.To, line.IsWithheld = from, to, line.Sign != diff.LineAdded && c.Secret[from]
			lines = append(lines, line)
			if line.Sign != diff.LineAdded {
				from++
			}
			if line.Sign != diff.LineRemoved {
				to++
			}
		}
		prefix = ""
	}
	hunks := diff.Hunks(lines, contextLines)
	if needsWithheldLine(lines) || slices.ContainsFunc(hunks, lacksAnchor) {
		return nil, errQuotesSecret
	}

	path := relativePath(c.File.Path)
	return fmt.Appendf(nil, "--- %s\n+++ %s\n%s", quotePath("a/"+path), quotePath("b/"+path), diff.FormatHunks(hunks)), nil
}

// linesOfDiff is diff.Lines, which has all lines even if none has changed.
func linesOfDiff(before, after string) []diff.Line {
	if before != after {
		return diff.Lines(before, after)
	}
	var lines []diff.Line
	for line := range strings.Lines(before) {
		lines = append(lines, diff.Line{Sign: diff.LineUnchanged, Text: line})
	}
	return lines
}

// needsWithheldLine reports whether a withheld line is removed, or directly follows a change. That line cannot be left out,
// because git applies a hunk without trailing context only at the end of the file: see match_end in
// https://github.com/git/git/blob/87bed17907b2cb9a9581a5b8b16b8da264c2a2a8/apply.c.
func needsWithheldLine(lines []diff.Line) bool {
	for i, line := range lines {
		followsChange := i > 0 && lines[i-1].Sign != diff.LineUnchanged
		if line.IsWithheld && (line.Sign == diff.LineRemoved || followsChange) {
			return true
		}
	}
	return false
}

// lacksAnchor reports whether a hunk only adds lines, with no context at all, to a file that is not empty. Git would have no
// old line to place it by.
func lacksAnchor(hunk diff.Hunk) bool {
	isOld := func(line diff.Line) bool { return line.Sign != diff.LineAdded }
	return hunk[0].From > 0 && !slices.ContainsFunc(hunk, isOld)
}
