package rules

import (
	"maps"
	"regexp"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
)

// This file reads the keys that several sections share, apart from those that match, which are in match.go.

var validID = regexp.MustCompile(`^[A-Za-z0-9][\w.-]*$`)

// rule reads an entry that may have `id`, `reason` and the given keys. It reports whether it found no mistake.
func (p *parser) rule(n *yaml.Node, r *policy.Rule, more ...keyReaders) bool {
	keys := keyReaders{
		"reason": p.textInto(&r.Reason),
		"id": func(n *yaml.Node) {
			r.ID = p.text(n)
			if !validID.MatchString(r.ID) {
				p.fail(n, "bad id %q; use letters, digits, dots and dashes", r.ID)
			}
		},
	}
	for _, readers := range more {
		maps.Copy(keys, readers)
	}
	return p.mapping(n, keys)
}

// expiresKey returns the reader of `expires`.
func (p *parser) expiresKey(r *policy.Rule) keyReaders {
	return keyReaders{"expires": func(n *yaml.Node) {
		// Tools that rewrite YAML turn a date into its midnight.
		r.Expires = strings.TrimSuffix(p.text(n), "T00:00:00Z")
		if _, err := time.Parse(time.DateOnly, r.Expires); err != nil {
			p.fail(n, "bad date %q; write the rule's last day as YYYY-MM-DD", n.Value)
		}
	}}
}

// severityKey returns the reader of `severity`.
func (p *parser) severityKey(r *policy.Rule) keyReaders {
	parseSeverity := oneOf("severity", report.Severities()...)

	return keyReaders{"severity": func(n *yaml.Node) {
		severity, err := parseSeverity(p.text(n))
		if err != nil {
			p.fail(n, "%v", err)
		}
		r.Severity = severity
	}}
}

// require records the mistake "this rule needs WHAT" unless isMet.
func (p *parser) require(n *yaml.Node, isMet bool, what string) {
	if !isMet {
		p.fail(n, "this rule needs %s", what)
	}
}
