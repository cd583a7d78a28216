package audit

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/driftscan/driftscan/internal/textfile"
)

var errNoEvent = errors.New("it holds no audit event; give the API server's log as JSON, or as a webhook, EKS, AKS or GKE hands it over")

// Logs says where the audit logs are.
type Logs struct {
	// Each of Paths is a file, a folder, or - for Stdin.
	Paths []string
	Stdin io.Reader
	// Watch, which can be nil, is given each log with its name, and returns what to read in its place.
	Watch func(name string, log io.Reader) io.Reader
}

// reader reads audit logs, and calls onWrite for each write to the scanned cluster that succeeded. The event is good only
// during the call.
type reader struct {
	Logs
	Coverage
	onWrite func(*event)
	picker  picker
	extent  extent

	stream stream
	// spare holds the documents that are not in use, for their buffers.
	spare []*document
}

// readAll reads the logs, up to the first that fails.
func (r *reader) readAll(ctx context.Context) error {
	for _, path := range r.Paths {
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
		err = r.readStream(ctx, "the audit log", r.Stdin)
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
	return r.readStream(ctx, path, file)
}

// readStream reads one log, which may be gzipped. It returns errNoEvent if the log has lines, and none can be read.
func (r *reader) readStream(ctx context.Context, name string, from io.Reader) error {
	if r.Watch != nil {
		from = r.Watch(name, from)
	}
	unpacked, err := textfile.Unpack(from)
	if err != nil {
		return err
	}
	if r.stream.from == nil {
		r.stream = stream{from: bufio.NewReaderSize(nil, pieceBytes), decoder: new(jsontext.Decoder)}
	}
	r.stream = stream{ctx: ctx, from: r.stream.from, decoder: r.stream.decoder}
	r.stream.from.Reset(textfile.NewReader(unpacked))
	defer r.extent.endFile()

	before := r.Coverage
	r.readDocuments()
	switch err := r.stream.err; {
	case errors.Is(err, io.ErrUnexpectedEOF):
		r.Damaged++ // the file is still being compressed
	case !errors.Is(err, io.EOF):
		return err
	}

	if r.Events == before.Events && r.recognised == before.recognised && r.Damaged > before.Damaged {
		r.Coverage = before
		return errNoEvent
	}
	return nil
}

// readDocuments reads the current log to its end.
func (r *reader) readDocuments() {
	for {
		found, skipped := r.stream.next()
		r.Damaged += skipped
		if !found {
			return
		}
		if r.readDocument(&document{}) == nil {
			r.stream.finish()
		} else {
			r.stream.abandon()
		}
	}
}

var (
	// errNoJSON ends the reading of a document that is damaged, once it has been counted.
	errNoJSON = errors.New("it is no JSON")
	// errNoBatch is for a field that only has the name of a batch.
	errNoBatch = errors.New("it is no array")
)

// readDocument decodes and counts the stream's next value, which stands in the outer document. If it returns nil, it has read
// all of the value, whatever that held.
func (r *reader) readDocument(outer *document) error {
	d := r.newDocument(outer)
	defer func() { r.spare = append(r.spare, d) }()

	decoder := r.stream.decoder
	depth := decoder.StackDepth()
	var into any = d
	if decoder.PeekKind() == '"' {
		into = &d.Message
	}
	err := json.UnmarshalDecode(decoder, into)
	if errors.Is(err, errNoJSON) {
		return errNoJSON
	}

	found := d.unwrap()
	if err != nil {
		found = unreadable
	}
	r.take(d, found)

	// A value of the wrong type spoils only its own document.
	if _, isWrongType := errors.AsType[*json.SemanticError](err); isWrongType {
		for err = nil; err == nil && decoder.StackDepth() > depth; {
			_, err = decoder.ReadToken()
		}
	}
	// Any other string than an event is a key, in what is left of an indented document.
	if isKey := depth == 0 && into != d && d.Stage == ""; err != nil || isKey {
		return errNoJSON
	}
	return nil
}

// newDocument returns an empty document that stands in another.
func (r *reader) newDocument(outer *document) *document {
	if len(r.spare) == 0 {
		r.spare = append(r.spare, &document{})
	}
	d := r.spare[len(r.spare)-1]
	r.spare = r.spare[:len(r.spare)-1]

	list := batch{reader: r, in: d}
	*d = document{
		event:     event{RequestObject: d.RequestObject[:0], ResponseObject: d.ResponseObject[:0]},
		eksRecord: eksRecord{LogGroup: outer.LogGroup, LogStream: outer.LogStream},
		Items:     list, Events: list, LogEvents: list, Records: list, Entries: list,
	}
	return d
}

// take counts a document, and passes its event on if that is a write.
func (r *reader) take(d *document, found verdict) {
	switch found {
	case somethingElse:
		r.recognised++
		return
	case anEvent:
		r.Events++
	case unreadable:
		r.Damaged++
		exportedAt, _ := time.Parse(time.RFC3339, string(r.stream.prefix)) // most prefixes are no time
		d.salvage(cmp.Or(time.Time(d.Timestamp), exportedAt))
		if d.Stage != "" {
			r.recognised++
		}
		if d.Stage != "" && d.Verb != "" && d.ObjectRef.Resource != "" {
			r.salvaged++
		}
	}

	if !r.picker.takes(d.cluster) {
		return
	}
	if d.Stage != "" {
		r.extent.add(d.ReceivedAt)
	}
	if d.isWrite() {
		r.onWrite(&d.event)
	}
}

// batch is a list of documents. Decoding it reads them one by one, and keeps none.
type batch struct {
	reader *reader
	in     *document
	isRead bool
}

func (b *batch) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	opening, err := decoder.ReadToken()
	b.isRead = opening.Kind() == '[' || opening.Kind() == 'n'
	switch {
	case err != nil || opening.Kind() == 'n':
		return err
	case !b.isRead:
		return errNoBatch
	}

	for b.reader.stream.hasItem() {
		if err := b.reader.readDocument(b.in); err != nil {
			return err
		}
	}
	_, err = decoder.ReadToken()
	return err
}
