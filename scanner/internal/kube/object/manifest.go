package object

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	kyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"
)

// This file reads a manifest as Helm does when it applies one, which is with Kubernetes' own YAML reader and with lists
// flattened: see Client.Build in https://github.com/helm/helm/blob/v3.22.1/pkg/kube/client.go. Helm's SplitManifests would
// differ, since it trims a last block scalar. That reader takes YAML 1.1: `yes` is a boolean, 0644 is octal, and of two equal
// keys the last wins.

// Encoded is one object of a manifest. It stays encoded, which takes a tenth of the memory, until it is compared.
type Encoded struct {
	Kind schema.GroupVersionKind
	// Namespace is the one that the object itself gives, if any.
	Namespace, Name string
	// IsGenerated says that the object leaves its name to the server. Name is then its generateName.
	IsGenerated bool
	// Template is the file that the object came from, if the manifest says so.
	Template string
	JSON     []byte
}

var sourceComment = regexp.MustCompile(`(?m)^# Source: (.+?)\r?$`)

// ParseManifest returns a manifest's objects in order. Its errors quote nothing from the manifest.
func ParseManifest(text string) ([]Encoded, error) { return new(ManifestParser).Parse(text) }

// ManifestParser parses many manifests, and each document among them once. Most documents are the same from one revision to
// the next, and in releases of one chart; their objects then share their JSON. It holds on to all that it has parsed
// until it is Reset. The zero value is ready, and is safe for concurrent use.
type ManifestParser struct {
	// parsed maps the SHA-256 of a document to its parsedDocument.
	parsed sync.Map
}

// parsedDocument is what a ManifestParser keeps of one document: its objects, and what countValues gave for it.
type parsedDocument struct {
	objects []Encoded
	values  int
}

// Reset lets go of all that was parsed.
func (p *ManifestParser) Reset() { p.parsed.Clear() }

// Parse returns a manifest's objects in order, as ParseManifest does.
func (p *ManifestParser) Parse(text string) ([]Encoded, error) {
	if len(text) > MaxManifestBytes {
		return nil, OverLimit("its manifest is larger than %d MiB", MaxManifestBytes>>20)
	}

	var objects []Encoded
	var spent budget
	documents := kyaml.NewYAMLReader(bufio.NewReader(strings.NewReader(text)))
	for number := 1; ; number++ {
		document, err := documents.Read()
		if errors.Is(err, io.EOF) {
			return objects, nil
		}

		var found []Encoded
		if err == nil {
			found, err = p.document(document, &spent)
		} else {
			err = ErrSyntax
		}
		if err != nil {
			return nil, fmt.Errorf("document %d of its manifest %w", number, err)
		}
		objects = append(objects, found...)
	}
}

// document returns the objects of one document, and charges them to the manifest's budget.
func (p *ManifestParser) document(document []byte, spent *budget) ([]Encoded, error) {
	sum := sha256.Sum256(document)
	if cached, isCached := p.parsed.Load(sum); isCached {
		known := cached.(parsedDocument)
		return known.objects, cmp.Or(spent.addValues(known.values), spent.addObjects(document, known.objects))
	}

	values := countValues(document)
	if err := spent.addValues(values); err != nil {
		return nil, err
	}

	objects, err := ParseDocument(document, MaxDocumentBytes)
	if err == nil {
		err = spent.addObjects(document, objects)
	}
	if err != nil {
		return nil, err
	}

	template := templateOf(document)
	for i := range objects {
		objects[i].Template = template
	}
	p.parsed.Store(sum, parsedDocument{objects: objects, values: values})
	return objects, nil
}

// templateOf returns the file that a document's "# Source:" comment names, or "".
func templateOf(document []byte) string {
	if found := sourceComment.FindSubmatch(document[:min(len(document), 512)]); found != nil {
		return string(found[1])
	}
	return ""
}

// ErrSyntax marks a document that does not parse. Like the other errors of ParseDocument, its text is meant to follow
// a subject, such as "document 3".
var ErrSyntax = errors.New("is not valid YAML or JSON")

// ParseDocument returns the objects in one YAML document or in a stream of JSON values, with lists taken apart.
func ParseDocument(document []byte, maxBytes int) ([]Encoded, error) {
	// This is what the decoder below does with YAML, at two thirds of the cost.
	if !kyaml.IsJSONBuffer(document) {
		raw, err := ToJSON(document, maxBytes)
		if err != nil {
			return nil, err
		}
		return ParseItem(raw, ListType{})
	}

	if err := refuseOversize(document, maxBytes); err != nil {
		return nil, err
	}

	var objects []Encoded
	decoder := kyaml.NewYAMLOrJSONDecoder(bytes.NewReader(document), 512)
	for {
		var raw json.RawMessage
		err := decoder.Decode(&raw)
		if errors.Is(err, io.EOF) {
			return objects, nil
		}
		if err != nil {
			return nil, syntaxError(err)
		}
		objects, err = flatten(objects, raw, ListType{}, 0)
		if err != nil {
			return nil, err
		}
	}
}

// ToJSON converts YAML that, with its aliases expanded, holds at most maxBytes.
func ToJSON(document []byte, maxBytes int) ([]byte, error) {
	if err := refuseOversize(document, maxBytes); err != nil {
		return nil, err
	}
	raw, err := yaml.YAMLToJSON(document)
	if err != nil {
		return nil, syntaxError(err)
	}
	return raw, nil
}

// ParseItem returns the objects in the JSON of one item of a list.
func ParseItem(item []byte, list ListType) ([]Encoded, error) { return flatten(nil, item, list, 0) }

// TypeOf returns the type that a list in YAML or JSON gives itself.
func TypeOf(list []byte) ListType {
	var listType ListType
	_ = yaml.Unmarshal(list, &listType) // without a type, its items are no objects
	return listType
}

var lineNumber = regexp.MustCompile(`line \d+`)

// syntaxError returns ErrSyntax with the line number from a parser's error. The rest of that can quote a secret.
func syntaxError(err error) error {
	if line := lineNumber.FindString(err.Error()); line != "" {
		return fmt.Errorf("%w near its %s", ErrSyntax, line)
	}
	return ErrSyntax
}

// Decode returns the object's fields.
func (o Encoded) Decode() (Object, error) { return Decode(o.JSON) }
