package render

import (
	"cmp"
	"slices"
	"sync"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
)

// Key is the place of a declared object in a rendering, where a hook can have the name of an object of the manifest. It has
// a namespace whatever its kind, since only the API server knows which kinds are namespaced.
type Key struct {
	report.ObjectKey
	Origin report.Origin
}

// KeyOf returns an object's key. An object that names no namespace gets that of its release.
func KeyOf(o declared.Object) Key {
	return Key{ObjectKey: o.Resource(true).Key(), Origin: o.Origin}
}

func compareKeys(a, b Key) int {
	return cmp.Or(
		cmp.Compare(a.Kind, b.Kind),
		cmp.Compare(a.Namespace, b.Namespace),
		cmp.Compare(a.Name, b.Name),
		cmp.Compare(a.Group, b.Group),
		cmp.Compare(a.Origin, b.Origin),
	)
}

// Object is a declared object that is decoded only when its fields are first needed.
type Object struct {
	declared.Object
	// Fields returns the object as Helm sends it, normalised. All callers share the result, and must not change it.
	Fields func() map[string]any
}

// Rendering holds the objects and hooks that a chart rendered, without its tests.
type Rendering map[Key]*Object

// NewRendering returns the rendering that holds some objects. Of two objects with the same key, the last counts.
func NewRendering(objects []declared.Object) Rendering {
	rendering := make(Rendering, len(objects))
	for _, o := range objects {
		fields := sync.OnceValue(func() map[string]any {
			decoded, _ := o.AsSent() // an object that is too deep to decode has no fields
			shape.Of(o.Kind).Normalize(decoded.Fields)
			return decoded.Fields
		})
		rendering[KeyOf(o)] = &Object{Object: o, Fields: fields}
	}
	return rendering
}

// At returns the value of an object's field, or nil if the rendering lacks the object or the field.
func (r Rendering) At(key Key, path field.Path) any {
	o := r[key]
	if o == nil {
		return nil
	}
	value, _ := path.Lookup(o.Fields())
	return value
}

// HookObjects returns the objects of some hooks, leaving out the hooks that run only as tests.
func HookObjects(hooks []helmstore.Hook, owner object.Owner) []declared.Object {
	var objects []declared.Object
	for _, hook := range hooks {
		runsOutsideTests := slices.ContainsFunc(hook.Events, func(event string) bool { return event != "test" })
		if runsOutsideTests {
			found, _ := declared.HookObjects(hook, owner) // Helm fails on a malformed hook only when it runs it
			objects = append(objects, found...)
		}
	}
	return objects
}
