package source

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/driftscan/driftscan/scanner/internal/kube/object"
)

var documentSeparator = []byte("---")

// documentReader reads a stream one YAML document at a time. Read returns io.EOF at each separator, until next is called.
//
// It splits as Kubernetes' YAMLReader does, but that holds a whole document in memory, and a dump is often just one:
// https://github.com/kubernetes/apimachinery/blob/v0.37.1/pkg/util/yaml/decoder.go#L404
type documentReader struct {
	ctx  context.Context
	from *bufio.Reader

	// pending is the part of a line that has been read and not yet returned.
	pending []byte
	// midLine says that the line did not fit the buffer, and so goes on after pending.
	midLine     bool
	atSeparator bool
}

// next moves on to the following document, and reports false if there is none. The current one must have been read.
func (d *documentReader) next() bool {
	hasMore := d.atSeparator
	d.atSeparator = false
	return hasMore
}

// Read reads from the current document. It fails once the context has ended.
func (d *documentReader) Read(into []byte) (int, error) {
	if err := d.ctx.Err(); err != nil {
		return 0, err
	}

	var err error
	filled := 0
	for filled < len(into) && err == nil {
		if len(d.pending) == 0 {
			err = d.readLine()
		}
		copied := copy(into[filled:], d.pending)
		d.pending = d.pending[copied:]
		filled += copied
	}
	return filled, err
}

// readLine fills pending with the next line, or with as much of it as the buffer holds. It returns io.EOF at the end of
// the document.
func (d *documentReader) readLine() error {
	if d.atSeparator {
		return io.EOF
	}

	line, err := d.from.ReadSlice('\n')
	if rest, found := bytes.CutPrefix(line, documentSeparator); found && !d.midLine {
		// Only a comment may follow a separator on its line.
		rest = bytes.TrimSpace(rest)
		if len(rest) > 0 && rest[0] != '#' {
			return object.ErrSyntax
		}
		d.atSeparator = true
		return io.EOF
	}

	d.midLine = errors.Is(err, bufio.ErrBufferFull)
	isEnd := errors.Is(err, io.EOF)
	switch {
	case isEnd && len(line) == 0:
		return err
	case err == nil, isEnd, d.midLine:
		d.pending = line
		return nil
	default:
		return fmt.Errorf("cannot be read: %w", err)
	}
}
