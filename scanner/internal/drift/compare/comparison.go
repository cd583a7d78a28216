package compare

import (
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/internal/policy"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
)

// comparison is the work on one object, or on a release as a whole. It is not safe for concurrent use.
type comparison struct {
	*Settings
	lookups   *Lookups
	release   *declared.Release
	operators *parallel.Memo[report.ObjectKey, []string]
	// desired is the comparer's Desired.
	desired []Drift

	// object names what is compared, in the form that rules see.
	object policy.Object
	// shape describes the object's kind. For a custom resource, findChanges can replace it with a fuller one.
	shape *shape.Shape
	// lacksSchema says that findChanges asked for the server's schema, and got none.
	lacksSchema bool
	// view returns the view that masks the object. Call it only once both sides are set.
	view   func() *mask.View
	optOut optOut

	// declaration and fetched are the two sides as the caller gave them. Either can be zero.
	declaration declared.Object
	fetched     Live
	// declared and live are their fields, normalised. Either can be nil.
	declared, live map[string]any
	// uid and created are the live object's, which normalising removes.
	uid, created string

	// These compare the live object with its other declarations, when they are first called.
	newer, older, earlierCopies func() *otherDeclarations
	// siblings calls siblingsThatNameIt once.
	siblings func() []policy.Sibling

	// These are caches. Read them through declaredAsWritten, liveAsStored and managedFields.
	cachedAsWritten, cachedAsStored map[string]any
	cachedManagedFields             object.ManagedFields
	hasParsedManagedFields          bool
	// cachedDigests is set for an attached object, whose comparisons share it.
	cachedDigests map[masking]string

	candidates []candidate
	result     Result
}

// newComparison returns a comparison that has neither side yet. For the release as a whole, both arguments are zero.
func (r *Comparer) newComparison(resource report.Resource, kind schema.GroupVersionKind) *comparison {
	c := &comparison{Settings: &r.Settings, lookups: &r.lookups, release: r.release, operators: &r.operators, shape: shape.Of(kind), object: r.subject}
	c.object.Resource = resource
	c.desired = r.Desired

	builtinShape := c.shape
	c.view = sync.OnceValue(func() *mask.View {
		if resource.Kind == "" {
			return r.Masker.Values()
		}
		return r.Masker.Object(&c.object, builtinShape, c.live, c.declared)
	})

	c.newer = sync.OnceValue(func() *otherDeclarations { return c.compareWithRevisions(r.lookups.InNewerRevisions) })
	c.older = sync.OnceValue(func() *otherDeclarations { return c.compareWithRevisions(r.lookups.InOlderRevisions) })
	c.earlierCopies = sync.OnceValue(func() *otherDeclarations { return c.compareWithEach(c.declaration.EarlierCopies) })
	c.siblings = sync.OnceValue(c.siblingsThatNameIt)
	return c
}

// newPairComparison returns the comparison of an object that is both declared and live, with both sides normalised.
func (r *Comparer) newPairComparison(resource report.Resource, declaration declared.Object, live Live) (*comparison, error) {
	c := r.newComparison(resource, live.Kind)
	c.fetched = live
	if err := c.setDeclared(declaration); err != nil {
		return nil, err
	}

	c.live = live.Fields
	c.uid = field.Get[string](live.Fields, "metadata", "uid")
	c.created = field.Get[string](live.Fields, "metadata", "creationTimestamp")
	c.shape.Normalize(c.live)
	return c, nil
}

// newUndeclaredComparison returns the comparison of a live object that the release does not declare. Nothing is diffed,
// so it is not normalised, and rules see its live labels.
func (r *Comparer) newUndeclaredComparison(resource report.Resource, live object.Object) *comparison {
	c := r.newComparison(resource, schema.GroupVersionKind{})
	c.fetched = Live{Object: live}
	c.live = live.Fields
	c.created = field.Get[string](live.Fields, "metadata", "creationTimestamp")
	c.object.Labels = live.Labels()
	return c
}

// setDeclared sets the declared side, and with it the labels, annotations and opt-outs that rules see.
func (c *comparison) setDeclared(declaration declared.Object) error {
	sent, err := c.normalizedAsSent(declaration)
	if err != nil {
		return err
	}

	c.declaration = declaration
	c.declared = sent.Fields
	c.object.Labels = sent.Labels()
	c.object.Annotations = field.Get[map[string]any](sent.Fields, "metadata", "annotations")
	c.optOut, c.result.Notes = readOptOut(sent, c.object.Resource, c.release.Exemptions)
	return nil
}

// normalizedAsSent returns a declared object as Helm sent it to the server, with its markers, and normalised.
func (c *comparison) normalizedAsSent(declaration declared.Object) (object.Object, error) {
	// A restore into another namespace can leave Helm's markers as they were.
	restoredFrom := c.release.RestoredFrom
	if restoredFrom != "" && c.fetched.Owner().TargetNamespace == restoredFrom {
		declaration.Owner.TargetNamespace = restoredFrom
	}

	sent, err := declaration.AsSent()
	if err != nil {
		return object.Object{}, err
	}
	c.shape.Normalize(sent.Fields)
	return sent, nil
}

// declaredAsWritten returns the declared object as the manifest has it: without Helm's markers, and with the empty
// values that normalising removes.
func (c *comparison) declaredAsWritten() map[string]any {
	if c.cachedAsWritten == nil {
		decoded, _ := c.declaration.Decode() // setDeclared has decoded it before
		c.cachedAsWritten = decoded.Fields
	}
	return c.cachedAsWritten
}

// liveAsStored returns the live object as the server holds it, not normalised.
func (c *comparison) liveAsStored() (map[string]any, error) {
	if c.cachedAsStored == nil {
		decoded, err := object.Decode(c.fetched.JSON)
		if err != nil {
			return nil, err
		}
		c.cachedAsStored = decoded.Fields
	}
	return c.cachedAsStored, nil
}

// managedFields returns the live object's entries. Unreadable ones count as none, which leaves a cause unknown.
func (c *comparison) managedFields() object.ManagedFields {
	if !c.hasParsedManagedFields {
		c.cachedManagedFields, _ = object.ParseManagedFields(c.fetched.ManagedFields)
		c.hasParsedManagedFields = true
	}
	return c.cachedManagedFields
}
