package rules

import (
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/policy"
)

// targetOf reads the value of the key `targetOf`.
func (p *parser) targetOf(n *yaml.Node) *policy.TargetMatch {
	t := &policy.TargetMatch{}
	keys := keyReaders{
		"group": listInto(p, &t.Group, groupGlob),
		"kind":  listInto(p, &t.Kind, kindGlob),
		"field": p.fieldsInto(&t.Field),
		"has":   p.fieldsInto(&t.Has),
		"value": listInto(p, &t.Value, valueGlob),
		"keys":  p.fieldsInto(&t.Keys),
		"min":   listInto(p, &t.Min, parseBound),
		"max":   listInto(p, &t.Max, parseBound),
	}

	if p.mapping(n, keys) {
		p.require(n, len(t.Field) > 0, "a field under targetOf, where the other object names its target")
		p.require(n, len(t.Value) == 0 || len(t.Has) > 0, "has under targetOf, for value to apply to")
	}
	return t
}

// parseBound reads a value of `min` or `max`: a number, or the field that holds one.
func parseBound(text string) (policy.Bound, error) {
	if number, err := strconv.ParseInt(text, 10, 64); err == nil {
		return policy.Bound{Number: number}, nil
	}

	pattern, err := field.ParsePattern(text)
	return policy.Bound{Field: field.Patterns{pattern}}, err
}
