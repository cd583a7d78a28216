package diff

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/wI2L/jsondiff"
	"go.yaml.in/yaml/v3"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/yamltext"
)

// maxExpandedBytes bounds a document with its aliases expanded.
const maxExpandedBytes = 8 << 20

// ChangedKeys returns the paths at which two texts differ. It returns none unless both are maps or lists in YAML or JSON.
// The items of a list are compared by position.
func ChangedKeys(from, to string) []field.Path {
	before := parse(from)
	after := parse(to)
	if before == nil || after == nil {
		return nil
	}

	// No option is given: Equivalent takes [1,2] and [1,1] for equal, and LCS is quadratic in time and memory.
	patch, err := jsondiff.CompareWithoutMarshal(before, after)
	if err != nil {
		return nil
	}

	var paths []field.Path
	for _, operation := range patch {
		if path := toPath(operation.Path, before); len(path) > 0 {
			paths = append(paths, path)
		}
	}

	// A JSON patch is applied step by step, so jsondiff repeats one path for each item that a list gains or loses at its
	// end: https://github.com/wI2L/jsondiff/blob/v0.7.1/differ.go
	return slices.CompactFunc(paths, func(a, b field.Path) bool { return a.Pointer() == b.Pointer() })
}

// parse returns the map or list that a text holds, or else nil. Several documents make a list.
func parse(text string) any {
	var documents []any
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var node yaml.Node
		err := decoder.Decode(&node)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil || yamltext.ExpandsPast(&node, maxExpandedBytes) || isPlainText(&node) {
			return nil
		}

		if document := toJSON(&node); document != nil {
			documents = append(documents, document)
		}
	}

	switch len(documents) {
	case 0:
		return nil
	case 1:
		return documents[0]
	default:
		return documents
	}
}

// isPlainText reports whether a document is one scalar that is not empty. Most prose parses as that.
func isPlainText(document *yaml.Node) bool {
	root := document.Content[0]
	return root.Kind == yaml.ScalarNode && root.Value != ""
}

// toJSON returns a document as untyped JSON, or nil if it is empty or JSON cannot hold it. Numbers are json.Number, since
// a float64 would round large ones.
func toJSON(node *yaml.Node) any {
	asYAML, err := yaml.Marshal(node)
	if err != nil {
		return nil
	}
	asJSON, err := sigsyaml.YAMLToJSON(asYAML)
	if err != nil {
		return nil
	}

	decoder := json.NewDecoder(bytes.NewReader(asJSON))
	decoder.UseNumber()
	var document any
	if decoder.Decode(&document) != nil {
		return nil
	}
	return document
}

// toPath turns a JSON pointer into a path. Only root can tell whether a token is a map's key or a list's index.
func toPath(pointer string, root any) field.Path {
	var path field.Path
	parent := root
	for _, token := range field.Tokens(pointer) {
		step := field.Step{Key: token}
		if items, isList := parent.([]any); isList {
			index, err := strconv.Atoi(token)
			if err != nil {
				// The token is "-", which stands for the place after the last item.
				index = len(items)
			}
			step = field.Step{IsItem: true, Index: index}
		}

		parent, _ = field.Path{step}.Lookup(parent)
		path = append(path, step)
	}
	return path
}
