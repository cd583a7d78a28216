package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
)

// PackedSuffix ends the name of a gzipped file. Whether a file is unpacked goes by its content alone.
const PackedSuffix = ".gz"

const gzipMagic = "\x1f\x8b"

// Open returns the text of a file that may be gzipped, as [NewReader] decodes it. The limit is that of [Limit], and holds for
// the unpacked size.
//
// A gzipped file is tried out first, since unpacking is far quicker than parsing. So one that is too large, cut short or damaged
// is refused here, and no part of it is used.
func Open(r io.Reader, limit int64) (io.Reader, error) {
	content := bufio.NewReader(Limit(r, limit))
	if isGzip, err := isPacked(content); !isGzip {
		return NewReader(content), err
	}

	packed, err := io.ReadAll(content)
	if err != nil {
		return nil, err
	}
	unpacked, err := Unpack(bytes.NewReader(packed))
	if err == nil {
		_, err = io.Copy(io.Discard, Limit(unpacked, limit))
	}

	switch {
	case errors.Is(err, ErrTooLarge):
		return nil, fmt.Errorf("unpacked, %w", err)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("it is a gzip file that was cut short; copy or pack it again")
	case err != nil:
		return nil, fmt.Errorf("it is a damaged gzip file (%w); copy or pack it again", err)
	}
	unpacked, err = Unpack(bytes.NewReader(packed))
	return NewReader(unpacked), err
}

// Unpack returns r's content, unpacked as it is read if it is gzipped. Unlike [Open], it bounds and decodes nothing, and gives
// what it can of a file that was cut short, before io.ErrUnexpectedEOF.
func Unpack(r io.Reader) (io.Reader, error) {
	content := bufio.NewReader(r)
	if isGzip, err := isPacked(content); !isGzip {
		return content, err
	}
	return gzip.NewReader(content)
}

func isPacked(content *bufio.Reader) (bool, error) {
	start, err := content.Peek(len(gzipMagic))
	if errors.Is(err, io.EOF) {
		return false, nil
	}
	return string(start) == gzipMagic, err
}
