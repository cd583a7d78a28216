package rules

import (
	"maps"

	"go.yaml.in/yaml/v3"

	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
)

// objectKeys reads the keys that select objects.
func (p *parser) objectKeys(m *policy.Match) readers {
	return readers{
		"cluster":   listInto(p, &m.Cluster, newGlob),
		"namespace": listInto(p, &m.Namespace, nameGlob("give a namespace alone")),
		"release":   listInto(p, &m.Release, nameGlob("give the release's name alone, its namespace under namespace")),
		"chart":     listInto(p, &m.Chart, newGlob),
		"group":     listInto(p, &m.Group, groupGlob),
		"kind":      listInto(p, &m.Kind, kindGlob),
		"name":      listInto(p, &m.Name, newGlob),
		"labels": func(n *yaml.Node) {
			m.Labels = map[string]policy.Globs{}
			for _, label := range p.entries(n) {
				var values policy.Globs
				listInto(p, &values, newGlob)(label.value)
				m.Labels[label.key.Value] = values
			}
			if n.Kind == yaml.MappingNode && len(m.Labels) == 0 {
				p.fail(n, "give at least one label here, or remove the key")
			}
		},
	}
}

// matchKeys reads the keys that select findings.
func (p *parser) matchKeys(m *policy.Match) readers {
	keys := p.objectKeys(m)
	maps.Copy(keys, readers{
		"field":   p.fieldsInto(&m.Field),
		"exact":   p.boolInto(&m.Exact),
		"manager": listInto(p, &m.Manager, newGlob),
		"check":   listInto(p, &m.Check, newGlob),
		"value":   listInto(p, &m.Value, valueGlob),
		"when":    listInto(p, &m.When, oneOf("condition", policy.Conditions()...)),
		"cause": listInto(p, &m.Cause, oneOf("cause",
			report.CauseManual, report.CauseController, report.CauseHelm, report.CauseAdmission, report.CauseUnknown)),
		"type": listInto(p, &m.Type, oneOf("type",
			report.TypeChanged, report.TypeAdded, report.TypeRemoved, report.TypeMissing, report.TypeUnlisted, report.TypeAttached, report.TypeRelease)),
		"origin":      listInto(p, &m.Origin, parseOrigin),
		"expected":    listInto(p, &m.Expected, valueGlob),
		"mirror":      listInto(p, &m.Mirror, mirrorGlob),
		"digest":      listInto(p, &m.Digest, newGlob),
		"revision":    listInto(p, &m.Revision, newGlob),
		"annotations": func(n *yaml.Node) { m.Annotations = p.annotations(n) },
		"targetOf":    func(n *yaml.Node) { m.TargetOf = p.targeter(n) },
		"anyOf":       func(n *yaml.Node) { m.AnyOf = p.matches(n, "anyOf") },
	})
	return keys
}

// matches reads the list of matches under a key.
func (p *parser) matches(n *yaml.Node, key string) (all []policy.Match) {
	p.need(n, len(items(n)) > 0, "at least one entry under "+key)
	for _, item := range items(n) {
		var one policy.Match
		if p.mapping(item, p.matchKeys(&one)) {
			p.needMatch(item, &one)
		}
		all = append(all, one)
	}
	return all
}

func (p *parser) annotations(n *yaml.Node) (all []policy.Annotation) {
	for _, entry := range p.entries(n) {
		key, err := newGlob(entry.key.Value)
		if err != nil {
			p.fail(entry.key, "%v", err)
		}
		annotation := policy.Annotation{Key: key}
		listInto(p, &annotation.Values, valueGlob)(entry.value)
		all = append(all, annotation)
	}
	if n.Kind == yaml.MappingNode && len(all) == 0 {
		p.fail(n, "give at least one annotation here, or remove the key")
	}
	return all
}
