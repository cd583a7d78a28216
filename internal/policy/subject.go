package policy

import (
	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
)

// Object is what rules can see of a release and one of its objects.
type Object struct {
	Cluster string
	Release report.ReleaseRef
	// Chart is the chart's name.
	Chart string
	// Revision is the release's newest, or 0 if that is not known.
	Revision int
	// Resource names the object. It is zero where the subject is the release itself.
	Resource report.Resource
	// Labels and Annotations are the declared ones, so that an edit cannot bring itself under a rule. An unlisted
	// object has no manifest, so it has its live labels and no annotations.
	Labels, Annotations map[string]any
}

// Subject is what rules can see of one difference, before it becomes a finding.
type Subject struct {
	*Object
	Type report.Type
	// Path is the field that differs. It is empty for a difference of a whole object.
	Path field.Path
	// Value is the live value, or for a removal the declared one.
	Value any
	// Expected is the declared value.
	Expected any
	// Check is the id of the subject's check. It is empty until [Set.Check] has chosen one.
	Check string

	// Digests returns the hashes of the values as reports can show them. If it is nil, no rule with `digest` matches.
	Digests func() []string
	// Siblings returns the release's custom resources that may name the object as their target. If it is nil, no rule
	// with `targetOf` matches.
	Siblings func() []Sibling

	// Evidence returns the cause and the field manager, which is empty if none is known. Holds reports whether a
	// condition holds. Both can cost requests, so a rule calls them last.
	Evidence func() (report.Cause, string)
	Holds    func(Condition) bool

	// removedWithParent is set for a value that is gone only because the map or list around it was removed.
	removedWithParent bool
}
