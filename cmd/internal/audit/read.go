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

// maxLineBytes is enough for the event of any write: a request and its response, of 3 MiB each. A longer line holds the
// response to a list, and is skipped.
const maxLineBytes = 8 << 20

var errNoEvent = errors.New("it holds no audit event; give the API server's log in its default format, a JSON event to a line")

var gzipMagic = []byte{0x1f, 0x8b}

// reader reads audit logs, and calls onWrite for each write that took effect.
type reader struct {
	Coverage
	stdin   io.Reader
	onWrite func(*event)
	extent  extent
	// lines has a large buffer, so it is reused from file to file.
	lines *bufio.Reader
}

// readAll reads the logs at some paths, up to the first that fails.
func (r *reader) readAll(ctx context.Context, paths []string) error {
	for _, path := range paths {
		if err := r.read(ctx, path); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// read reads a file, all files under a folder, or standard input if the path is "-".
func (r *reader) read(ctx context.Context, path string) error {
	var err error
	switch {
	case path == "-":
		path = "on standard input"
		err = r.readStream(ctx, r.stdin)
	case isFolder(path):
		err = r.readFolder(ctx, path)
	default:
		err = r.readFile(ctx, path)
	}

	if err != nil {
		return fmt.Errorf("cannot read the audit log %s: %w", path, err)
	}
	return nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func isRegularFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// readFolder reads every file under a folder. A bad file is listed in Unread, so that it does not cost the whole report.
func (r *reader) readFolder(ctx context.Context, root string) error {
	// With the trailing separator, WalkDir follows a root that is a link.
	return filepath.WalkDir(root+string(filepath.Separator), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !isRegularFile(path) {
			return err
		}

		if err := r.readFile(ctx, path); err != nil {
			r.Unread = append(r.Unread, fmt.Sprintf("%s (%v)", path, err))
		}
		return ctx.Err()
	})
}

func (r *reader) readFile(ctx context.Context, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return r.readStream(ctx, file)
}

// readStream reads one log, which may be gzipped. It returns errNoEvent if the log has lines, and none is an event.
func (r *reader) readStream(ctx context.Context, from io.Reader) error {
	unpacked, err := gunzipIfPacked(from)
	if err != nil {
		return err
	}
	if r.lines == nil {
		r.lines = bufio.NewReaderSize(nil, maxLineBytes)
	}
	r.lines.Reset(textfile.NewReader(unpacked))

	defer r.extent.endFile()

	before := r.Coverage
	if err := r.readLines(ctx); err != nil {
		return err
	}
	if r.Events == before.Events && r.Damaged > before.Damaged {
		r.Coverage = before
		return errNoEvent
	}
	return nil
}

func gunzipIfPacked(from io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(from)
	if start, _ := buffered.Peek(len(gzipMagic)); bytes.Equal(start, gzipMagic) {
		return gzip.NewReader(buffered)
	}
	return buffered, nil
}

// readLines reads the current log to its end. It skips a line that is longer than maxLineBytes.
func (r *reader) readLines(ctx context.Context) error {
	inLongLine := false
	for ctx.Err() == nil {
		line, err := r.lines.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			inLongLine = true
			continue
		}
		if !inLongLine {
			r.readEvent(line)
		}
		inLongLine = false

		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, io.ErrUnexpectedEOF):
			// The file is still being compressed.
			r.Damaged++
			return nil
		case err != nil:
			return err
		}
	}
	return ctx.Err()
}

// readEvent decodes and counts one line, and passes it on if it is a write.
func (r *reader) readEvent(line []byte) {
	if len(bytes.TrimSpace(line)) == 0 {
		return
	}

	var e event
	err := json.Unmarshal(line, &e, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if err != nil || e.Stage == "" {
		r.Damaged++
		return
	}

	r.Events++
	r.extent.add(e.ReceivedAt)
	if e.isWrite() {
		r.onWrite(&e)
	}
}
