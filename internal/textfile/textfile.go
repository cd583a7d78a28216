// Package textfile unpacks, bounds and decodes the files that users hand over, however an editor or a shell saved them. It
// goes by their first bytes alone: it guesses no encoding, validates no text, and leaves line endings as they are.
package textfile

import (
	"bytes"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader returns r's content as UTF-8 without a byte-order mark. It converts UTF-16, which PowerShell's `>` writes.
// Content without a mark passes unchanged.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Decode is [NewReader] for content that is in memory.
func Decode(raw []byte) []byte {
	text, _ := io.ReadAll(NewReader(bytes.NewReader(raw))) // memory can always be read
	return text
}
