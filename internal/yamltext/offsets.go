package yamltext

import (
	"regexp"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// This file finds the bytes of a node in the text. The YAML library gives only the line and column at which it begins.

var (
	// anchor matches `&name`.
	anchor = regexp.MustCompile(`^&[^\s,\]}]+`)
	// anchorAndTag matches what can stand before a value, as in `&name !!str `.
	anchorAndTag = regexp.MustCompile(`^(?:[&!][^\s,\]}]*[ \t]*)*`)
	doubleQuoted = regexp.MustCompile(`(?s)^\s*"(?:[^"\\]|\\.)*"`)
	singleQuoted = regexp.MustCompile(`^\s*'(?:[^']|'')*'`)
	// flowEnd matches the rest of a flow collection after its last entry, as in `, ]`, or all of an empty one.
	flowEnd = regexp.MustCompile(`^(?:#.*|[^\]}])*[\]}]`)
)

// Offset returns where a node begins in the text: at its anchor or tag, if it has one.
func (t *Text) Offset(node *yaml.Node) int {
	if node.Line > len(t.lineStarts) {
		return len(t.content)
	}

	// A column counts characters, not bytes.
	start := t.lineStarts[node.Line-1]
	column := 1
	for i := range t.content[start:] {
		if column == node.Column {
			return start + i
		}
		column++
	}
	return len(t.content)
}

// End returns the offset after a node's last character.
func (t *Text) End(node *yaml.Node) int {
	// from is where the last part of the node begins: after its last child, or else after its anchor and tag.
	from := t.Offset(node)
	from += len(anchorAndTag.FindString(t.content[from:]))
	if len(node.Content) > 0 {
		from = t.End(node.Content[len(node.Content)-1])
	}

	rest := t.content[from:]
	switch {
	case node.Kind == yaml.AliasNode:
		return from + len("*") + len(node.Value)
	case isFlow(node):
		return from + len(flowEnd.FindString(rest))
	case node.Kind != yaml.ScalarNode:
		return from
	case node.Style&yaml.DoubleQuotedStyle != 0:
		return from + len(doubleQuoted.FindString(rest))
	case node.Style&yaml.SingleQuotedStyle != 0:
		return from + len(singleQuoted.FindString(rest))
	case node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		return t.unquotedEnd(t.lineEnd(from), node.Value)
	default:
		return t.unquotedEnd(from, node.Value)
	}
}

// isFlow reports whether a node is a map or a list in brackets.
func isFlow(node *yaml.Node) bool { return node.Style&yaml.FlowStyle != 0 }

// unquotedEnd returns the offset after an unquoted value that begins at or after an offset. Such a value differs from its
// text only in white space, so its words are found one by one.
func (t *Text) unquotedEnd(offset int, value string) int {
	for word := range strings.FieldsFuncSeq(value, unicode.IsSpace) {
		offset += max(0, strings.Index(t.content[offset:], word)) + len(word)
		offset = min(offset, len(t.content))
	}
	return offset
}

// lineStart returns where an offset's line begins.
func (t *Text) lineStart(offset int) int { return strings.LastIndexByte(t.content[:offset], '\n') + 1 }

// lineEnd returns the offset of the break that ends an offset's line.
func (t *Text) lineEnd(offset int) int {
	if i := strings.IndexAny(t.content[offset:], "\r\n"); i >= 0 {
		return offset + i
	}
	return len(t.content)
}

// nextLine returns where the line after an offset's line begins.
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

// dashOffset returns the offset of the dash before an item of a block list.
func (t *Text) dashOffset(item *yaml.Node) int {
	return max(0, strings.LastIndexByte(t.content[:t.Offset(item)], '-'))
}
