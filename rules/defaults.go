package rules

import (
	"go.yaml.in/yaml/v3"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/policy"
)

// defaultsEntry reads an entry of defaults. One with `values` stands for a rule for each of them, all under one id.
func (p *parser) defaultsEntry(n *yaml.Node, r *policy.Rule) []*policy.Rule {
	var values []pair
	own := keyReaders{
		"field":  p.fieldsInto(&r.Match.Field),
		"value":  func(n *yaml.Node) { r.Default = p.jsonValue(n) },
		"values": func(n *yaml.Node) { values = p.pairs(n) },
	}
	if p.builtin {
		own["computed"] = p.textInto(&r.Computed)
	}
	if !p.rule(n, r, p.objectKeys(&r.Match), p.expiresKey(r), own) {
		return nil
	}

	if len(values) == 0 {
		hasValue := r.Default != nil || r.Computed != ""
		p.require(n, len(r.Match.Field) > 0 && hasValue, "a field and a value, or values")
		return []*policy.Rule{r}
	}

	p.require(n, r.Default == nil, "value or values, not both")
	var expanded []*policy.Rule
	for _, pair := range values {
		one := *r
		one.Match.Field = p.fieldsInside(r.Match.Field, pair.key)
		one.Default = p.jsonValue(pair.value)
		expanded = append(expanded, &one)
	}
	return expanded
}

// fieldsInside returns the patterns for a key of `values`, which is relative to each of the rule's own fields. If the
// rule has none, the key is a whole field.
func (p *parser) fieldsInside(parents field.Patterns, key *yaml.Node) field.Patterns {
	var patterns field.Patterns
	add := func(pattern field.Pattern, err error) {
		if err != nil {
			p.fail(key, "%v", err)
		}
		patterns = append(patterns, pattern)
	}

	if len(parents) == 0 {
		add(field.ParsePattern(key.Value))
	}
	for _, parent := range parents {
		add(parent.Extend(key.Value))
	}
	return patterns
}
