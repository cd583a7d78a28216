package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
)

// Object is what rules can see of a release and one of its objects.
type Object struct {
	Cluster string
	Release report.ReleaseRef
	Chart   string
	// Revision is the release's newest, or 0 if that is not known.
	Revision int
	// Resource is zero where the subject is the release itself.
	Resource report.Resource
	// These are the manifest's, so that an edit cannot bring itself under a rule. Unlisted objects have only live labels.
	Labels, Annotations map[string]any
}

// Subject is a difference on its way to becoming a finding.
type Subject struct {
	*Object
	Type report.Type
	Path field.Path
	// Value is the live value; for a removal, the manifest's.
	Value    any
	Expected any
	Check    string
	// Digest hashes the values as a report shows them. Siblings returns the release's custom resources that may name
	// the object. Either can be nil.
	Digest   func() string
	Siblings func() []Sibling
	// Evidence and Holds can cost requests, so they are asked last.
	Evidence func() (report.Cause, string)
	Holds    func(Condition) bool

	// carried is set for what went only because the value around it was removed.
	carried bool
}

func (m *Match) matches(s *Subject) bool {
	return m.admitsObject(s.Object) && m.admitsPath(s.Path) && m.admitsChange(s) && (!m.Exact || !s.carried) &&
		(len(m.AnyOf) == 0 || slices.ContainsFunc(m.AnyOf, func(other Match) bool { return other.matches(s) })) &&
		m.admitsEvidence(s)
}

// mayMatchAt looks only at what is cheap to know.
func (m *Match) mayMatchAt(s *Subject, path field.Path) bool {
	return m.admitsPath(path) && m.admitsObject(s.Object) && (len(m.Type) == 0 || slices.Contains(m.Type, s.Type)) &&
		(len(m.AnyOf) == 0 || slices.ContainsFunc(m.AnyOf, func(other Match) bool { return other.mayMatchAt(s, path) }))
}

func (m *Match) admitsObject(o *Object) bool {
	r := &o.Resource
	if r.Kind == "" && len(m.Group)+len(m.Kind)+len(m.Name) > 0 {
		return false
	}
	if !admitsKind(m.Group, m.Kind, *r) || (len(m.Origin) > 0 && !slices.Contains(m.Origin, r.Origin)) {
		return false
	}
	for key, values := range m.Labels {
		if value, ok := o.Labels[key].(string); !ok || !values.match(value) {
			return false
		}
	}
	return m.Cluster.admit(o.Cluster) && m.Release.admit(o.Release.Name) && m.Chart.admit(o.Chart) && m.Name.admit(r.Name) &&
		(m.Namespace.admit(o.Release.Namespace) || (r.Namespace != "" && m.Namespace.match(r.Namespace)))
}

func admitsKind(groups, kinds Globs, r report.Resource) bool {
	if len(kinds) > 0 && !kinds.match(strings.ToLower(r.Kind)) {
		return false
	}
	group := r.Group()
	return groups.admit(group) || (group == "" && groups.match("core"))
}

func (m *Match) admitsPath(path field.Path) bool {
	if m.Exact && len(m.Field) > 0 {
		return m.Field.Match(path)
	}
	return len(m.Field) == 0 || m.Field.Cover(path)
}

func (m *Match) admitsChange(s *Subject) bool {
	switch {
	case !m.Check.admit(s.Check), len(m.Type) > 0 && !slices.Contains(m.Type, s.Type):
		return false
	case !m.Value.admitScalar(s.Value), !m.Expected.admitScalar(s.Expected), !m.Revision.admitScalar(s.Revision):
		return false
	case len(m.Mirror) > 0 && !isMirrored(s.Expected, s.Value, m.Mirror):
		return false
	case slices.ContainsFunc(m.Annotations, func(a Annotation) bool { return !a.isAmong(s.Annotations) }):
		return false
	case len(m.Digest) > 0 && (s.Digest == nil || !m.Digest.match(s.Digest())):
		return false
	default:
		return m.TargetOf == nil || m.TargetOf.matches(s)
	}
}

func (a Annotation) isAmong(annotations map[string]any) bool {
	for key, value := range annotations {
		if a.Key.Match(key) && a.Values.admitScalar(value) {
			return true
		}
	}
	return false
}

func (m *Match) admitsEvidence(s *Subject) bool {
	if len(m.Cause)+len(m.Manager) > 0 {
		cause, manager := s.Evidence()
		if (len(m.Cause) > 0 && !slices.Contains(m.Cause, cause)) || (len(m.Manager) > 0 && (manager == "" || !m.Manager.match(manager))) {
			return false
		}
	}
	return len(m.When) == 0 || slices.ContainsFunc(m.When, s.Holds)
}

func scalarText(value any) (string, bool) {
	switch value.(type) {
	case nil, map[string]any, []any:
		return "", false
	default:
		return fmt.Sprint(value), true
	}
}

// sameValue compares a rule's value with an object's. Scalars compare as text, since a rule's author cannot be
// expected to know that an annotation's true is a string.
func sameValue(rule, actual any) bool {
	switch want := rule.(type) {
	case map[string]any:
		got, ok := actual.(map[string]any)
		for key := range want {
			ok = ok && sameValue(want[key], got[key])
		}
		return ok && len(got) == len(want)
	case []any:
		got, ok := actual.([]any)
		return ok && slices.EqualFunc(want, got, sameValue)
	default:
		if rule == actual {
			return true
		}
		a, _ := scalarText(rule)
		b, ok := scalarText(actual)
		return ok && a == b
	}
}
