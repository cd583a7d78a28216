package rules

import (
	"fmt"
	"regexp"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/internal/policy"
)

// attachment reads a rule of the section attachments, which stands for one relation for each of its kinds.
func (p *parser) attachment(n *yaml.Node, r *policy.Rule) (expanded []*policy.Rule) {
	var relation policy.Relation
	var apiVersion string
	var kinds []string
	own := readers{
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
	api, err := schema.ParseGroupVersion(apiVersion)
	p.need(n, err == nil && api.Version != "", "an apiVersion, as an object gives it")
	p.need(n, len(kinds) > 0 && len(relation.Field) > 0, "a kind and a field")
	p.need(n, kindName.MatchString(relation.To), "to, with the kind that the field refers to")

	for _, kind := range kinds {
		one := *r
		one.Relation = new(relation)
		one.Relation.Kind = api.WithKind(kind)
		expanded = append(expanded, &one)
	}
	return expanded
}

var kindName = regexp.MustCompile(`^[A-Z][A-Za-z0-9]*$`)

// exactKind refuses a glob, since the kind has to be listed.
func exactKind(text string) (string, error) {
	if !kindName.MatchString(text) {
		return "", fmt.Errorf("%q is no kind; write it as an object does, such as Ingress", text)
	}
	return text, nil
}
