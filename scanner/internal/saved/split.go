package saved

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/go-json-experiment/json/jsontext"
	kyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/driftscan/driftscan/scanner/internal/manifest"
	"github.com/driftscan/driftscan/scanner/internal/object"
)

// kubectl prints all objects as one list, and a YAML parser takes thirty times the size of what it is given. This file
// cuts a document into the list's items without parsing it, so that they can be parsed one at a time.

// maxPieceBytes bounds what is parsed at once: an item, or a document that is no list in kubectl's layout.
const maxPieceBytes = 16 << 20

var (
	errCutShort   = errors.New("is a list that was cut short")
	errLargePiece = fmt.Errorf("has more than %d MiB in one item, or in YAML's flow style", maxPieceBytes>>20)
)

// list collects the objects of one output of kubectl.
type list struct {
	add func(manifest.Object) error
	// untyped holds the JSON of the items that take their kind from the list, which can name it after them.
	untyped [][]byte
}

// addItem parses one item of the list.
func (l *list) addItem(item []byte) error {
	objects, err := manifest.ParseItem(item, manifest.ListType{})
	if errors.Is(err, manifest.ErrNoObject) {
		l.untyped = append(l.untyped, item)
		return nil
	}
	return l.addAll(objects, err)
}

// end parses what the output holds besides its items: the list's own fields, or a single object.
func (l *list) end(rest []byte) error {
	if err := l.addAll(manifest.ParseDocument(rest, maxPieceBytes)); err != nil || len(l.untyped) == 0 {
		return err
	}
	listType := manifest.TypeOf(rest)
	for _, item := range l.untyped {
		if err := l.addAll(manifest.ParseItem(item, listType)); err != nil {
			return err
		}
	}
	l.untyped = nil
	return nil
}

func (l *list) addAll(objects []manifest.Object, err error) error {
	for i := 0; err == nil && i < len(objects); i++ {
		err = l.add(objects[i])
	}
	return err
}

var jsonStart = regexp.MustCompile(`^\s*\{\s*"`)

// splitDocument hands over the objects of one document: a stream of JSON values, or YAML.
func splitDocument(document *bufio.Reader, add func(manifest.Object) error) error {
	start, err := document.Peek(document.Size())
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case err != nil && kyaml.IsJSONBuffer(start):
		// A small document can be JSON or YAML's flow style, which the library tells apart by trying.
		return (&list{add: add}).end(bytes.Clone(start))
	case jsonStart.Match(start):
		return splitJSON(jsontext.NewDecoder(document, object.Lenient...), add)
	default:
		return splitYAML(document, add)
	}
}
