// Package gitpatch writes the change to a text file as a patch for `git apply` in the working directory.
//
// Unlike a diff library, [Change.Patch] never quotes a line that the caller has marked as secret: it shortens the context
// of a hunk, or falls back to git's binary format. It does not find secrets itself, and always writes added lines. It
// cannot create, delete or rename a file.
package gitpatch

import (
	"bytes"
	"fmt"
	"unicode/utf8"
)

// Change is a file before and after an edit.
type Change struct {
	// Path is absolute, or relative to the working directory.
	Path string
	// Raw is the file as it is saved. It differs from Before if the file has a byte order mark, or is UTF-16.
	Raw []byte
	// Before and After are the file's text, in UTF-8 and without a byte order mark.
	Before, After string
	// Secret holds the numbers, from 0, of the lines of Before that the patch must not quote.
	Secret map[int]bool
}

// Patch returns the change as a unified diff, or nil if nothing has changed. It returns a binary patch if the file is
// UTF-16, or if git could not apply a unified diff that leaves out the secret lines.
func (c Change) Patch() []byte {
	if c.Before == c.After {
		return nil
	}

	byteOrderMark, endsInText := bytes.CutSuffix(c.Raw, []byte(c.Before))
	isUTF8 := endsInText && utf8.Valid(byteOrderMark)
	if !isUTF8 {
		return c.binaryPatch()
	}

	hunks, ok := unifiedHunks(string(byteOrderMark)+c.Before, string(byteOrderMark)+c.After, c.Secret)
	if !ok {
		return c.binaryPatch()
	}
	path := relativePath(c.Path)
	return fmt.Appendf(nil, "--- %s\n+++ %s\n%s", quotePath("a/"+path), quotePath("b/"+path), hunks)
}
