package rules

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gobwas/glob"
	"go.yaml.in/yaml/v3"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/terminal"
	"github.com/driftscan/driftscan/report"
)

const draftReason = "TODO say why this is accepted"

var maskedKey = regexp.MustCompile(`<redacted>(?:#\d+)?`)

// draftChange is the part of a drafted rule that says what was changed, and by whom.
type draftChange struct {
	Cluster  string `yaml:"cluster"`
	Type     string `yaml:"type"`
	Check    string `yaml:"check"`
	Field    string `yaml:"field,omitempty"`
	Exact    bool   `yaml:"exact,omitempty"`
	Value    string `yaml:"value,omitempty"`
	Digest   string `yaml:"digest,omitempty"`
	Revision string `yaml:"revision,omitempty"`
	Cause    string `yaml:"cause,omitempty"`
	Manager  string `yaml:"manager,omitempty"`
}

// draftObject is the part that says where.
type draftObject struct {
	Namespace string `yaml:"namespace,omitempty"`
	Release   string `yaml:"release,omitempty"`
	Kind      string `yaml:"kind,omitempty"`
	Name      string `yaml:"name,omitempty"`
}

// draft is an ignore rule for one change, as it is written. It has either Object or AnyOf.
type draft struct {
	Object draftObject   `yaml:",inline"`
	Change draftChange   `yaml:",inline"`
	AnyOf  []draftObject `yaml:"anyOf,omitempty"`
	Reason string        `yaml:"reason"`

	findings int
	worst    report.Severity
}

// Suggest drafts a rule file that ignores every finding of a report, and no later edit that a report could tell from
// them. Each rule holds one change, with the objects that have it. A person is to read it, and give the reasons.
func Suggest(r *report.Report) ([]byte, error) {
	var drafts []*draft
	byChange := map[draftChange]*draft{}
	for i := range r.Findings {
		f := &r.Findings[i]
		change := changeOf(f, r)
		if byChange[change] == nil {
			byChange[change] = &draft{Change: change, Reason: draftReason, worst: f.Severity}
			drafts = append(drafts, byChange[change])
		}
		byChange[change].add(f)
	}
	slices.SortStableFunc(drafts, func(a, b *draft) int { return b.worst.Rank() - a.worst.Rank() })
	return write(drafts)
}

// changeOf pins all that a finding says of a change. A masked value is left open, so that a Secret can be rotated.
func changeOf(f *report.Finding, r *report.Report) draftChange {
	change := draftChange{
		Cluster: glob.QuoteMeta(f.Cluster),
		Type:    string(f.Type),
		Check:   f.Check,
		Cause:   string(f.Cause),
		Manager: glob.QuoteMeta(managerOf(f)),
	}
	subject := subjectOf(f, r)
	// A release's state passes with its revision. A difference from the desired state outlasts it.
	if f.Type == report.TypeRelease && !f.IsAgainstDesired() {
		change.Revision = strconv.Itoa(subject.Revision)
	}
	if f.Field == "" || f.IsRecordRewritten() {
		change.Digest = f.Digest
		return change
	}

	// A key that the report masks must match what it stands for.
	change.Field = maskedKey.ReplaceAllString(field.Literal(f.Field), "*")
	change.Exact = true
	text, isPlain := plainText(subject.Value)
	switch {
	case r.Unmasked:
		// Any of its values can be a secret, and a draft is to be committed.
	case isPlain:
		change.Value = glob.QuoteMeta(text)
	case !isWhollyMasked(f):
		change.Digest = digestOf(f)
	}
	return change
}

// plainText returns a value as a rule's `value` names it, if it can.
func plainText(value any) (text string, isPlain bool) {
	switch value.(type) {
	case nil, map[string]any, []any:
		return "", false
	default:
		text = fmt.Sprint(value)
		return text, text != "" && text == strings.TrimSpace(text) && !strings.Contains(text, "\n")
	}
}

// isWhollyMasked reports whether a finding shows nothing of its value but the size.
func isWhollyMasked(f *report.Finding) bool {
	shown := f.Actual
	if f.Type == report.TypeRemoved {
		shown = f.Expected
	}
	text, _ := decode(shown).(string)
	return f.Redacted && strings.HasPrefix(text, "<redacted") && strings.Index(text, ">") == len(text)-1
}

func (d *draft) add(f *report.Finding) {
	resource := cmp.Or(f.Resource, &report.Resource{})
	object := draftObject{
		Namespace: cmp.Or(resource.Namespace, f.Release.Namespace),
		Release:   f.Release.Name,
		Kind:      resource.Kind,
		Name:      glob.QuoteMeta(resource.Name),
	}
	if !slices.Contains(d.AnyOf, object) {
		d.AnyOf = append(d.AnyOf, object)
	}

	d.findings++
	if f.Severity.Rank() > d.worst.Rank() {
		d.worst = f.Severity
	}
}

func write(drafts []*draft) ([]byte, error) {
	list := &yaml.Node{Kind: yaml.SequenceNode}
	for _, d := range drafts {
		node, err := d.node()
		if err != nil {
			return nil, err
		}
		list.Content = append(list.Content, node)
	}

	out := bytes.NewBufferString("# A draft: delete the rules for what should be fixed, and give a reason for the rest.\n")
	quoteUnprintable(list)
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	err := encoder.Encode(map[string]*yaml.Node{"ignore": list})
	return printable(out.String()), err
}

// printable spells out the characters that a terminal or a CI runner would act on. quoteUnprintable has seen to it that
// they stand only between double quotes.
func printable(draft string) []byte {
	var out []byte
	for line := range strings.Lines(draft) {
		out = append(out, terminal.Escape(strings.TrimSuffix(line, "\n"))+"\n"...)
	}
	return out
}

func quoteUnprintable(n *yaml.Node) {
	if terminal.Escape(n.Value) != n.Value {
		n.Style = yaml.DoubleQuotedStyle
	}
	for _, child := range n.Content {
		quoteUnprintable(child)
	}
}

// node returns the rule with a comment on what it hides, and with each of several objects on one line.
func (d draft) node() (*yaml.Node, error) {
	if len(d.AnyOf) == 1 {
		d.Object = d.AnyOf[0]
		d.AnyOf = nil
	}
	var node yaml.Node
	if err := node.Encode(d); err != nil {
		return nil, err
	}
	for _, value := range node.Content {
		for _, object := range value.Content {
			object.Style = yaml.FlowStyle
		}
	}

	node.HeadComment = fmt.Sprintf("findings: %d, worst: %s", d.findings, d.worst)
	if d.Change.Field != "" && d.Change.Value == "" && d.Change.Digest == "" {
		node.HeadComment += ". The value is masked, so the rule also hides later edits to this field"
	}
	if d.Change.Type == string(report.TypeUnlisted) {
		node.HeadComment += ". The rule also hides later edits to an unlisted object"
	}
	if d.worst == report.Critical {
		node.HeadComment += ". Fix this rather than accept it"
	}
	return &node, nil
}
