package declared

import (
	"cmp"
	"context"
	"slices"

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
	Owner        object.Owner

	// Siblings holds the release's custom resources and Namespaces, one of which can ask a controller to write to this object.
	Siblings []Object
	// Definitions holds the objects of the release's crds folder.
	Definitions []Object
	// EarlierCopies holds the objects of the same name that stand before this one in the manifest.
	EarlierCopies []*Object
}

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

// AsSent returns the object's fields as Helm sends them to the server: with its markers, if it gets any.
func (o Object) AsSent() (object.Object, error) {
	decoded, err := o.Decode()
	if err == nil && o.Origin == "" {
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
