package audit

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/gzip"

	"github.com/driftscan/driftscan/internal/textfile"
)

// maxLineBytes holds any write: a request and its response, of 3 MiB each. A longer line is the response to a list.
const maxLineBytes = 8 << 20

var errNoEvent = errors.New("it holds no audit event; give the API server's log in its default format, a JSON event to a line")

// reader hands on the writes of some logs.
type reader struct {
	Coverage
	stdin  io.Reader
	handle func(*event)
	// lines is reused from file to file.
	lines *bufio.Reader
}

// read reads a file, all files under a folder, or for - standard input.
func (r *reader) read(ctx context.Context, path string) error {
	var err error
	switch info, statErr := os.Stat(path); {
	case path == "-":
		path = "on standard input"
		err = r.stream(ctx, r.stdin)
	case statErr != nil || !info.IsDir():
		err = r.file(ctx, path)
	default:
		err = r.folder(ctx, path)
	}
	if err != nil {
		return fmt.Errorf("cannot read the audit log %s: %w", path, err)
	}
	return nil
}

func (r *reader) folder(ctx context.Context, root string) error {
	// With the separator, a link to a folder is followed.
	return filepath.WalkDir(root+string(filepath.Separator), func(path string, _ fs.DirEntry, err error) error {
		if info, statErr := os.Stat(path); err != nil || statErr != nil || !info.Mode().IsRegular() {
			return err
		}
		// One bad file must not cost a night's report.
		if err := r.file(ctx, path); err != nil {
			r.Unread = append(r.Unread, fmt.Sprintf("%s (%v)", path, err))
		}
		return ctx.Err()
	})
}

func (r *reader) file(ctx context.Context, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return r.stream(ctx, file)
}

// stream reads one log, which may be gzipped.
func (r *reader) stream(ctx context.Context, from io.Reader) error {
	buffered := bufio.NewReader(from)
	from = buffered
	if magic, _ := buffered.Peek(2); bytes.Equal(magic, []byte{0x1f, 0x8b}) {
		unpacked, err := gzip.NewReader(buffered)
		if err != nil {
			return err
		}
		from = unpacked
	}
	if r.lines == nil {
		r.lines = bufio.NewReaderSize(nil, maxLineBytes)
	}
	r.lines.Reset(textfile.NewReader(from))

	before := r.Coverage
	err := r.eachLine(ctx)
	if err == nil && r.Events == before.Events && r.Damaged > before.Damaged {
		r.Coverage = before
		return errNoEvent
	}
	return err
}

func (r *reader) eachLine(ctx context.Context) error {
	for isRest := false; ctx.Err() == nil; {
		line, err := r.lines.ReadSlice('\n')
		isTooLong := errors.Is(err, bufio.ErrBufferFull)
		if !isRest && !isTooLong {
			r.line(line)
		}
		isRest = isTooLong

		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, io.ErrUnexpectedEOF):
			// The file is still being compressed.
			r.Damaged++
			return nil
		case err != nil && !isTooLong:
			return err
		}
	}
	return ctx.Err()
}

func (r *reader) line(line []byte) {
	if len(bytes.TrimSpace(line)) == 0 {
		return
	}
	var e event
	if json.Unmarshal(line, &e, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) != nil || e.Stage == "" {
		r.Damaged++
		return
	}

	r.Events++
	if e.isWrite() {
		r.handle(&e)
	}
}
