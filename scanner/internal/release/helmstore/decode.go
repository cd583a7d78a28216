package helmstore

import (
	"bytes"
	"encoding/base64"
	"errors"
	"io"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/gzip"

	"github.com/driftscan/driftscan/scanner/internal/kube/object"
)

// maxUnpackedBytes bounds a record's JSON. The largest seen among public charts has 5 MB.
const maxUnpackedBytes = 64 << 20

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
	if json.Unmarshal(data, &revision, decodeOptions[keepsFiles]) != nil {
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

// decodeOptions holds the decoder's options for a store that keeps the charts' files, and for one that does not.
var decodeOptions = map[bool]json.Options{
	true:  keepingData(func(f File) bool { return !f.IsManual() }),
	false: keepingData(File.IsDefinition),
}

// keepingData returns the options under which only some of a chart's files get their data. The files are nine tenths of a
// record, so the others' base64 is neither copied nor decoded.
func keepingData(isNeeded func(File) bool) json.Options {
	readFile := func(from *jsontext.Decoder, f *File) error {
		var stored struct {
			Name string   `json:"name"`
			Data borrowed `json:"data"`
		}
		err := json.UnmarshalDecode(from, &stored)
		f.Name = stored.Name
		if err != nil || stored.Data == nil {
			return err
		}
		f.HasPassingHook = strings.HasPrefix(f.Name, TemplatesFolder) && hasPassingHook(stored.Data)
		if !isNeeded(*f) {
			return nil
		}
		return json.Unmarshal(stored.Data, &f.Data)
	}
	readSchema := func(from *jsontext.Decoder, schema *Schema) error {
		if !isNeeded(File{Name: "values.schema.json"}) {
			return from.SkipValue()
		}
		return json.UnmarshalDecode(from, (*[]byte)(schema))
	}
	readers := json.JoinUnmarshalers(json.UnmarshalFromFunc(readFile), json.UnmarshalFromFunc(readSchema))
	return json.JoinOptions(json.JoinOptions(object.Lenient...), json.WithUnmarshalers(readers))
}

// borrowed is a JSON value that still lies in the slice which is being decoded.
type borrowed []byte

func (b *borrowed) UnmarshalJSONFrom(from *jsontext.Decoder) error {
	value, err := from.ReadValue()
	*b = borrowed(value)
	return err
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
		return nil, object.OverLimit("it unpacks to more than %d MiB", maxUnpackedBytes>>20)
	case err != nil:
		return nil, errors.New("its gzip data is cut short or corrupt")
	}
	return s.unpacked.Bytes(), nil
}

// boundedBuffer refuses to grow past maxUnpackedBytes.
type boundedBuffer struct{ buffer *bytes.Buffer }

func (b boundedBuffer) Write(data []byte) (int, error) {
	if b.buffer.Len()+len(data) > maxUnpackedBytes {
		return 0, io.ErrShortBuffer
	}
	return b.buffer.Write(data)
}
