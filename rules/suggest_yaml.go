package rules

import (
	"bytes"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/driftscan/driftscan/internal/display"
	"github.com/driftscan/driftscan/report"
)

const draftHeading = "# A draft: delete the rules for what should be fixed, and give a reason for the rest.\n"

// encodeDrafts returns the rule file that holds the drafts.
func encodeDrafts(drafts []*draft) ([]byte, error) {
	list := &yaml.Node{Kind: yaml.SequenceNode}
	for _, d := range drafts {
		node, err := d.node()
		if err != nil {
			return nil, err
		}
		list.Content = append(list.Content, node)
	}
	quoteUnprintable(list)

	out := bytes.NewBufferString(draftHeading)
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	err := encoder.Encode(map[string]*yaml.Node{"ignore": list})
	return escapeUnprintable(out.String()), err
}

// node returns the rule as YAML. A single object's keys stand in the rule itself. Several objects go under `anyOf`.
func (d *draft) node() (*yaml.Node, error) {
	rule := struct {
		Object draftObject   `yaml:",inline"`
		Change draftChange   `yaml:",inline"`
		AnyOf  []draftObject `yaml:"anyOf,omitempty"`
		Reason string        `yaml:"reason"`
	}{Change: d.change, Reason: draftReason}
	if len(d.objects) == 1 {
		rule.Object = d.objects[0]
	} else {
		rule.AnyOf = d.objects
	}

	var node yaml.Node
	if err := node.Encode(rule); err != nil {
		return nil, err
	}
	node.HeadComment = d.comment()

	// Only the value of `anyOf` has children. Each gets one line.
	for _, value := range node.Content {
		for _, object := range value.Content {
			object.Style = yaml.FlowStyle
		}
	}
	return &node, nil
}

// comment returns the line above the rule, which says what the rule hides.
func (d *draft) comment() string {
	comment := fmt.Sprintf("findings: %d, worst: %s", d.findings, d.worst)
	if d.change.Field != "" && d.change.Value == "" && d.change.Digest == "" {
		comment += ". The value is masked, so the rule also hides later edits to this field"
	}
	if d.change.Type == string(report.TypeUnlisted) {
		comment += ". The rule also hides later edits to an unlisted object"
	}
	if d.worst == report.Critical {
		comment += ". Fix this rather than accept it"
	}
	return comment
}

// quoteUnprintable puts double quotes around each text that escapeUnprintable will change. Only there does YAML read an
// escape as the character that it stands for.
func quoteUnprintable(n *yaml.Node) {
	if display.Escape(n.Value) != n.Value {
		n.Style = yaml.DoubleQuotedStyle
	}
	for _, child := range n.Content {
		quoteUnprintable(child)
	}
}

// escapeUnprintable escapes the characters that a terminal or a CI runner would act on, except the ends of lines.
func escapeUnprintable(text string) []byte {
	var out bytes.Buffer
	for line := range strings.Lines(text) {
		out.WriteString(display.Escape(strings.TrimSuffix(line, "\n")))
		out.WriteByte('\n')
	}
	return out.Bytes()
}
