package rules

import (
	"fmt"
	"regexp"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/internal/policy"
)

// attachmentEntry reads an entry of attachments. It stands for a rule for each of its kinds, all under one id.
func (p *parser) attachmentEntry(n *yaml.Node, r *policy.Rule) []*policy.Rule {
	var relation policy.Relation
	var apiVersion string
	var kinds []string
	own := keyReaders{
		"apiVersion":    p.textInto(&apiVersion),
		"kind":          listInto(p, &kinds, exactKind),
		"field":         p.fieldsInto(&relation.Field),
		"to":            p.textInto(&relation.To),
		"has":           p.fieldsInto(&relation.Has),
		"anyNamespace":  p.boolInto(&relation.AnyNamespace),
		"onlyIf":        func(n *yaml.Node) { relation.OnlyIf = p.states(n) },
		"fieldSelector": p.textInto(&relation.FieldSelector),
		"needsGrant":    p.boolInto(&relation.NeedsGrant),
		"roleAllows":    func(n *yaml.Node) { relation.RoleAllows = p.accesses(n) },
		"usualRoles":    listInto(p, &relation.UsualRoles, plainGlob),
	}
	if !p.rule(n, r, own) {
		return nil
	}

	groupVersion, err := schema.ParseGroupVersion(apiVersion)
	p.require(n, err == nil && groupVersion.Version != "", "an apiVersion, as an object gives it")
	p.require(n, len(kinds) > 0 && len(relation.Field) > 0, "a kind and a field")
	p.require(n, kindName.MatchString(relation.To), "to, with the kind that the field refers to")
	p.require(n, len(relation.UsualRoles) == 0 || len(relation.RoleAllows) > 0, "roleAllows for usualRoles to apply to")
	_, err = fields.ParseSelector(relation.FieldSelector)
	p.require(n, err == nil, "a fieldSelector as kubectl takes it, such as type=Opaque")

	var expanded []*policy.Rule
	for _, kind := range kinds {
		one := *r
		one.Relation = new(relation)
		one.Relation.Kind = groupVersion.WithKind(kind)
		expanded = append(expanded, &one)
	}
	return expanded
}

// states reads the entries under `onlyIf`.
func (p *parser) states(n *yaml.Node) []policy.State {
	p.require(n, len(items(n)) > 0, "at least one entry under onlyIf")

	var states []policy.State
	for _, item := range items(n) {
		var s policy.State
		if p.mapping(item, keyReaders{
			"has":   p.fieldsInto(&s.Has),
			"field": p.fieldsInto(&s.Field),
			"value": listInto(p, &s.Value, valueGlob),
		}) {
			isPaired := (len(s.Field) > 0) == (len(s.Value) > 0)
			p.require(item, isPaired && len(s.Has)+len(s.Field) > 0, "has, or a field and a value, in each entry under onlyIf")
		}
		states = append(states, s)
	}
	return states
}

// accesses reads the entries under `roleAllows`.
func (p *parser) accesses(n *yaml.Node) []policy.Access {
	p.require(n, len(items(n)) > 0, "at least one entry under roleAllows")

	var accesses []policy.Access
	for _, item := range items(n) {
		var a policy.Access
		if p.mapping(item, keyReaders{
			"verbs":       listInto(p, &a.Verbs, plainGlob),
			"group":       listInto(p, &a.Group, groupGlob),
			"resources":   listInto(p, &a.Resources, plainGlob),
			"except":      listInto(p, &a.Except, plainGlob),
			"exceptNames": listInto(p, &a.ExceptNames, plainGlob),
		}) {
			p.require(item, len(a.Verbs) > 0, "verbs in each entry under roleAllows")
		}
		accesses = append(accesses, a)
	}
	return accesses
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
