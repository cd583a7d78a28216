package source

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/go-json-experiment/json/jsontext"
	kyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/driftscan/driftscan/scanner/internal/kube/object"
)

// kubectl prints all objects as one list, and a YAML parser needs thirty times the size of its input in memory. So this
// file, saved_json.go and saved_yaml.go cut a document into the list's items without parsing it, and parse one at a time.

// maxParseBytes bounds what is parsed at once: an item, or a document that is no list in kubectl's layout.
const maxParseBytes = 16 << 20

// These errors follow the words "document N".
var (
	errCutShort        = errors.New("is a list that was cut short")
	errTooLargeToParse = fmt.Errorf("has more than %d MiB in one item, or in YAML's flow style", maxParseBytes>>20)
)

// addFunc takes each object that is found. An error ends the reading.
type addFunc func(object.Encoded) error

// jsonStart matches the beginning of a JSON object with at least one member.
var jsonStart = regexp.MustCompile(`^\s*\{\s*"`)

// splitDocument calls add with each object of one document, which is YAML or a stream of JSON values.
func splitDocument(document *bufio.Reader, add addFunc) error {
	start, err := document.Peek(document.Size())
	isSmall := errors.Is(err, io.EOF)
	if err != nil && !isSmall {
		return err
	}

	switch {
	case isSmall && kyaml.IsJSONBuffer(start):
		// This is JSON or YAML's flow style. It is small enough for the parser to tell those apart by trying.
		parser := listParser{add: add}
		return parser.finish(bytes.Clone(start))
	case jsonStart.Match(start):
		return splitJSON(jsontext.NewDecoder(document, object.Lenient...), add)
	default:
		return splitYAML(document, add)
	}
}

// listParser parses the output of one kubectl command in parts: each item of its list, and at the end all the rest.
type listParser struct {
	add addFunc
	// untyped holds the JSON of the items that have no kind of their own. They take it from the list, as in a SecretList,
	// whose kind can come after its items.
	untyped [][]byte
}

// addItem parses the JSON of one item, or keeps it for finish if it has no kind.
func (p *listParser) addItem(item []byte) error {
	objects, err := object.ParseItem(item, object.ListType{})
	if errors.Is(err, object.ErrNoObject) {
		p.untyped = append(p.untyped, item)
		return nil
	}
	if err != nil {
		return err
	}
	return p.addAll(objects)
}

// finish parses what the output holds besides its items, which is the list's own fields or a single object. Then it parses
// the items that waited for the list's kind.
func (p *listParser) finish(rest []byte) error {
	objects, err := object.ParseDocument(rest, maxParseBytes)
	if err != nil {
		return err
	}
	if err := p.addAll(objects); err != nil {
		return err
	}
	if len(p.untyped) == 0 {
		return nil
	}

	listType := object.TypeOf(rest)
	for _, item := range p.untyped {
		objects, err := object.ParseItem(item, listType)
		if err != nil {
			return err
		}
		if err := p.addAll(objects); err != nil {
			return err
		}
	}
	return nil
}

func (p *listParser) addAll(objects []object.Encoded) error {
	for _, o := range objects {
		if err := p.add(o); err != nil {
			return err
		}
	}
	return nil
}
