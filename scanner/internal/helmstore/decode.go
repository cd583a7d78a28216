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

// decode reads a record's content: base64 of JSON that is usually gzipped, as in decodeRelease of
// https://github.com/helm/helm/blob/v3.22.1/pkg/storage/driver/util.go. Its errors quote none of the content.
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

// withoutFiles returns a record's JSON with the data of the chart's files emptied, and overwrites the input to do so. The
// files are nine tenths of a record, and looking for the end of their base64 is many times faster than having the
// decoder skip it. isUnneededFile says which are emptied.
func withoutFiles(data []byte, keepsFiles bool) []byte {
	dataKey := []byte(`"data":`)
	kept := data[:0]
	for {
		start := bytes.Index(data, dataKey)
		if start < 0 {
			return append(kept, data...)
		}
		earlierMembers := data[bytes.LastIndexByte(data[:start], '{')+1 : start]
		isUnneeded := isUnneededFile(earlierMembers, keepsFiles)

		start += len(dataKey)
		value, isText := bytes.CutPrefix(bytes.TrimLeft(data[start:], " "), []byte(`"`))
		start = len(data) - len(value)
		kept = append(kept, data[:start]...)
		data = data[start:]

		end := bytes.IndexByte(data, '"')
		endsUnescaped := end > 0 && data[end-1] != '\\'
		if isUnneeded && isText && endsUnescaped {
			data = data[end:]
		}
	}
}

// isUnneededFile reports whether the members that stand before a key "data" are those of a chart file whose data can be
// dropped. The crds folder is always needed. With keepsFiles, so is all but the chart's manuals.
//
// Only a file has the key data after the key name. In values, keys are sorted, and inside a JSON string, such as the
// manifest, the quotes would be escaped.
func isUnneededFile(members []byte, keepsFiles bool) bool {
	has := func(text string) bool { return bytes.Contains(members, []byte(text)) }
	if !bytes.HasPrefix(members, []byte(`"name":`)) || has(`"`+crdsFolder) {
		return false
	}
	isManual := has(manualSuffix+`"`) && !has(`"`+TemplatesFolder)
	return !keepsFiles || isManual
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
