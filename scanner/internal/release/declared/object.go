package declared

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
)

// Object is one object that a release should hold.
type Object struct {
	object.Encoded
	// Origin is empty for an object of the manifest.
	Origin report.Origin
	// IsUnverified is set for a hook's object if the revision in which the hook may have run is pruned. The object is
	// then as a later revision renders it.
	IsUnverified bool
	// Owner has no Name if the deployer puts no markers on the object.
	Owner object.Owner

	// Known says how much of the declaration the JSON is. Presence says whether the object should exist, and Verdict what the
	// deployer itself makes of the live one. All three are zero for an object of Helm's manifest, since Helm keeps that and watches nothing.
	Known    Extent
	Presence Presence
	Verdict  Verdict
	// HasLostField says that something besides the Verdict points to a write which left no owner, as a removal does.
	HasLostField bool
	// AppliedAt is when a server-side apply of the object began, which took a share in every declared field. AgreedAt is when the
	// deployer last found the object in sync with a newer source than it applied. Either can be zero.
	AppliedAt, AgreedAt time.Time
	// Synced is what the report's coverage says of an Application's object, but for its Resource.
	Synced report.SyncedObject

	// Siblings holds the release's custom resources and Namespaces, one of which can ask a controller to write to this object.
	Siblings []Object
	// Definitions holds the objects of the release's crds folder.
	Definitions []Object
	// EarlierCopies holds the objects of the same name that stand before this one in the manifest.
	EarlierCopies []*Object
}

// Extent is how much is known of what an object should be.
type Extent int

const (
	// Whole is all of it.
	Whole Extent = iota
	// OwnedFields is the fields that the deployer still owns. Any other live field may have replaced a declared one, and a
	// declared field that was removed has left no trace.
	OwnedFields
	// OnlyName is for an object that is absent, or of which the deployer owns nothing.
	OnlyName
)

// Presence is whether an object should exist.
type Presence int

const (
	// Required is for an object that was deployed.
	Required Presence = iota
	// Transient is for one that was deployed, and may have been meant to go.
	Transient
	// Unconfirmed is for one that the last deploy left out, and an earlier one may have made.
	Unconfirmed
	// Planned is for one that has probably not been deployed yet.
	Planned
	// LeftOver is for one that the release no longer declares.
	LeftOver
	// Kept is for such a one that is meant to stay.
	Kept
)

// IsDeclared reports whether the release still declares the object.
func (p Presence) IsDeclared() bool { return p != LeftOver && p != Kept }

// Verdict is what a deployer that watches an object says of it. Each says more than the one before.
type Verdict int

const (
	// NoVerdict is also for an object that is in sync.
	NoVerdict Verdict = iota
	// Differs says that the object differs from a source which may not be the deployed one.
	Differs
	// DoubtfullyOutOfSync is OutOfSync for an object of which the deployer is known to say that without cause.
	DoubtfullyOutOfSync
	// OutOfSync says that the object differs from what was deployed.
	OutOfSync
)

// Objects gives parsed objects their origin and their release.
func Objects(parsed []object.Encoded, origin report.Origin, owner object.Owner) []Object {
	objects := make([]Object, len(parsed))
	for i, o := range parsed {
		objects[i] = Object{Encoded: o, Origin: origin, Owner: owner}
	}
	return objects
}

// RestoredTo returns a release's objects as a restore into another namespace leaves them: those that name the release's
// own namespace have moved too.
func RestoredTo(namespace string, objects []Object) []Object {
	moved := slices.Clone(objects)
	for i := range moved {
		o := &moved[i]
		if o.Namespace == o.Owner.TargetNamespace {
			o.Namespace = namespace
		}
		o.Owner.TargetNamespace = namespace
	}
	return moved
}

// LinkSiblings sets Siblings and Definitions on each of a release's objects.
func LinkSiblings(objects []Object) {
	var custom, definitions []Object
	for _, o := range objects {
		switch {
		case o.Origin == report.OriginCRDs:
			definitions = append(definitions, o)
		case o.Origin == "" && (shape.GoType(o.Kind) == nil || o.Kind == source.Namespaces.Kind):
			custom = append(custom, o)
		}
	}

	for i := range objects {
		objects[i].Siblings = custom
		objects[i].Definitions = definitions
	}
}

// IsSecret reports whether the object is a Secret.
func (o Object) IsSecret() bool { return o.Kind.Group == "" && o.Kind.Kind == "Secret" }

// AsSent returns the object's fields as they were sent to the server: with Helm's markers, if it gets any.
func (o Object) AsSent() (object.Object, error) {
	decoded, err := o.Decode()
	if err == nil && o.Origin == "" && o.Owner.Name != "" {
		decoded.Mark(o.Owner)
	}
	return decoded, err
}

// Resource returns the form in which a report names the object. Only the server knows whether its kind is namespaced.
func (o Object) Resource(namespaced bool) report.Resource {
	resource := report.Resource{
		APIVersion: o.Kind.GroupVersion().String(),
		Kind:       o.Kind.Kind,
		Name:       o.Name,
		Template:   o.Template,
		Origin:     o.Origin,
	}
	if namespaced {
		resource.Namespace = cmp.Or(o.Namespace, o.Owner.TargetNamespace)
	}
	return resource
}

// Locate returns how a report names the object, and where it is read. If its kind cannot be resolved, it returns
// the error with a name for the report all the same, and guesses whether the kind has namespaces.
func (o Object) Locate(ctx context.Context, from source.Source) (report.Resource, source.Ref, error) {
	served, err := from.Resolve(ctx, o.Kind)
	if err != nil {
		return o.Resource(source.IsLikelyNamespaced(o.Kind.GroupKind())), source.Ref{}, err
	}
	resource := o.Resource(served.Namespaced)
	return resource, source.Ref{Resource: served, Namespace: resource.Namespace, Name: o.Name}, nil
}
