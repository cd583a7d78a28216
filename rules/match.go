package rules

import (
	"maps"
	"reflect"

	"go.yaml.in/yaml/v3"

	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
)

// objectKeys returns the readers of the keys that select a release and its objects.
func (p *parser) objectKeys(m *policy.Match) keyReaders {
	return keyReaders{
		"cluster":   listInto(p, &m.Cluster, plainGlob),
		"namespace": listInto(p, &m.Namespace, namespaceGlob),
		"release":   listInto(p, &m.Release, releaseGlob),
		"chart":     listInto(p, &m.Chart, plainGlob),
		"group":     listInto(p, &m.Group, groupGlob),
		"kind":      listInto(p, &m.Kind, kindGlob),
		"name":      listInto(p, &m.Name, plainGlob),
		"labels":    func(n *yaml.Node) { m.Labels = p.labels(n) },
	}
}

// matchKeys returns the readers of the keys that select findings, which include those of objectKeys.
func (p *parser) matchKeys(m *policy.Match) keyReaders {
	causes := []report.Cause{
		report.CauseManual, report.CauseController, report.CauseHelm, report.CauseAdmission, report.CauseUnknown,
	}
	types := []report.Type{
		report.TypeChanged, report.TypeAdded, report.TypeRemoved,
		report.TypeMissing, report.TypeUnlisted, report.TypeAttached, report.TypeRelease,
	}

	keys := keyReaders{
		"field":       p.fieldsInto(&m.Field),
		"exact":       p.boolInto(&m.Exact),
		"manager":     listInto(p, &m.Manager, plainGlob),
		"check":       listInto(p, &m.Check, plainGlob),
		"value":       listInto(p, &m.Value, valueGlob),
		"expected":    listInto(p, &m.Expected, valueGlob),
		"when":        listInto(p, &m.When, oneOf("condition", policy.Conditions()...)),
		"cause":       listInto(p, &m.Cause, oneOf("cause", causes...)),
		"type":        listInto(p, &m.Type, oneOf("type", types...)),
		"origin":      listInto(p, &m.Origin, parseOrigin),
		"mirror":      listInto(p, &m.Mirror, mirrorGlob),
		"digest":      listInto(p, &m.Digest, plainGlob),
		"revision":    listInto(p, &m.Revision, plainGlob),
		"annotations": func(n *yaml.Node) { m.Annotations = p.annotations(n) },
		"targetOf":    func(n *yaml.Node) { m.TargetOf = p.targetOf(n) },
		"anyOf":       func(n *yaml.Node) { m.AnyOf = p.matchList(n, "anyOf") },
	}
	maps.Copy(keys, p.objectKeys(m))
	return keys
}

// requireMatch refuses a match that has no key, which would select everything, and one with `exact` but no field.
func (p *parser) requireMatch(n *yaml.Node, m *policy.Match) {
	p.require(n, !reflect.ValueOf(*m).IsZero(), "something to match, such as kind or field")
	p.require(n, !m.Exact || len(m.Field) > 0, "a field for exact to apply to")
}

// matchList reads the matches under `anyOf` or `safer`. key says which, for messages.
func (p *parser) matchList(n *yaml.Node, key string) []policy.Match {
	p.require(n, len(items(n)) > 0, "at least one entry under "+key)

	var matches []policy.Match
	for _, item := range items(n) {
		var match policy.Match
		if p.mapping(item, p.matchKeys(&match)) {
			p.requireMatch(item, &match)
		}
		matches = append(matches, match)
	}
	return matches
}

// labels reads a map from exact keys to globs for their values.
func (p *parser) labels(n *yaml.Node) map[string]policy.Globs {
	labels := map[string]policy.Globs{}
	for _, pair := range p.pairs(n) {
		var values policy.Globs
		listInto(p, &values, plainGlob)(pair.value)
		labels[pair.key.Value] = values
	}

	if n.Kind == yaml.MappingNode && len(labels) == 0 {
		p.fail(n, "give at least one label here, or remove the key")
	}
	return labels
}

// annotations reads a map in which both the keys and the values are globs.
func (p *parser) annotations(n *yaml.Node) []policy.AnnotationMatch {
	var annotations []policy.AnnotationMatch
	for _, pair := range p.pairs(n) {
		key, err := plainGlob(pair.key.Value)
		if err != nil {
			p.fail(pair.key, "%v", err)
		}

		var values policy.Globs
		listInto(p, &values, valueGlob)(pair.value)
		annotations = append(annotations, policy.AnnotationMatch{Key: key, Values: values})
	}

	if n.Kind == yaml.MappingNode && len(annotations) == 0 {
		p.fail(n, "give at least one annotation here, or remove the key")
	}
	return annotations
}
