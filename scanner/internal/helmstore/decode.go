package helmstore

import (
	"bytes"
	"encoding/base64"
	"errors"
	"io"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/klauspost/compress/gzip"

	"github.com/driftscan/driftscan/scanner/internal/object"
)

// MaxUnpackedBytes bounds a record's JSON. The largest seen among public charts has 5 MB.
const MaxUnpackedBytes = 64 << 20

// scratch holds the buffers of one decoding, which the next one reuses.
type scratch struct {
	packed   []byte
	unpacked bytes.Buffer
	gzip     gzip.Reader
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// decode reads a record's content: base64 of JSON that is usually gzipped. Its errors quote none of it.
func decode(content []byte, keepsFiles bool) (*Revision, error) {
	if len(content) == 0 {
		return nil, errors.New("its release key is empty or absent")
	}
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)

	data, err := s.unpack(content)
	if err != nil {
		return nil, err
	}

	var revision Revision
	if json.Unmarshal(withoutFiles(data, keepsFiles), &revision, object.Lenient...) != nil {
		return nil, errors.New("it is not the JSON of a release")
	}
	if revision.Name == "" || revision.Info.Status == "" {
		return nil, errors.New("it names no release, or no status")
	}
	return &revision, nil
}

// The parts of a chart that driftscan tells apart by their names.
const (
	TemplatesFolder = "templates/"
	crdsFolder      = "crds/"
	manualSuffix    = ".md"
)

var (
	fileData   = []byte(`"data":`)
	fileName   = []byte(`"name":`)
	definition = []byte(`"` + crdsFolder)
	markdown   = []byte(manualSuffix + `"`)
	template   = []byte(`"` + TemplatesFolder)
)

// withoutFiles blanks the chart's files in place, but for its crds folder. They are nine tenths of a record, and looking
// for the end of their base64 is many times faster than having the decoder skip it. With keepsFiles it blanks only the
// chart's manuals.
//
// Only a file has the key data after the key name: in values, keys are sorted, and inside a JSON string, such as the
// manifest, the quotes would be escaped.
func withoutFiles(data []byte, keepsFiles bool) []byte {
	kept := data[:0]
	for {
		start := bytes.Index(data, fileData)
		if start < 0 {
			return append(kept, data...)
		}
		object := data[bytes.LastIndexByte(data[:start], '{')+1 : start]
		isBlanked := bytes.HasPrefix(object, fileName) && !bytes.Contains(object, definition)
		if keepsFiles {
			isBlanked = isBlanked && bytes.Contains(object, markdown) && !bytes.Contains(object, template)
		}

		start += len(fileData)
		value, isText := bytes.CutPrefix(bytes.TrimLeft(data[start:], " "), []byte(`"`))
		start = len(data) - len(value)
		kept = append(kept, data[:start]...)
		data = data[start:]
		if end := bytes.IndexByte(data, '"'); isText && isBlanked && end > 0 && data[end-1] != '\\' {
			data = data[end:]
		}
	}
}

// unpack returns a record's JSON, which is valid until the scratch is used again.
func (s *scratch) unpack(content []byte) ([]byte, error) {
	var err error
	s.packed, err = base64.StdEncoding.AppendDecode(s.packed[:0], content)
	if err != nil {
		return nil, errors.New("it is not valid base64")
	}
	// Helm reads records that are not compressed too.
	if !bytes.HasPrefix(s.packed, []byte{0x1f, 0x8b}) {
		return s.packed, nil
	}
	s.unpacked.Reset()
	err = s.gzip.Reset(bytes.NewReader(s.packed))
	if err == nil {
		_, err = s.gzip.WriteTo(boundedBuffer{&s.unpacked})
	}
	switch {
	case errors.Is(err, io.ErrShortBuffer):
		return nil, object.OverLimit("it unpacks to more than %d MiB", MaxUnpackedBytes>>20)
	case err != nil:
		return nil, errors.New("its gzip data is cut short or corrupt")
	}
	return s.unpacked.Bytes(), nil
}

// boundedBuffer refuses to grow past MaxUnpackedBytes.
type boundedBuffer struct{ buffer *bytes.Buffer }

func (b boundedBuffer) Write(data []byte) (int, error) {
	if b.buffer.Len()+len(data) > MaxUnpackedBytes {
		return 0, io.ErrShortBuffer
	}
	return b.buffer.Write(data)
}
