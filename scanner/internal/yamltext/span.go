package yamltext

import (
	"regexp"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// This file finds where a node ends in the text. The YAML library says only where it begins.

var (
	anchor       = regexp.MustCompile(`^&[^\s,\]}]+`)
	properties   = regexp.MustCompile(`^(?:[&!][^\s,\]}]*[ \t]*)*`)
	doubleQuoted = regexp.MustCompile(`(?s)^\s*"(?:[^"\\]|\\.)*"`)
	singleQuoted = regexp.MustCompile(`^\s*'(?:[^']|'')*'`)
	// closing matches the rest of a flow collection after its last entry, or all of an empty one.
	closing = regexp.MustCompile(`^(?:#.*|[^\]}])*[\]}]`)
)

// End returns the offset after a node's last character.
func (t *Text) End(node *yaml.Node) int {
	start := t.Offset(node)
	start += len(properties.FindString(t.content[start:]))
	if len(node.Content) > 0 {
		start = t.End(node.Content[len(node.Content)-1])
	}

	rest := t.content[start:]
	switch {
	case node.Kind == yaml.AliasNode:
		return start + len("*") + len(node.Value)
	case isFlow(node):
		return start + len(closing.FindString(rest))
	case node.Kind != yaml.ScalarNode:
		return start
	case node.Style&yaml.DoubleQuotedStyle != 0:
		return start + len(doubleQuoted.FindString(rest))
	case node.Style&yaml.SingleQuotedStyle != 0:
		return start + len(singleQuoted.FindString(rest))
	case node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		return t.skip(t.lineEnd(start), node.Value)
	default:
		return t.skip(start, node.Value)
	}
}

func isFlow(node *yaml.Node) bool { return node.Style&yaml.FlowStyle != 0 }

// skip returns the offset after an unquoted value, which differs from its text only in white space.
func (t *Text) skip(start int, value string) int {
	for word := range strings.FieldsFuncSeq(value, unicode.IsSpace) {
		start += max(0, strings.Index(t.content[start:], word)) + len(word)
		start = min(start, len(t.content))
	}
	return start
}

func (t *Text) lineStart(offset int) int { return strings.LastIndexByte(t.content[:offset], '\n') + 1 }

// lineEnd returns the offset of the break that ends an offset's line.
func (t *Text) lineEnd(offset int) int {
	if i := strings.IndexAny(t.content[offset:], "\r\n"); i >= 0 {
		return offset + i
	}
	return len(t.content)
}

func (t *Text) nextLine(offset int) int {
	if i := strings.IndexByte(t.content[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(t.content)
}

// column counts the bytes before an offset in its line.
func (t *Text) column(offset int) int { return offset - t.lineStart(offset) }

// beginsLine reports whether only white space stands before an offset in its line.
func (t *Text) beginsLine(offset int) bool {
	return strings.TrimSpace(t.content[t.lineStart(offset):offset]) == ""
}

// dash returns the offset of the dash before an item of a block list.
func (t *Text) dash(item *yaml.Node) int {
	return max(0, strings.LastIndexByte(t.content[:t.Offset(item)], '-'))
}
