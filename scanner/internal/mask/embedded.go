package mask

import (
	"encoding/xml"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// This file reads embedded YAML, JSON and XML with their parsers, for what only their structure shows to be secret.

// secretPart is a secret value, by the lines that it lies in, counting from 0, and by its pieces.
type secretPart struct {
	first, last int
	pieces      []string
}

// hideParts hides each part's pieces within its lines. The lines can have been masked in other ways already.
func hideParts(lines []string, parts []secretPart) {
	for len(parts) > 0 {
		part := parts[0]
		pieces := part.pieces
		for parts = parts[1:]; len(parts) > 0 && parts[0].first == part.first && parts[0].last == part.last; parts = parts[1:] {
			pieces = append(pieces, parts[0].pieces...)
		}

		finder := newFinder(pieces)
		for i := max(part.first, 0); i <= part.last && i < len(lines); i++ {
			lines[i] = cover(lines[i], finder.spans(lines[i]))
		}
	}
}

// escaped matches what a text may spell otherwise than its value does.
var escaped = regexp.MustCompile(`[\s"'\\<>&/]+|[^ -~]+`)

// piecesOf splits a value so that each piece is found as it stands in the text.
func piecesOf(value string) []string {
	if isSwitch(strings.TrimSpace(value)) {
		return nil
	}
	return slices.DeleteFunc(escaped.Split(value, -1), func(piece string) bool {
		return len(piece) < prefixBytes || strings.Contains(redacted, piece)
	})
}

// secretParts returns the secrets of a text that is YAML, JSON or XML, and none for any other.
func (m *Masker) secretParts(text string) []secretPart {
	switch {
	case strings.HasPrefix(strings.TrimSpace(text), "<"):
		return m.partsOfXML(text)
	case strings.Contains(text, `":`), strings.Contains(text, ": "), strings.Contains(text, ":\n"):
		return m.partsOfYAML(text)
	default:
		return nil
	}
}

func (m *Masker) partsOfYAML(text string) []secretPart {
	reader := yamlReader{Masker: m, leads: map[*yaml.Node][]any{}}

	// JSON may escape a slash, which the YAML library does not allow.
	readable := strings.NewReplacer(`\\`, `\\`, `\/`, `/`).Replace(text)
	for decoder := yaml.NewDecoder(strings.NewReader(readable)); ; {
		var document yaml.Node
		if decoder.Decode(&document) != nil {
			break
		}
		reader.read(&document, false)
	}
	reader.endPart(strings.Count(text, "\n"))
	return reader.parts
}

// yamlReader collects the secret scalars of YAML or JSON. A node gives only its first line, so the next one ends it.
type yamlReader struct {
	*Masker
	parts  []secretPart
	isOpen bool
	// leads holds the words that come before a list of arguments.
	leads map[*yaml.Node][]any
}

func (r *yamlReader) endPart(line int) {
	if r.isOpen {
		part := &r.parts[len(r.parts)-1]
		part.last = max(part.first, line)
		r.isOpen = false
	}
}

func (r *yamlReader) add(n *yaml.Node, pieces []string) {
	r.endPart(n.Line - 1)
	if len(pieces) > 0 {
		r.parts = append(r.parts, secretPart{first: n.Line - 1, pieces: pieces})
		r.isOpen = true
	}
}

func (r *yamlReader) read(n *yaml.Node, isSecret bool) {
	switch {
	case n.Kind == yaml.MappingNode:
		r.readMapping(n, isSecret)
	case n.Kind == yaml.SequenceNode && !isSecret:
		r.readSequence(n)
	case n.Kind != yaml.ScalarNode:
		for _, child := range n.Content {
			r.read(child, isSecret)
		}
	case isSecret:
		r.add(n, piecesOf(n.Value))
	case n.Style != 0 && r.depth < maxDepth && len(n.Value) > minTokenBytes:
		// Escapes and folding hide a text from the patterns, and it can be a document of its own.
		r.add(n, hiddenPieces(n.Value, r.nested(n.Value)))
	default:
		r.add(n, nil)
	}
}

// readCommand notes the command of a container, which its arguments continue.
func (r *yamlReader) readCommand(n *yaml.Node) {
	var command []any
	var arguments *yaml.Node
	for pair := range slices.Chunk(n.Content, 2) {
		switch pair[0].Value {
		case "command":
			command = wordsOf(pair[1])
		case "args":
			arguments = pair[1]
		}
	}
	if arguments != nil {
		r.leads[arguments] = command
	}
}

func wordsOf(sequence *yaml.Node) (words []any) {
	for _, item := range sequence.Content {
		words = append(words, item.Value)
	}
	return words
}

// readSequence reads a list of words as a command.
func (r *yamlReader) readSequence(n *yaml.Node) {
	words := wordsOf(n)
	shown := hideInArguments(r.leads[n], words)
	for i, item := range n.Content {
		if shown[i] != item.Value {
			r.add(item, hiddenPieces(item.Value, shown[i]))
		}
		r.read(item, i > 0 && r.isSecretFlag(words[i-1]) && !isFlag(words[i]))
	}
}

func (r *yamlReader) readMapping(n *yaml.Node, isSecret bool) {
	scalars := map[string]any{}
	for pair := range slices.Chunk(n.Content, 2) {
		scalars[pair[0].Value] = pair[1].Value
	}
	isSecretPair := r.isSecretPair(scalars)
	r.readCommand(n)

	for pair := range slices.Chunk(n.Content, 2) {
		key := pair[0].Value
		r.read(pair[0], isSecret && looksRandom(key))

		isSecretData := (key == "data" || key == "stringData") && scalars["kind"] == "Secret"
		// A sentence with a colon in it parses too, and its first words are no name.
		isNamed := strings.Count(key, " ") < 3 && r.isSecretName(key)
		r.read(pair[1], isSecret || isSecretData || isNamed || (isSecretPair && isValueKey(key)))
	}
}

// hiddenPieces returns the pieces of a value that its masked form lacks.
func hiddenPieces(value, masked string) (pieces []string) {
	if value == masked {
		return nil
	}
	kept := map[string]bool{}
	for _, piece := range strings.FieldsFunc(masked, isPunctuation) {
		kept[piece] = true
	}
	for _, piece := range strings.FieldsFunc(value, isPunctuation) {
		if !kept[piece] {
			pieces = append(pieces, piecesOf(piece)...)
		}
	}
	return pieces
}

func isPunctuation(r rune) bool { return strings.ContainsRune(" \t\r\n\"'\\<>&/:=@,;{}[]()", r) }

func (m *Masker) partsOfXML(text string) (parts []secretPart) {
	decoder := xml.NewDecoder(strings.NewReader(text))
	decoder.Strict = false

	// open holds, for each element around the token, whether it is secret. afterName is set by <name>password</name>.
	open := []bool{false}
	var element string
	afterName := false
	for {
		first, _ := decoder.InputPos()
		token, err := decoder.RawToken()
		if err != nil {
			return parts
		}
		last, _ := decoder.InputPos()

		var values []string
		switch typed := token.(type) {
		case xml.StartElement:
			element = typed.Name.Local
			var isNamedSecret bool
			values, isNamedSecret = m.secretAttributes(typed)
			open = append(open, open[len(open)-1] || isNamedSecret || afterName || m.isSecretName(element))
			afterName = false
		case xml.EndElement:
			open = open[:max(1, len(open)-1)]
			element = ""
		case xml.CharData:
			if open[len(open)-1] {
				values = append(values, string(typed))
			}
			afterName = afterName || (isNameKey(element) && m.isSecretName(strings.TrimSpace(string(typed))))
		}

		if pieces := piecesOf(strings.Join(values, " ")); len(pieces) > 0 {
			parts = append(parts, secretPart{first: first - 1, last: last - 1, pieces: pieces})
		}
	}
}

// secretAttributes returns the values of an element's secret attributes, and whether one of them names it as a secret.
func (m *Masker) secretAttributes(element xml.StartElement) (values []string, isNamedSecret bool) {
	attributes := map[string]any{}
	for _, attribute := range element.Attr {
		attributes[attribute.Name.Local] = attribute.Value
	}
	isNamedSecret = m.isSecretPair(attributes)

	for _, attribute := range element.Attr {
		name := attribute.Name.Local
		if m.isSecretName(name) || (isValueKey(name) && (isNamedSecret || m.isSecretName(element.Name.Local))) {
			values = append(values, attribute.Value)
		}
	}
	return values, isNamedSecret
}
