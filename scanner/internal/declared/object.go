package declared

import (
	"cmp"
	"slices"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/manifest"
	"github.com/driftscan/driftscan/scanner/internal/object"
	"github.com/driftscan/driftscan/scanner/internal/shape"
)

// Object is one object that a release should hold.
type Object struct {
	manifest.Object
	// Origin is empty for an object of the manifest.
	Origin report.Origin
	// IsUnverified is set for a hook's object if the revision in which the hook may have run is pruned. The object is
	// then as a later revision renders it.
	IsUnverified bool
	// Owner is the release's name and target namespace, which is what Helm's markers say.
	Owner report.ReleaseRef

	// Siblings holds the release's custom resources, one of which can ask a controller to write to this object.
	Siblings []Object
	// Definitions holds the objects of the release's crds folder.
	Definitions []Object
	// EarlierCopies holds the objects of the same name that stand before this one in the manifest.
	EarlierCopies []*Object
}

// Objects gives parsed objects their origin and their release.
func Objects(parsed []manifest.Object, origin report.Origin, owner report.ReleaseRef) []Object {
	objects := make([]Object, len(parsed))
	for i, o := range parsed {
		objects[i] = Object{Object: o, Origin: origin, Owner: owner}
	}
	return objects
}

// RestoredTo returns a release's objects as a restore into another namespace leaves them: those that name the release's
// own namespace have moved too.
func RestoredTo(namespace string, objects []Object) []Object {
	moved := slices.Clone(objects)
	for i := range moved {
		o := &moved[i]
		if o.Namespace == o.Owner.Namespace {
			o.Namespace = namespace
		}
		o.Owner.Namespace = namespace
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
		case o.Origin == "" && shape.GoType(o.Kind) == nil:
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

// AsSent returns the object's fields as Helm sends them to the server: with its markers, if it gets any.
func (o Object) AsSent() (object.Object, error) {
	decoded, err := o.Decode()
	if err == nil && o.Origin == "" {
		decoded.Mark(o.Owner.Name, o.Owner.Namespace)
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
		resource.Namespace = cmp.Or(o.Namespace, o.Owner.Namespace)
	}
	return resource
}
