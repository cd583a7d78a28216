package rules

import (
	"fmt"
	"regexp"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/internal/policy"
)

// attachmentEntry reads an entry of attachments. It stands for a rule for each of its kinds, all under one id.
func (p *parser) attachmentEntry(n *yaml.Node, r *policy.Rule) []*policy.Rule {
	var relation policy.Relation
	var apiVersion string
	var kinds []string
	own := keyReaders{
		"apiVersion":   p.textInto(&apiVersion),
		"kind":         listInto(p, &kinds, exactKind),
		"field":        p.fieldsInto(&relation.Field),
		"to":           p.textInto(&relation.To),
		"has":          p.fieldsInto(&relation.Has),
		"anyNamespace": p.boolInto(&relation.AnyNamespace),
	}
	if !p.rule(n, r, own) {
		return nil
	}

	groupVersion, err := schema.ParseGroupVersion(apiVersion)
	p.require(n, err == nil && groupVersion.Version != "", "an apiVersion, as an object gives it")
	p.require(n, len(kinds) > 0 && len(relation.Field) > 0, "a kind and a field")
	p.require(n, kindName.MatchString(relation.To), "to, with the kind that the field refers to")

	var expanded []*policy.Rule
	for _, kind := range kinds {
		one := *r
		one.Relation = new(relation)
		one.Relation.Kind = groupVersion.WithKind(kind)
		expanded = append(expanded, &one)
	}
	return expanded
}

var kindName = regexp.MustCompile(`^[A-Z][A-Za-z0-9]*$`)

// exactKind accepts a kind only as an object gives it. A glob or a plural would not do, since a scan has to ask the
// server for that kind.
func exactKind(text string) (string, error) {
	if !kindName.MatchString(text) {
		return "", fmt.Errorf("%q is no kind; write it as an object does, such as Ingress", text)
	}
	return text, nil
}
