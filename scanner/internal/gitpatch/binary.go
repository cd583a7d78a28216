package gitpatch

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// binaryPatch returns the change as a binary patch in git's delta form. A delta names the old bytes that it keeps by their
// position, and holds only the new ones, so it quotes no secret.
func (c Change) binaryPatch() []byte {
	edited, delta := c.delta()

	// After "diff --git", unlike in a plain diff, git takes paths to be from the top of the repository.
	path := filepath.ToSlash(filepath.Join(workDirInRepository(), relativePath(c.Path)))
	patch := fmt.Appendf(nil, "diff --git %s %s\n", quotePath("a/"+path), quotePath("b/"+path))

	// Git checks the file against the full ids, before and after: see apply_binary in
	// https://github.com/git/git/blob/87bed17907b2cb9a9581a5b8b16b8da264c2a2a8/apply.c.
	patch = fmt.Appendf(patch, "index %x..%x\n", blobID(c.Raw), blobID(edited))

	patch = fmt.Appendf(patch, "GIT binary patch\ndelta %d\n", len(delta))
	for chunk := range slices.Chunk(deflate(delta), len(lengthLetters)) {
		patch = appendBase85Line(patch, chunk)
	}
	return append(patch, '\n')
}

// delta returns the edited file as it will be saved, and the delta that makes it from the old one. A delta is the sizes of
// both files, followed by instructions to copy and to insert: see
// https://github.com/git/git/blob/03aa8ff3be3b35522b2e378651e65e0e86778018/patch-delta.c.
func (c Change) delta() (edited, delta []byte) {
	encode := encoderFor(c.Raw)
	byteOrderMark := c.Raw[:max(0, len(c.Raw)-len(encode(c.Before)))]
	rawOffset := func(textOffset int) int { return len(byteOrderMark) + len(encode(c.Before[:textOffset])) }
	edited = slices.Concat(byteOrderMark, encode(c.After))

	delta = binary.AppendUvarint(nil, uint64(len(c.Raw)))
	delta = binary.AppendUvarint(delta, uint64(len(edited)))

	copyFrom := 0
	for _, edit := range udiff.Strings(c.Before, c.After) {
		delta = appendCopy(delta, copyFrom, rawOffset(edit.Start))
		delta = appendInsert(delta, encode(edit.New))
		copyFrom = rawOffset(edit.End)
	}
	return edited, appendCopy(delta, copyFrom, len(c.Raw))
}

// appendCopy appends the instructions to keep a range of the old file.
func appendCopy(delta []byte, start, end int) []byte {
	const (
		// opcode says "copy", and that four bytes of offset and two of size follow. Four are enough, since no file of more
		// than 16 MiB is read.
		opcode  = 0b1011_1111
		maxSize = 0xffff
	)
	for ; start < end; start += maxSize {
		delta = append(delta, opcode)
		delta = binary.LittleEndian.AppendUint32(delta, uint32(start))
		delta = binary.LittleEndian.AppendUint16(delta, uint16(min(end-start, maxSize)))
	}
	return delta
}

// appendInsert appends the instructions to add new bytes. Each is one byte of size, followed by that many bytes.
func appendInsert(delta, inserted []byte) []byte {
	const maxSize = 0x7f
	for chunk := range slices.Chunk(inserted, maxSize) {
		delta = append(delta, byte(len(chunk)))
		delta = append(delta, chunk...)
	}
	return delta
}

// encoderFor returns a function that encodes a text as the given file is encoded, and adds no byte order mark.
func encoderFor(raw []byte) func(string) []byte {
	fileEncoding := encoding.Nop
	switch {
	case bytes.HasPrefix(raw, []byte{0xff, 0xfe}):
		fileEncoding = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(raw, []byte{0xfe, 0xff}):
		fileEncoding = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}

	return func(text string) []byte {
		encoded, _ := fileEncoding.NewEncoder().Bytes([]byte(text)) // it replaces what it cannot encode
		return encoded
	}
}

// blobID returns the id that git gives a file's content.
func blobID(content []byte) [sha1.Size]byte {
	return sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(content), content))
}

func deflate(data []byte) []byte {
	var deflated bytes.Buffer
	writer := zlib.NewWriter(&deflated)
	_, _ = writer.Write(data) // it writes to memory
	_ = writer.Close()
	return deflated.Bytes()
}

const (
	// lengthLetters holds the letters that begin a line of 1 to 52 bytes.
	lengthLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	// base85Digits is git's alphabet, which is not that of encoding/ascii85.
	base85Digits = "0123456789" + lengthLetters + "!#$%&()*+-;<=>?@^_`{|}~"
)

// appendBase85Line appends one line of a binary patch: a letter for the length of the data, and then five digits for every
// four bytes of it.
func appendBase85Line(patch, data []byte) []byte {
	patch = append(patch, lengthLetters[len(data)-1])
	for chunk := range slices.Chunk(data, 4) {
		var padded [4]byte
		copy(padded[:], chunk)
		number := binary.BigEndian.Uint32(padded[:])

		var digits [5]byte
		for i := range slices.Backward(digits[:]) {
			digits[i] = base85Digits[number%85]
			number /= 85
		}
		patch = append(patch, digits[:]...)
	}
	return append(patch, '\n')
}
