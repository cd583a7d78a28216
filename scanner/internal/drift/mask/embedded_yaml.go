package mask

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// unescapeSlashes turns JSON's `\/` into a slash. The YAML library refuses that escape:
// https://github.com/yaml/go-yaml/blob/v3.0.5/scannerc.go
var unescapeSlashes = strings.NewReplacer(`\\`, `\\`, `\/`, `/`)

// yamlSecrets returns the secrets in YAML or JSON, up to the first document that does not parse.
func (v *View) yamlSecrets(text string) []embeddedSecret {
	reader := yamlReader{View: v, commands: map[*yaml.Node][]any{}}

	decoder := yaml.NewDecoder(strings.NewReader(unescapeSlashes.Replace(text)))
	for {
		var document yaml.Node
		if decoder.Decode(&document) != nil {
			break
		}
		reader.read(&document, false)
	}

	reader.endSecret(strings.Count(text, "\n"))
	return reader.secrets
}

// yamlReader collects the secret scalars of YAML or JSON.
type yamlReader struct {
	*View
	secrets []embeddedSecret
	// isOpen says that the last secret has no last line yet. A node gives only its first line, so the next scalar ends it.
	isOpen bool
	// commands holds, for the node of a container's args, the words of its command.
	commands map[*yaml.Node][]any
}

// read collects the secrets in a node. isSecret says that the node stands under the name of a credential.
func (r *yamlReader) read(node *yaml.Node, isSecret bool) {
	switch {
	case node.Kind == yaml.ScalarNode:
		r.readScalar(node, isSecret)
	case node.Kind == yaml.MappingNode:
		r.readMapping(node, isSecret)
	case node.Kind == yaml.SequenceNode && !isSecret:
		r.readArguments(node)
	default:
		for _, child := range node.Content {
			r.read(child, isSecret)
		}
	}
}

func (r *yamlReader) readScalar(node *yaml.Node, isSecret bool) {
	isPlain := node.Style == 0
	switch {
	case isSecret:
		r.addScalar(node, piecesOf(node.Value))
	case !isPlain && r.depth < maxDepth && len(node.Value) > minAnnouncedBytes:
		// Escapes and folding keep the patterns from seeing a quoted or block scalar, and it can be a document of its own.
		r.addScalar(node, hiddenPieces(node.Value, r.nestedText(node.Value)))
	default:
		r.addScalar(node, nil)
	}
}

// readArguments reads a list as the words of a command.
func (r *yamlReader) readArguments(list *yaml.Node) {
	words := wordsOf(list)
	shown := maskArguments(r.commands[list], words)

	for i, item := range list.Content {
		if shown[i] != item.Value {
			r.addScalar(item, hiddenPieces(item.Value, shown[i]))
		}
		r.read(item, r.followsSecretFlag(words, i))
	}
}

func (r *yamlReader) readMapping(node *yaml.Node, isSecret bool) {
	const maxSpacesInName = 2

	scalars := map[string]any{}
	for pair := range slices.Chunk(node.Content, 2) {
		scalars[pair[0].Value] = pair[1].Value
	}
	isSecretPair := r.isSecretPair(scalars)
	r.noteCommand(node)

	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0].Value
		r.read(pair[0], false)

		// A sentence with a colon in it parses as a map too, and its first words are no name.
		hasSecretName := strings.Count(key, " ") <= maxSpacesInName && r.isSecretName(key)
		isValueOfPair := isSecretPair && isValueKey(key)
		entersSecret := hasSecretName || isValueOfPair || isSecretByType(scalars, key)
		r.read(pair[1], isSecret || entersSecret)
	}
}

// noteCommand remembers a container's command for its args, which continue it.
func (r *yamlReader) noteCommand(container *yaml.Node) {
	var command []any
	var arguments *yaml.Node
	for pair := range slices.Chunk(container.Content, 2) {
		switch pair[0].Value {
		case "command":
			command = wordsOf(pair[1])
		case "args":
			arguments = pair[1]
		}
	}

	if arguments != nil {
		r.commands[arguments] = command
	}
}

// wordsOf returns the texts of a list's items. An item that is a map or a list gives "".
func wordsOf(list *yaml.Node) []any {
	var words []any
	for _, item := range list.Content {
		words = append(words, item.Value)
	}
	return words
}

// addScalar ends the open secret at a scalar's line, and opens a new one if the scalar has pieces to hide.
func (r *yamlReader) addScalar(node *yaml.Node, pieces []string) {
	line := node.Line - 1
	r.endSecret(line)

	if len(pieces) > 0 {
		r.secrets = append(r.secrets, embeddedSecret{firstLine: line, pieces: pieces})
		r.isOpen = true
	}
}

// endSecret gives the open secret, if there is one, its last line.
func (r *yamlReader) endSecret(line int) {
	if !r.isOpen {
		return
	}
	secret := &r.secrets[len(r.secrets)-1]
	secret.lastLine = max(secret.firstLine, line)
	r.isOpen = false
}
