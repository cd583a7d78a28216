package saved

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/driftscan/driftscan/scanner/internal/manifest"
)

var separator = []byte("---")

// documents reads a stream one YAML document at a time: Read ends at each line of three dashes, until next is called.
// Kubernetes' own reader for that holds a whole document in memory.
type documents struct {
	ctx  context.Context
	from *bufio.Reader
	// pending is the part of a line that has not been handed out. midLine says that more of that line follows.
	pending     []byte
	midLine     bool
	atSeparator bool
}

// next moves on to the following document, and reports false if there is none.
func (d *documents) next() bool {
	more := d.atSeparator
	d.atSeparator = false
	return more
}

func (d *documents) Read(into []byte) (filled int, err error) {
	if err := d.ctx.Err(); err != nil {
		return 0, err
	}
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

// readLine fills pending with the next line, or with as much of it as the buffer holds.
func (d *documents) readLine() error {
	if d.atSeparator {
		return io.EOF
	}
	line, err := d.from.ReadSlice('\n')
	if rest, found := bytes.CutPrefix(line, separator); found && !d.midLine {
		rest = bytes.TrimSpace(rest)
		if len(rest) > 0 && rest[0] != '#' {
			return manifest.ErrSyntax
		}
		d.atSeparator = true
		return io.EOF
	}

	d.pending = line
	d.midLine = errors.Is(err, bufio.ErrBufferFull)
	switch {
	case d.midLine || (len(line) > 0 && errors.Is(err, io.EOF)):
		return nil
	case err != nil && !errors.Is(err, io.EOF):
		d.pending = nil
		return fmt.Errorf("cannot be read: %w", err)
	default:
		return err
	}
}
