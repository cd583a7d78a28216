package adopt

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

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

// fileChange is a file before and after an edit.
type fileChange struct {
	// Path is absolute, or relative to the working directory.
	Path string
	// Raw is the file as it is saved. It differs from Before if the file has a byte order mark, or is UTF-16.
	Raw []byte
	// Before and After are the file's text, in UTF-8 and without a byte order mark.
	Before, After string
	// Secret holds the numbers, from 0, of the lines of Before that the patch must not quote.
	Secret map[int]bool
}

// Patch returns the change as a unified diff, or nil if nothing has changed. Its error is errQuotesSecret or errNotUTF8.
func (c fileChange) Patch() ([]byte, error) {
	if c.Before == c.After {
		return nil, nil
	}
	byteOrderMark, endsInText := bytes.CutSuffix(c.Raw, []byte(c.Before))
	if !endsInText || !utf8.Valid(byteOrderMark) {
		return nil, errNotUTF8
	}

	lines := diff.Lines(string(c.Raw), string(byteOrderMark)+c.After)
	for i, line := range lines {
		lines[i].IsWithheld = line.Sign != diff.LineAdded && c.Secret[line.From]
	}
	hunks := diff.Hunks(lines, contextLines)
	if needsWithheldLine(lines) || slices.ContainsFunc(hunks, lacksAnchor) {
		return nil, errQuotesSecret
	}

	path := relativePath(c.Path)
	return fmt.Appendf(nil, "--- %s\n+++ %s\n%s", quotePath("a/"+path), quotePath("b/"+path), diff.FormatHunks(hunks)), nil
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
