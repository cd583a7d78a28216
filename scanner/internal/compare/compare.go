// Package compare turns a declared object and its live counterpart into findings: it normalises, diffs, attributes,
// applies the rules and masks. It sends no request itself; what it may need to know comes through Lookups.
package compare

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/declared"
	"github.com/driftscan/driftscan/scanner/internal/diff"
	"github.com/driftscan/driftscan/scanner/internal/mask"
	"github.com/driftscan/driftscan/scanner/internal/object"
	"github.com/driftscan/driftscan/scanner/internal/owners"
	"github.com/driftscan/driftscan/scanner/internal/present"
	"github.com/driftscan/driftscan/scanner/internal/shape"
)

// Settings are the same for a whole scan.
type Settings struct {
	Rules       *policy.Set
	Used        policy.Usage
	Secrets     mask.Mode
	Copies      *mask.Copies
	DiffContext int
	ShowIgnored bool
	// KeepsDrift has each Result say what lies behind its findings.
	KeepsDrift bool
}

// Lookups are asked only once a difference shows, since each can cost a request. Any of them can be nil.
type Lookups struct {
	// Schema returns what the server stores of a kind, or nil.
	Schema func(schema.GroupVersionKind) *shape.Shape
	// IsAutoscaled says whether an autoscaler accounts for the replicas; known is false if that cannot be found out.
	IsAutoscaled func(workload report.Resource, replicas int64) (scaled, known bool)
	// IsAggregating says whether an aggregated ClusterRole selects by a label with either value.
	IsAggregating func(role report.Resource, label string, declared, live any) bool
	// HasAggregatedRules says whether the roles that a ClusterRole's manifest selects grant each of its live rules.
	HasAggregatedRules func(role report.Resource, declared, live map[string]any) bool
	// Witnesses names the mutating webhooks and policies that match an object under any of the sets of labels; known is
	// false if they cannot be listed.
	Witnesses func(object report.Resource, labels ...map[string]any) (names []string, known bool)
	// GrantsAdmin says whether a binding's role is cluster-admin or its like.
	GrantsAdmin func(binding report.Resource, fields map[string]any) bool
	// Content returns the fields of an unlisted object, or nil if they cannot be read.
	Content func(report.Resource) map[string]any
	// NewerVersions returns an object as each failed or pending revision declares it, with nil for one that does not.
	// OlderVersions does the same for the revisions before the compared one. ok is false if some could not be fetched.
	NewerVersions, OlderVersions func(report.Resource) (versions []*declared.Object, ok bool)
}

// Release compares the objects of one release. It is safe for concurrent use.
type Release struct {
	Settings
	Lookups
	*declared.Release
}

// Result is what was found about some objects.
type Result struct {
	Findings []report.Finding
	Patches  []report.Patch
	// Accepted holds the ids of the findings that no built-in rule ignored. Only under ShowIgnored has Ignored any others.
	Ignored      []report.Finding
	IgnoredCount int
	Accepted     []string
	Checks       []report.Check
	Notes        []report.Note
	// Needs names the definitions of the crds folder without which the server drops a declared field.
	Needs []string
	// HasFilledKeys says that a controller has filled a declared key, and that this is no drift.
	HasFilledKeys bool
	// Drift is filled only under KeepsDrift.
	Drift []Drift
}

// Add joins another result to r.
func (r *Result) Add(other Result) {
	r.Findings = append(r.Findings, other.Findings...)
	r.Patches = append(r.Patches, other.Patches...)
	r.Ignored = append(r.Ignored, other.Ignored...)
	r.IgnoredCount += other.IgnoredCount
	r.Accepted = append(r.Accepted, other.Accepted...)
	r.Checks = append(r.Checks, other.Checks...)
	r.Notes = append(r.Notes, other.Notes...)
	r.Needs = append(r.Needs, other.Needs...)
	r.HasFilledKeys = r.HasFilledKeys || other.HasFilledKeys
	r.Drift = append(r.Drift, other.Drift...)
}

// Live is an object as the server returned it, at the version Kind. Comparing it changes Object.
type Live struct {
	object.Object
	Kind schema.GroupVersionKind
	JSON []byte
	// Copies finds the release's secrets, unless the Settings do. It can be nil.
	Copies *mask.Copies
}

// ErrOtherVersion says that an object could be read only at another API version, which has other fields.
var ErrOtherVersion = errors.New("the two versions have different fields")

// comparison is the work on one object. Declared and live are normalised, and either can be nil.
type comparison struct {
	*Release
	object         policy.Object
	declared, live map[string]any
	source         Live
	uid            string
	declaration    declared.Object
	// raw and written are the live and the declared object as they were before, and are decoded again when needed.
	raw, written map[string]any
	differ       diff.Differ
	masker       mask.Masker
	optOut       optOut

	owners                      owners.Table
	ownersParsed                bool
	newer, older, earlierCopies func() *revisions
	siblings                    func() []policy.Sibling

	verdicts []verdict
	result   Result
}

func (r *Release) begin(resource report.Resource, kind schema.GroupVersionKind) *comparison {
	c := &comparison{Release: r}
	c.object = policy.Object{Cluster: r.Entry.Cluster, Release: r.Entry.Ref(), Chart: r.Entry.Chart, Revision: r.Entry.Revision, Resource: resource}
	c.differ.Shape = shape.Of(kind)
	c.newer = sync.OnceValue(func() *revisions { return c.compareWith(r.NewerVersions) })
	c.older = sync.OnceValue(func() *revisions { return c.compareWith(r.OlderVersions) })
	c.earlierCopies = sync.OnceValue(func() *revisions {
		return c.compareWith(func(report.Resource) ([]*declared.Object, bool) { return c.declaration.EarlierCopies, true })
	})
	c.siblings = sync.OnceValue(c.siblingsThatNameIt)
	c.masker = mask.Masker{Rules: r.Rules, Object: &c.object, Shape: c.differ.Shape, Mode: r.Secrets, Copies: r.Copies}
	return c
}

// prepare returns a declared object as Helm sent it, normalised.
func (c *comparison) prepare(declaration declared.Object) (object.Object, error) {
	// A restore into another namespace can leave Helm's markers as they were.
	if c.RestoredFrom != "" && c.source.Annotation(object.ReleaseNamespaceAnnotation) == c.RestoredFrom {
		declaration.Owner.Namespace = c.RestoredFrom
	}
	decoded, err := declaration.AsSent()
	if err == nil {
		c.differ.Shape.Normalize(decoded.Fields)
	}
	return decoded, err
}

// declare sets the comparison's declared side.
func (c *comparison) declare(declaration declared.Object) error {
	decoded, err := c.prepare(declaration)
	c.declaration = declaration
	c.declared = decoded.Fields
	c.object.Labels = decoded.Labels()
	c.object.Annotations = field.Get[map[string]any](decoded.Fields, "metadata", "annotations")
	c.optOut, c.result.Notes = readOptOut(decoded, c.object.Resource)
	return err
}

// siblingsThatNameIt returns the release's custom resources that hold the object's name anywhere.
func (c *comparison) siblingsThatNameIt() (siblings []policy.Sibling) {
	name := present.JSON(c.object.Resource.Name)
	for _, sibling := range c.declaration.Siblings {
		if !bytes.Contains(sibling.JSON, name) || (sibling.Kind == c.declaration.Kind && sibling.Name == c.declaration.Name) {
			continue
		}
		// One that cannot be decoded is an error of its own.
		if decoded, err := sibling.Decode(); err == nil {
			siblings = append(siblings, policy.Sibling{Resource: sibling.Resource(true), Fields: decoded.Fields})
		}
	}
	return siblings
}

// pair begins the comparison of an object that exists.
func (r *Release) pair(resource report.Resource, declaration declared.Object, live Live) (*comparison, error) {
	c := r.begin(resource, live.Kind)
	c.source = live
	c.masker.Copies = cmp.Or(r.Copies, live.Copies)
	if err := c.declare(declaration); err != nil {
		return nil, err
	}
	c.live = live.Fields
	c.uid = field.Get[string](live.Fields, "metadata", "uid")
	c.differ.Shape.Normalize(c.live)
	return c, nil
}

// Compare returns the findings about the fields of an object that exists.
func (r *Release) Compare(resource report.Resource, declaration declared.Object, live Live) (Result, error) {
	c, err := r.pair(resource, declaration, live)
	if err != nil {
		return Result{}, err
	}

	changes, unstored := c.againstSchema(c.diff(c.declared))
	if len(unstored) > 0 && declaration.Kind != live.Kind {
		return Result{}, ErrOtherVersion
	}
	for _, change := range changes {
		c.judge(change, false)
	}
	for _, change := range unstored {
		c.judge(change, true)
		if name := c.definitionWith(change); name != "" {
			c.result.Needs = append(c.result.Needs, name)
		}
	}

	switch {
	case c.isDefinition():
		c.recogniseVersion()
	case declaration.IsUnverified:
		// What Helm wrote is not known, so only others' edits count, and nothing can be restored.
		c.verdicts = slices.DeleteFunc(c.verdicts, func(v verdict) bool {
			return v.evidence().cause != report.CauseManual && v.evidence().cause != report.CauseController
		})
		return c.finish(), nil
	}
	err = c.patch()
	return c.finish(), err
}
