package rules

import (
	"cmp"
	"maps"
	"reflect"
	"regexp"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
)

// sections gives the code that reads an entry of each section into r, and returns the rules that it stands for.
func (p *parser) sections() map[policy.Section]func(n *yaml.Node, r *policy.Rule) []*policy.Rule {
	return map[policy.Section]func(*yaml.Node, *policy.Rule) []*policy.Rule{
		policy.Ignore:      p.waiver,
		policy.Excuse:      p.waiver,
		policy.Defaults:    p.defaults,
		policy.Severity:    p.severity,
		policy.Checks:      p.check,
		policy.Attachments: p.attachment,
		policy.Appliers:    p.managers,
		policy.Tools:       p.managers,
		policy.Secrets:     p.secret,
		policy.Harmless:    p.harmless,
		policy.Acknowledge: p.acknowledge,
	}
}

// waiver reads a rule that ignores or excuses.
func (p *parser) waiver(n *yaml.Node, r *policy.Rule) []*policy.Rule {
	if p.rule(n, r, p.matchKeys(&r.Match), p.expiry(r)) {
		p.need(n, r.Reason != "", "a reason")
		p.needMatch(n, &r.Match)
	}
	return []*policy.Rule{r}
}

func (p *parser) severity(n *yaml.Node, r *policy.Rule) []*policy.Rule {
	if p.rule(n, r, p.matchKeys(&r.Match), p.expiry(r), p.severityKey(r)) {
		p.need(n, r.Severity != "", "a severity")
		p.needMatch(n, &r.Match)
	}
	return []*policy.Rule{r}
}

func (p *parser) defaults(n *yaml.Node, r *policy.Rule) []*policy.Rule {
	var values []entry
	own := readers{
		"field":  p.fieldsInto(&r.Match.Field),
		"value":  func(n *yaml.Node) { r.Default = p.value(n) },
		"values": func(n *yaml.Node) { values = p.entries(n) },
	}
	if p.builtin {
		own["computed"] = p.textInto(&r.Computed)
	}
	if !p.rule(n, r, p.objectKeys(&r.Match), p.expiry(r), own) {
		return nil
	}
	if len(values) == 0 {
		p.need(n, len(r.Match.Field) > 0 && (r.Default != nil || r.Computed != ""), "a field and a value, or values")
		return []*policy.Rule{r}
	}
	p.need(n, r.Default == nil, "value or values, not both")
	var expanded []*policy.Rule
	for _, e := range values {
		one := *r
		one.Match.Field, one.Default = p.below(r.Match.Field, e.key), p.value(e.value)
		expanded = append(expanded, &one)
	}
	return expanded
}

// below returns the patterns for a field that is written relative to others.
func (p *parser) below(parents []field.Pattern, key *yaml.Node) []field.Pattern {
	sources := []string{key.Value}
	if len(parents) > 0 {
		sources = nil
	}
	for _, parent := range parents {
		separator := "."
		if strings.HasPrefix(parent.String(), "/") {
			separator = "/"
		}
		sources = append(sources, parent.String()+separator+key.Value)
	}
	var patterns []field.Pattern
	for _, source := range sources {
		pattern, err := field.ParsePattern(source)
		if err != nil {
			p.fail(key, "%v", err)
		}
		patterns = append(patterns, pattern)
	}
	return patterns
}

func (p *parser) check(n *yaml.Node, r *policy.Rule) []*policy.Rule {
	c := &r.Check
	own := readers{
		"title": p.textInto(&c.Title), "description": p.textInto(&c.Description), "help": p.textInto(&c.Help),
		"firm":  p.boolInto(&r.Firm),
		"safer": func(n *yaml.Node) { r.Safer = p.matches(n, "safer") },
	}
	keys := p.matchKeys(&r.Match)
	delete(keys, "check")
	if p.rule(n, r, keys, p.severityKey(r), own) {
		p.need(n, r.ID != r.Origin, "an id")
		p.need(n, r.Severity != "", "a severity")
		p.needMatch(n, &r.Match)
	}
	c.ID, c.Title = r.ID, cmp.Or(c.Title, r.Reason, r.ID)
	c.Description, c.Help = cmp.Or(c.Description, c.Title), cmp.Or(c.Help, policy.LastResort().Check.Help)
	r.Reason = ""
	return []*policy.Rule{r}
}

func (p *parser) managers(n *yaml.Node, r *policy.Rule) []*policy.Rule {
	read := listInto(p, &r.Match.Manager, newGlob)
	if resolve(n).Kind == yaml.ScalarNode {
		read(n)
		r.Reason = resolve(n).Value
	} else if p.rule(n, r, readers{"manager": read}) {
		p.need(n, len(r.Match.Manager) > 0, "a manager")
	}
	return []*policy.Rule{r}
}

func (p *parser) secret(n *yaml.Node, r *policy.Rule) []*policy.Rule {
	own := readers{
		"field":  p.fieldsInto(&r.Match.Field),
		"key":    listInto(p, &r.Keys, newLowerGlob),
		"except": listInto(p, &r.ExceptKeys, newLowerGlob),
	}
	if p.rule(n, r, p.objectKeys(&r.Match), own) {
		p.need(n, (len(r.Match.Field) > 0) != (len(r.Keys) > 0), "either a field or a key")
		p.need(n, len(r.ExceptKeys) == 0 || len(r.Keys) > 0, "a key for except to narrow")
	}
	return []*policy.Rule{r}
}

func (p *parser) harmless(n *yaml.Node, r *policy.Rule) []*policy.Rule {
	if p.rule(n, r, p.objectKeys(&r.Match), readers{"field": p.fieldsInto(&r.Match.Field)}) {
		p.need(n, len(r.Match.Field) > 0, "a field")
	}
	return []*policy.Rule{r}
}

func (p *parser) acknowledge(n *yaml.Node, r *policy.Rule) []*policy.Rule {
	keys := p.objectKeys(&r.Match)
	delete(keys, "labels")
	if p.rule(n, r, keys, p.expiry(r), readers{"code": listInto(p, &r.Codes, oneOf("error code", report.Codes()...))}) {
		p.need(n, len(r.Codes) > 0, "a code")
		p.need(n, len(r.Match.Release) > 0, "a release")
		p.need(n, r.Reason != "", "a reason")
		p.need(n, r.Expires != "", "an expiry, as expires: YYYY-MM-DD")
	}
	return []*policy.Rule{r}
}

var ruleID = regexp.MustCompile(`^[A-Za-z0-9][\w.-]*$`)

// rule reads the keys that every rule has, and those given. It reports whether it found no mistake.
func (p *parser) rule(n *yaml.Node, r *policy.Rule, more ...readers) bool {
	keys := readers{
		"reason": p.textInto(&r.Reason),
		"id": func(n *yaml.Node) {
			if r.ID = p.text(n); !ruleID.MatchString(r.ID) {
				p.fail(n, "bad id %q; use letters, digits, dots and dashes", r.ID)
			}
		},
	}
	for _, some := range more {
		maps.Copy(keys, some)
	}
	return p.mapping(n, keys)
}

func (p *parser) expiry(r *policy.Rule) readers {
	return readers{"expires": func(n *yaml.Node) {
		// Tools that rewrite YAML turn a date into its midnight.
		r.Expires = strings.TrimSuffix(p.text(n), "T00:00:00Z")
		if _, err := time.Parse(time.DateOnly, r.Expires); err != nil {
			p.fail(n, "bad date %q; write the rule's last day as YYYY-MM-DD", n.Value)
		}
	}}
}

func (p *parser) severityKey(r *policy.Rule) readers {
	return readers{"severity": func(n *yaml.Node) {
		var err error
		if r.Severity, err = oneOf("severity", report.Severities()...)(p.text(n)); err != nil {
			p.fail(n, "%v", err)
		}
	}}
}

func (p *parser) need(n *yaml.Node, present bool, what string) {
	if !present {
		p.fail(n, "this rule needs %s", what)
	}
}

func (p *parser) needMatch(n *yaml.Node, m *policy.Match) {
	p.need(n, !reflect.ValueOf(*m).IsZero(), "something to match, such as kind or field")
	p.need(n, !m.Exact || len(m.Field) > 0, "a field for exact to apply to")
}
