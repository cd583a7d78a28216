package yamltext

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// style is how a text is written. What is added to the text follows it.
type style struct {
	newline string
	// indent is the number of spaces for each level.
	indent int
	// indentsLists says that a list's dashes stand further in than its key.
	indentsLists bool
	isJSON       bool
}

// detectStyle returns the text's style. The first nested map sets the indent, and the first nested list that of lists.
func (t *Text) detectStyle() style {
	const (
		minIndent = 2
		maxIndent = 8
	)

	s := style{newline: "\n", indent: minIndent, indentsLists: true}
	s.isJSON = json.Valid([]byte(t.content)) && strings.Contains(t.content, `"`)
	if strings.Contains(t.content, "\r\n") {
		s.newline = "\r\n"
	}

	documents := &yaml.Node{Content: t.Documents}
	if key, nested := firstNested(documents, yaml.MappingNode); key != nil {
		s.indent = min(max(nested.Content[0].Column-key.Column, minIndent), maxIndent)
	}
	if key, nested := firstNested(documents, yaml.SequenceNode); key != nil {
		// A node's Column counts from 1 and column from 0, so they are equal if the dash is one further in.
		s.indentsLists = t.column(t.dashOffset(nested.Content[0])) >= key.Column
	}
	return s
}

// firstNested returns the first entry of a map, at any depth, whose value is a block of the given kind, or nils.
func firstNested(parent *yaml.Node, kind yaml.Kind) (key, value *yaml.Node) {
	for i, child := range parent.Content {
		isMapValue := parent.Kind == yaml.MappingNode && i%2 == 1
		isBlock := len(child.Content) > 0 && !isFlow(child)
		if isMapValue && isBlock && child.Kind == kind {
			return parent.Content[i-1], child
		}

		if key, value := firstNested(child, kind); key != nil {
			return key, value
		}
	}
	return nil, nil
}

// formatBlock returns a value in block style. Each line is indented by that many spaces, and has its line break.
func (s style) formatBlock(value any, indent int) string {
	var out strings.Builder
	for line := range strings.Lines(s.encode(toNode(value))) {
		if line != "\n" {
			out.WriteString(strings.Repeat(" ", indent))
		}
		out.WriteString(strings.TrimSuffix(line, "\n") + s.newline)
	}
	return out.String()
}

// formatInline returns a value on one line, fit to stand inside brackets. A text gets the given quotes, or if there are
// none, those that it needs.
func (s style) formatInline(value any, quotes yaml.Style) string {
	if s.isJSON {
		encoded, _ := json.Marshal(value) // values are untyped JSON
		return string(encoded)
	}

	// As the item of a flow list, a text is quoted wherever it would be misread inside brackets.
	list := toNode([]any{value})
	list.Style = yaml.FlowStyle
	item := list.Content[0]
	if item.Tag == "!!str" && quotes != 0 && !strings.Contains(item.Value, "\n") {
		item.Style = quotes
	}
	return withoutBrackets(strings.TrimSpace(s.encode(list)))
}

func withoutBrackets(flow string) string { return flow[1 : len(flow)-1] }

func (s style) encode(node *yaml.Node) string {
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(s.indent)
	if !s.indentsLists {
		encoder.CompactSeqIndent()
	}

	_ = encoder.Encode(node) // YAML can hold any JSON
	return out.String()
}

// toNode returns a value as a person would write it: a map has its name first, and a text of several lines is a block.
func toNode(value any) *yaml.Node {
	node := new(yaml.Node)
	switch typed := value.(type) {
	case map[string]any:
		node.Kind = yaml.MappingNode
		for _, key := range slices.Sorted(maps.Keys(typed)) {
			position := len(node.Content)
			if key == "name" {
				position = 0
			}
			node.Content = slices.Insert(node.Content, position, toNode(key), toNode(typed[key]))
		}
	case []any:
		node.Kind = yaml.SequenceNode
		for _, item := range typed {
			node.Content = append(node.Content, toNode(item))
		}
	default:
		// As a block, such a text would need indicators, whose meaning depends on the lines around it.
		if text, _ := value.(string); hasOuterSpace(text) {
			return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text, Style: yaml.DoubleQuotedStyle}
		}
		_ = node.Encode(value) // YAML can hold any JSON
	}
	return node
}

// hasOuterSpace reports whether a text begins or ends in white space, other than one line break after its last word.
func hasOuterSpace(text string) bool {
	inner := strings.TrimSuffix(text, "\n")
	return text == "\n" || inner != strings.TrimSpace(inner)
}
