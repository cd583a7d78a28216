package rules

import (
	"cmp"

	"go.yaml.in/yaml/v3"

	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
)

// entryReader reads one entry of a section into r, and returns the rules that the entry stands for. Mostly that is r
// alone.
//
// Each reader names the keys that its entries may have. If their values are sound, it says which of them are required.
// schemas/rules.schema.json says the same for editors.
type entryReader func(n *yaml.Node, r *policy.Rule) []*policy.Rule

// sections returns the reader for each section of a rule file.
func (p *parser) sections() map[policy.Section]entryReader {
	return map[policy.Section]entryReader{
		policy.SectionChecks:      p.checkEntry,
		policy.SectionIgnore:      p.ignoreOrExcuseEntry,
		policy.SectionSeverity:    p.severityEntry,
		policy.SectionExcuse:      p.ignoreOrExcuseEntry,
		policy.SectionDefaults:    p.defaultsEntry,
		policy.SectionAttachments: p.attachmentEntry,
		policy.SectionAppliers:    p.managerEntry,
		policy.SectionTools:       p.managerEntry,
		policy.SectionSecrets:     p.secretsEntry,
		policy.SectionHarmless:    p.harmlessEntry,
		policy.SectionAcknowledge: p.acknowledgeEntry,
	}
}

func (p *parser) checkEntry(n *yaml.Node, r *policy.Rule) []*policy.Rule {
	check := &r.Check
	own := keyReaders{
		"title":       p.textInto(&check.Title),
		"description": p.textInto(&check.Description),
		"help":        p.textInto(&check.Help),
		"firm":        p.boolInto(&r.Firm),
		"safer":       func(n *yaml.Node) { r.Safer = p.matchList(n, "safer") },
	}
	matchKeys := p.matchKeys(&r.Match)
	delete(matchKeys, "check") // a subject has no check until one of these has matched

	if p.rule(n, r, matchKeys, p.severityKey(r), own) {
		p.require(n, r.ID != r.Origin, "an id")
		p.require(n, r.Severity != "", "a severity")
		p.requireMatch(n, &r.Match)
	}

	// Dashboards need all three texts, so each has a fallback. A check's reason serves only as that of its title.
	check.ID = r.ID
	check.Title = cmp.Or(check.Title, r.Reason, r.ID)
	check.Description = cmp.Or(check.Description, check.Title)
	check.Help = cmp.Or(check.Help, policy.FallbackCheck().Check.Help)
	r.Reason = ""
	return []*policy.Rule{r}
}

func (p *parser) ignoreOrExcuseEntry(n *yaml.Node, r *policy.Rule) []*policy.Rule {
	if p.rule(n, r, p.matchKeys(&r.Match), p.expiresKey(r)) {
		p.require(n, r.Reason != "", "a reason")
		p.requireMatch(n, &r.Match)
	}
	return []*policy.Rule{r}
}

func (p *parser) severityEntry(n *yaml.Node, r *policy.Rule) []*policy.Rule {
	if p.rule(n, r, p.matchKeys(&r.Match), p.expiresKey(r), p.severityKey(r)) {
		p.require(n, r.Severity != "", "a severity")
		p.requireMatch(n, &r.Match)
	}
	return []*policy.Rule{r}
}

// managerEntry reads an entry of appliers or tools: a bare glob, or a rule with the key `manager`.
func (p *parser) managerEntry(n *yaml.Node, r *policy.Rule) []*policy.Rule {
	readManagers := listInto(p, &r.Match.Manager, plainGlob)

	if bare := followAlias(n); bare.Kind == yaml.ScalarNode {
		readManagers(n)
		r.Reason = bare.Value
	} else if p.rule(n, r, keyReaders{"manager": readManagers}) {
		p.require(n, len(r.Match.Manager) > 0, "a manager")
	}
	return []*policy.Rule{r}
}

func (p *parser) secretsEntry(n *yaml.Node, r *policy.Rule) []*policy.Rule {
	own := keyReaders{
		"field":  p.fieldsInto(&r.Match.Field),
		"key":    listInto(p, &r.Keys, lowerGlob),
		"except": listInto(p, &r.ExceptKeys, lowerGlob),
	}

	if p.rule(n, r, p.objectKeys(&r.Match), own) {
		hasField := len(r.Match.Field) > 0
		hasKey := len(r.Keys) > 0
		p.require(n, hasField != hasKey, "either a field or a key")
		p.require(n, len(r.ExceptKeys) == 0 || hasKey, "a key for except to narrow")
	}
	return []*policy.Rule{r}
}

func (p *parser) harmlessEntry(n *yaml.Node, r *policy.Rule) []*policy.Rule {
	own := keyReaders{"field": p.fieldsInto(&r.Match.Field)}

	if p.rule(n, r, p.objectKeys(&r.Match), own) {
		p.require(n, len(r.Match.Field) > 0, "a field")
	}
	return []*policy.Rule{r}
}

func (p *parser) acknowledgeEntry(n *yaml.Node, r *policy.Rule) []*policy.Rule {
	own := keyReaders{"code": listInto(p, &r.Codes, oneOf("error code", report.Codes()...))}
	objectKeys := p.objectKeys(&r.Match)
	delete(objectKeys, "labels") // an error names its object, but does not have its labels

	if p.rule(n, r, objectKeys, p.expiresKey(r), own) {
		p.require(n, len(r.Codes) > 0, "a code")
		p.require(n, len(r.Match.Release) > 0, "a release")
		p.require(n, r.Reason != "", "a reason")
		p.require(n, r.Expires != "", "an expiry, as expires: YYYY-MM-DD")
	}
	return []*policy.Rule{r}
}
