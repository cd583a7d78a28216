package gitpatch

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1" //nolint:gosec // git names a file's content by it
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// This file writes git's binary patch in its delta form, which says which bytes to keep and holds only the new ones.
// The form is that of git's diff.c (emit_binary_diff_body) and patch-delta.c.

// binary returns the change as a delta.
func (c Change) binary() []byte {
	encode := encoderFor(c.Raw)
	mark := c.Raw[:max(0, len(c.Raw)-len(encode(c.Before)))]
	edited := slices.Concat(mark, encode(c.After))

	delta := binary.AppendUvarint(nil, uint64(len(c.Raw)))
	delta = binary.AppendUvarint(delta, uint64(len(edited)))
	kept := 0
	for _, edit := range udiff.Strings(c.Before, c.After) {
		start := len(mark) + len(encode(c.Before[:edit.Start]))
		delta = appendCopy(delta, kept, start)
		delta = appendInsert(delta, encode(edit.New))
		kept = len(mark) + len(encode(c.Before[:edit.End]))
	}
	delta = appendCopy(delta, kept, len(c.Raw))

	var deflated bytes.Buffer
	writer := zlib.NewWriter(&deflated)
	_, _ = writer.Write(delta) // it writes to memory
	_ = writer.Close()

	// Unlike those of a plain diff, these paths are from the top of the repository.
	path := filepath.ToSlash(filepath.Join(prefix(), target(c.Path)))
	patch := fmt.Appendf(nil, "diff --git %s %s\nindex %x..%x\nGIT binary patch\ndelta %d\n",
		quote("a/"+path), quote("b/"+path), blobID(c.Raw), blobID(edited), len(delta))
	for chunk := range slices.Chunk(deflated.Bytes(), len(lengthLetters)) {
		patch = appendLine(patch, chunk)
	}
	return append(patch, '\n')
}

// encoderFor returns the means to spell a text as a file has it, without the byte order mark.
func encoderFor(raw []byte) func(string) []byte {
	saved := encoding.Nop
	switch {
	case bytes.HasPrefix(raw, []byte{0xff, 0xfe}):
		saved = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(raw, []byte{0xfe, 0xff}):
		saved = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return func(text string) []byte {
		encoded, _ := saved.NewEncoder().Bytes([]byte(text)) // it replaces what it cannot spell
		return encoded
	}
}

// prefix returns the working directory as seen from the top of its repository, or "" outside one.
func prefix() string {
	here := resolve(".")
	for top := here; top != filepath.Dir(top); top = filepath.Dir(top) {
		if _, err := os.Stat(filepath.Join(top, ".git")); err == nil {
			inside, _ := filepath.Rel(top, here) // both are absolute
			return inside
		}
	}
	return ""
}

func blobID(content []byte) [sha1.Size]byte {
	return sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(content), content)) //nolint:gosec // as above
}

// appendCopy adds the instructions to keep a range of the old file. Each has four bytes of offset and two of size.
func appendCopy(delta []byte, start, end int) []byte {
	const copyWithOffsetAndSize, maxSize = 0b1011_1111, 0xffff
	for ; start < end; start += maxSize {
		delta = append(delta, copyWithOffsetAndSize)
		delta = binary.LittleEndian.AppendUint32(delta, uint32(start))                   //nolint:gosec // a file has at most 16 MiB
		delta = binary.LittleEndian.AppendUint16(delta, uint16(min(end-start, maxSize))) //nolint:gosec // it is bounded
	}
	return delta
}

func appendInsert(delta, added []byte) []byte {
	const maxSize = 0x7f
	for chunk := range slices.Chunk(added, maxSize) {
		delta = append(delta, byte(len(chunk))) //nolint:gosec // it is bounded
		delta = append(delta, chunk...)
	}
	return delta
}

// A line begins with a letter for its length. Git's base 85 has another alphabet than Go's encoding/ascii85.
const (
	lengthLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	base85Digits  = "0123456789" + lengthLetters + "!#$%&()*+-;<=>?@^_`{|}~"
)

func appendLine(patch, data []byte) []byte {
	patch = append(patch, lengthLetters[len(data)-1])
	for chunk := range slices.Chunk(data, 4) {
		var group [4]byte
		copy(group[:], chunk)
		number := binary.BigEndian.Uint32(group[:])

		var digits [5]byte
		for i := range slices.Backward(digits[:]) {
			digits[i] = base85Digits[number%85]
			number /= 85
		}
		patch = append(patch, digits[:]...)
	}
	return append(patch, '\n')
}
