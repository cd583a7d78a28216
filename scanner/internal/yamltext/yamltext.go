// Package yamltext ties YAML's nodes to the text that they were read from: it finds the line of a field, and changes a
// value by the least edit. It does not promise that an edit has no other effect, since an alias can repeat what was
// edited: whoever needs that reads the result again.
package yamltext

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/yamlsize"
)

// MaxBytes bounds a document with its aliases expanded.
const MaxBytes = 16 << 20

// Text is a stream of YAML documents.
type Text struct {
	// Documents holds nodes of the kind yaml.DocumentNode. A text of comments alone has none.
	Documents []*yaml.Node

	content string
	// lines holds the offset at which each line begins.
	lines []int
}

var lineNumber = regexp.MustCompile(`line \d+`)

// Parse reads a text. Its errors read on from a subject, and quote nothing.
func Parse(content string) (*Text, error) {
	t := &Text{content: content, lines: lineStarts(content)}
	decoder := yaml.NewDecoder(strings.NewReader(content))
	for {
		document := new(yaml.Node)
		err := decoder.Decode(document)
		switch {
		case errors.Is(err, io.EOF):
			return t, nil
		case err != nil:
			return nil, fmt.Errorf("is not valid YAML%s", Near(err))
		case yamlsize.Exceeds(document, MaxBytes):
			return nil, fmt.Errorf("holds more than %d MiB with its aliases expanded", MaxBytes>>20)
		}
		t.Documents = append(t.Documents, document)
	}
}

// Near returns only the line that a YAML library's error names, as " near line 3". The rest can quote a value.
func Near(err error) string {
	if line := lineNumber.FindString(err.Error()); line != "" {
		return " near " + line
	}
	return ""
}

// lineStarts breaks lines where the YAML library does.
func lineStarts(content string) []int {
	starts := []int{0}
	for i, r := range content {
		isBreak := r == '\n' || r == '\u0085' || r == '\u2028' || r == '\u2029' || (r == '\r' && !strings.HasPrefix(content[i:], "\r\n"))
		if isBreak {
			starts = append(starts, i+len(string(r)))
		}
	}
	return starts
}

// String returns the whole text.
func (t *Text) String() string { return t.content }

// Document returns the text of one document.
func (t *Text) Document(index int) string {
	start := 0
	if index > 0 {
		start = t.documentEnd(index - 1)
	}
	return t.content[start:t.documentEnd(index)]
}

func (t *Text) documentEnd(index int) int {
	if index+1 >= len(t.Documents) {
		return len(t.content)
	}
	return t.lines[t.Documents[index+1].Line-1]
}

// Offset returns where a node begins in the text: at its anchor or tag, if it has one.
func (t *Text) Offset(node *yaml.Node) int {
	if node.Line > len(t.lines) {
		return len(t.content)
	}
	start := t.lines[node.Line-1]
	column := 1
	for i := range t.content[start:] {
		if column == node.Column {
			return start + i
		}
		column++
	}
	return len(t.content)
}

// Place is how far a path leads through a document.
type Place struct {
	// Head is the key or the item that the last step went to, and Value its value with any alias followed.
	Head, Value *yaml.Node
	// Depth counts the steps that were taken.
	Depth int
}

// Find follows a path from a node for as long as it leads anywhere, through aliases and merge keys too.
func Find(node *yaml.Node, path field.Path) Place {
	place := Place{Head: Resolve(node), Value: Resolve(node)}
	for _, step := range path {
		var head, value *yaml.Node
		if step.IsItem {
			head = item(place.Value, step)
			value = head
		} else {
			head, value = entry(place.Value, step.Key)
		}
		if head == nil {
			break
		}
		place = Place{Head: head, Value: Resolve(value), Depth: place.Depth + 1}
	}
	return place
}

// Resolve returns the content of a document, and the target of an alias.
func Resolve(node *yaml.Node) *yaml.Node {
	switch node.Kind {
	case yaml.DocumentNode:
		return Resolve(node.Content[0])
	case yaml.AliasNode:
		return node.Alias
	default:
		return node
	}
}

// ownEntry returns the place in a map's content of the last key of a name, or -1.
func ownEntry(node *yaml.Node, name string) int {
	for i := len(node.Content) - 2; i >= 0 && node.Kind == yaml.MappingNode; i -= 2 {
		if node.Content[i].Value == name {
			return i
		}
	}
	return -1
}

// entry returns a map's key and value, which it may have from a merge key.
func entry(node *yaml.Node, name string) (key, value *yaml.Node) {
	if i := ownEntry(node, name); i >= 0 {
		return node.Content[i], node.Content[i+1]
	}
	i := ownEntry(node, "<<")
	if i < 0 {
		return nil, nil
	}

	sources := []*yaml.Node{node.Content[i+1]}
	if sources[0].Kind == yaml.SequenceNode {
		sources = sources[0].Content
	}
	for _, source := range sources {
		if key, value = entry(Resolve(source), name); key != nil {
			break
		}
	}
	return key, value
}

// item returns a list's item by its keys, or else by its position. A key that the item leaves out can be a default.
func item(node *yaml.Node, step field.Step) *yaml.Node {
	if node.Kind != yaml.SequenceNode {
		return nil
	}
	candidates := node.Content
	index := step.Index
	if len(step.Selector) > 0 {
		index = step.Repeat
		candidates = slices.DeleteFunc(slices.Clone(candidates), func(candidate *yaml.Node) bool { return !hasKeys(candidate, step.Selector) })
	}
	if index >= len(candidates) {
		return nil
	}
	return candidates[index]
}

func hasKeys(node *yaml.Node, keys []field.Term) (has bool) {
	for _, term := range keys {
		_, value := entry(Resolve(node), term.Key)
		if value != nil && Resolve(value).Value != term.Value {
			return false
		}
		has = has || value != nil
	}
	return has
}
