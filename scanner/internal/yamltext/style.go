package yamltext

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// style is how a text is written, for what is added to it.
type style struct {
	newline string
	indent  int
	// indentsLists says that a list's dashes stand further in than its key.
	indentsLists bool
	isJSON       bool
}

// style goes by the first nested map and the first nested list.
func (t *Text) style() style {
	s := style{newline: "\n", indent: 2, indentsLists: true, isJSON: json.Valid([]byte(t.content)) && strings.Contains(t.content, `"`)}
	if strings.Contains(t.content, "\r\n") {
		s.newline = "\r\n"
	}

	seen := map[yaml.Kind]bool{}
	var visit func(parent *yaml.Node)
	visit = func(parent *yaml.Node) {
		for i, node := range parent.Content {
			isNested := parent.Kind == yaml.MappingNode && len(node.Content) > 0 && !isFlow(node) && i%2 == 1
			if isNested && !seen[node.Kind] {
				seen[node.Kind] = true
				keyColumn := parent.Content[i-1].Column
				if node.Kind == yaml.MappingNode {
					s.indent = min(max(node.Content[0].Column-keyColumn, 2), 8)
				} else {
					s.indentsLists = t.column(t.dash(node.Content[0])) >= keyColumn
				}
			}
			visit(node)
		}
	}
	for _, document := range t.Documents {
		visit(document)
	}
	return s
}

// block returns a value in block style, with each line indented and ended.
func (s style) block(value any, indent int) string {
	var out strings.Builder
	for line := range strings.Lines(s.encode(toNode(value))) {
		if line != "\n" {
			out.WriteString(strings.Repeat(" ", indent))
		}
		out.WriteString(strings.TrimSuffix(line, "\n") + s.newline)
	}
	return out.String()
}

// inline returns a value on one line, fit to stand inside brackets. A text gets the quotes that are asked for, or those
// that it needs.
func (s style) inline(value any, quotes yaml.Style) string {
	if s.isJSON {
		encoded, _ := json.Marshal(value) // it was JSON
		return string(encoded)
	}

	list := toNode([]any{value})
	list.Style = yaml.FlowStyle
	if node := list.Content[0]; node.Tag == "!!str" && quotes != 0 && !strings.Contains(node.Value, "\n") {
		node.Style = quotes
	}
	encoded := strings.TrimSpace(s.encode(list))
	return encoded[1 : len(encoded)-1]
}

func (s style) encode(node *yaml.Node) string {
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(s.indent)
	if !s.indentsLists {
		encoder.CompactSeqIndent()
	}
	_ = encoder.Encode(node) // as above
	return out.String()
}

// toNode returns a value as a person would write it: a map has its name first, and a text of several lines is a block.
func toNode(value any) *yaml.Node {
	node := new(yaml.Node)
	switch typed := value.(type) {
	case map[string]any:
		node.Kind = yaml.MappingNode
		for _, key := range slices.Sorted(maps.Keys(typed)) {
			at := len(node.Content)
			if key == "name" {
				at = 0
			}
			node.Content = slices.Insert(node.Content, at, toNode(key), toNode(typed[key]))
		}
	case []any:
		node.Kind = yaml.SequenceNode
		for _, item := range typed {
			node.Content = append(node.Content, toNode(item))
		}
	default:
		// A block that begins or ends in white space needs indicators, whose meaning depends on the lines around it.
		text, _ := value.(string)
		if inner := strings.TrimSuffix(text, "\n"); text == "\n" || inner != strings.TrimSpace(inner) {
			return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text, Style: yaml.DoubleQuotedStyle}
		}
		_ = node.Encode(value) // as above
	}
	return node
}
