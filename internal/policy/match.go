package policy

import (
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
)

// Match holds the keys by which a rule selects subjects, each under its name in a rule file. Every key that is set must
// match, and within a key one alternative is enough. The zero Match selects everything.
type Match struct {
	// Namespace can match either that of the release's records or that of the object.
	Cluster, Namespace, Release, Chart Globs
	// Kind is in lower case, and the core Group is called core. A release itself matches none of these three.
	Group, Kind, Name Globs
	Labels            map[string]Globs

	// Field matches the fields that it names and everything inside them, or with Exact only those fields.
	Field field.Patterns
	Exact bool

	// Manager is matched against the field manager, and Check against the id of the subject's check.
	Manager, Check Globs
	// Value and Expected are matched against the Subject's fields of those names.
	Value, Expected Globs
	// Mirror holds the registries under which the declared image may stand.
	Mirror           Globs
	Digest, Revision Globs
	// Annotations must all match.
	Annotations []AnnotationMatch
	TargetOf    *TargetMatch
	Cause       []report.Cause
	Type        []report.Type
	// Origin holds "" for the manifest.
	Origin []report.Origin
	When   []Condition

	// AnyOf holds further matches, of which one must hold too.
	AnyOf []Match
}

// AnnotationMatch selects the objects that declare an annotation with such a key and one of such values.
type AnnotationMatch struct {
	Key    Glob
	Values Globs
}

// matches reports whether m selects a subject. The order matters: what can cost requests comes last.
func (m *Match) matches(s *Subject) bool {
	if !m.matchesObject(s.Object) || !m.matchesPath(s.Path) || !m.matchesChange(s) {
		return false
	}
	// An exact rule is about a change to that very field, which the removal of its parent is not.
	if m.Exact && s.removedWithParent {
		return false
	}
	if len(m.AnyOf) > 0 && !slices.ContainsFunc(m.AnyOf, func(other Match) bool { return other.matches(s) }) {
		return false
	}
	return m.matchesAuthor(s) && m.matchesConditions(s)
}

// mayMatchAt reports whether m could select a change of the subject's object and type at another path. It looks at no
// value and no evidence, so only false is certain.
func (m *Match) mayMatchAt(s *Subject, path field.Path) bool {
	if !m.matchesPath(path) || !m.matchesObject(s.Object) || !isAllowed(s.Type, m.Type) {
		return false
	}
	return len(m.AnyOf) == 0 || slices.ContainsFunc(m.AnyOf, func(other Match) bool { return other.mayMatchAt(s, path) })
}

// matchesObject applies the keys that select a release and an object.
func (m *Match) matchesObject(o *Object) bool {
	return m.matchesResource(&o.Resource) && m.matchesLabels(o.Labels) && m.matchesRelease(o)
}

func (m *Match) matchesResource(r *report.Resource) bool {
	isRelease := r.Kind == ""
	if isRelease && len(m.Group)+len(m.Kind)+len(m.Name) > 0 {
		return false
	}
	return matchesGroupKind(m.Group, m.Kind, r) && isAllowed(r.Origin, m.Origin) && m.Name.allow(r.Name)
}

func matchesGroupKind(groups, kinds Globs, r *report.Resource) bool {
	if len(kinds) > 0 && !kinds.match(strings.ToLower(r.Kind)) {
		return false
	}
	group := r.Group()
	return groups.allow(group) || (group == "" && groups.match("core"))
}

func (m *Match) matchesLabels(labels map[string]any) bool {
	for key, values := range m.Labels {
		value, isSet := labels[key].(string)
		if !isSet || !values.match(value) {
			return false
		}
	}
	return true
}

func (m *Match) matchesRelease(o *Object) bool {
	if !m.Cluster.allow(o.Cluster) || !m.Release.allow(o.Release.Name) || !m.Chart.allow(o.Chart) {
		return false
	}

	// A release's objects need not be in the namespace of its records, as under Flux. A rule can name either.
	if m.Namespace.allow(o.Release.Namespace) {
		return true
	}
	return o.Resource.Namespace != "" && m.Namespace.match(o.Resource.Namespace)
}

// matchesPath applies `field` and `exact`.
func (m *Match) matchesPath(path field.Path) bool {
	switch {
	case len(m.Field) == 0:
		return true
	case m.Exact:
		return m.Field.Match(path)
	default:
		return m.Field.Cover(path)
	}
}

// matchesChange applies the remaining keys that cost no request.
func (m *Match) matchesChange(s *Subject) bool {
	if !m.Check.allow(s.Check) || !isAllowed(s.Type, m.Type) {
		return false
	}
	if !m.Value.allowScalar(s.Value) || !m.Expected.allowScalar(s.Expected) || !m.Revision.allowScalar(s.Revision) {
		return false
	}
	if len(m.Mirror) > 0 && !isMirrored(s.Expected, s.Value, m.Mirror) {
		return false
	}
	for _, annotation := range m.Annotations {
		if !annotation.matches(s.Annotations) {
			return false
		}
	}
	if len(m.Digest) > 0 && (s.Digests == nil || !slices.ContainsFunc(s.Digests(), m.Digest.match)) {
		return false
	}
	return m.TargetOf == nil || m.TargetOf.matches(s)
}

func (a AnnotationMatch) matches(annotations map[string]any) bool {
	for key, value := range annotations {
		if a.Key.Match(key) && a.Values.allowScalar(value) {
			return true
		}
	}
	return false
}

// matchesAuthor applies `cause` and `manager`, and asks for the evidence only if one of them is set. An unknown manager
// matches no glob, not even *.
func (m *Match) matchesAuthor(s *Subject) bool {
	if len(m.Cause) == 0 && len(m.Manager) == 0 {
		return true
	}

	cause, manager := s.Evidence()
	if !isAllowed(cause, m.Cause) {
		return false
	}
	return len(m.Manager) == 0 || (manager != "" && m.Manager.match(manager))
}

// matchesConditions applies `when`.
func (m *Match) matchesConditions(s *Subject) bool {
	return len(m.When) == 0 || slices.ContainsFunc(m.When, s.Holds)
}

// isAllowed reports whether a value passes an optional key: the key lists nothing, or lists the value.
func isAllowed[T comparable](value T, listed []T) bool {
	return len(listed) == 0 || slices.Contains(listed, value)
}
