package declared

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/manifest"
	"github.com/driftscan/driftscan/scanner/internal/object"
	"github.com/driftscan/driftscan/scanner/internal/shape"
)

// Origin is the part of a chart that an object comes from.
type Origin string

// Only the manifest's objects carry Helm's markers.
const (
	FromManifest Origin = ""
	FromCRDs     Origin = "crds"
	FromHook     Origin = "hook"
)

// Object is one object that a release should hold.
type Object struct {
	manifest.Object
	Origin Origin
	// Owner is the release's name and target namespace, which is what Helm's markers say.
	Owner report.ReleaseRef

	// Siblings holds the release's custom resources, one of which can ask a controller to write to this object.
	Siblings []Object
	// EarlierCopies holds the objects of the same name that stand before this one in the manifest.
	EarlierCopies []*Object
}

// Objects gives parsed objects their origin and their release.
func Objects(parsed []manifest.Object, origin Origin, owner report.ReleaseRef) []Object {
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

// CustomResources returns those of the objects whose kind is not built in.
func CustomResources(objects []Object) (custom []Object) {
	for _, o := range objects {
		if shape.GoType(o.Kind) == nil {
			custom = append(custom, o)
		}
	}
	return custom
}

// HookObjects returns a hook's object, or the items of its list.
func HookObjects(hook helmstore.Hook, owner report.ReleaseRef) ([]Object, error) {
	parsed, err := manifest.Parse(hook.Manifest)
	if err != nil {
		return nil, fmt.Errorf("the hook in %s is no Kubernetes object", hook.Path)
	}
	for i := range parsed {
		parsed[i].Template = hook.Path
	}
	return Objects(parsed, FromHook, owner), nil
}

// AsSent returns the object's fields as Helm sends them to the server: with its markers, if it gets any.
func (o Object) AsSent() (object.Object, error) {
	decoded, err := o.Decode()
	if err == nil && o.Origin == FromManifest {
		decoded.Mark(o.Owner.Name, o.Owner.Namespace)
	}
	return decoded, err
}

// Resource returns the form in which a report names the object. Only the server knows whether its kind is namespaced.
func (o Object) Resource(namespaced bool) report.Resource {
	resource := report.Resource{APIVersion: o.Kind.GroupVersion().String(), Kind: o.Kind.Kind, Name: o.Name, Template: o.Template}
	if namespaced {
		resource.Namespace = cmp.Or(o.Namespace, o.Owner.Namespace)
	}
	return resource
}
