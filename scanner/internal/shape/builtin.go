package shape

import (
	"encoding/json"
	"maps"
	"reflect"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
)

// builtinTypes holds the Go type of each built-in kind. It is a scheme of our own, because any program that uses
// driftscan as a library can add its custom resources to client-go's.
var builtinTypes = sync.OnceValue(func() map[schema.GroupVersionKind]reflect.Type {
	private := runtime.NewScheme()
	utilruntime.Must(scheme.AddToScheme(private))
	utilruntime.Must(apiextensionsv1.AddToScheme(private))
	utilruntime.Must(apiregistrationv1.AddToScheme(private))
	return private.AllKnownTypes()
})

// GoType returns the Go type of a built-in kind, or nil for any other kind.
func GoType(kind schema.GroupVersionKind) reflect.Type { return builtinTypes()[kind] }

var types = struct {
	sync.Mutex
	reflector
}{reflector: reflector{}}

// Of returns the shape of a kind. For one that is not built in, it knows only what every object has.
func Of(gvk schema.GroupVersionKind) *Shape {
	t := GoType(gvk)
	if t == nil {
		return anyObject()
	}
	types.Lock()
	defer types.Unlock()
	return types.shape(t)
}

var anyObject = sync.OnceValue(func() *Shape {
	never := &Shape{kind: neverCompared}
	return &Shape{kind: structure, fields: map[string]*Shape{
		"apiVersion": never, "kind": never, "status": never, "metadata": reflector{}.shape(reflect.TypeFor[metav1.ObjectMeta]()),
	}}
})

// reflector remembers the shapes of structs, some of which hold themselves.
type reflector map[reflect.Type]*Shape

func (r reflector) shape(declared reflect.Type) *Shape {
	if known := r[declared]; known != nil {
		return known
	}
	t := declared
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	s := &Shape{goType: true, zeroIsAbsent: t == declared, kind: scalar}
	switch {
	case t == reflect.TypeFor[resource.Quantity]():
		s.kind = quantity
	case t == reflect.TypeFor[metav1.Time](), t == reflect.TypeFor[metav1.MicroTime]():
		s.kind = instant
	case t == reflect.TypeFor[intstr.IntOrString]():
	case t == reflect.TypeFor[apiextensionsv1.JSONSchemaPropsOrArray](), t == reflect.TypeFor[apiextensionsv1.JSONSchemaPropsOrBool]():
		return r.shape(reflect.TypeFor[*apiextensionsv1.JSONSchemaProps]())
	case reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()):
		return &Shape{}
	case t.Kind() == reflect.Float64:
		s.kind = float
	case t.Kind() == reflect.String:
		s.kind = text
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		s.kind = binary
	case t.Kind() == reflect.Slice:
		s.kind, s.elem, s.order = list, r.shape(t.Elem()), Unordered
	case t.Kind() == reflect.Map:
		s.kind, s.elem = dictionary, r.shape(t.Elem())
		if t == reflect.TypeFor[corev1.ResourceList]() {
			s.elem.toMilli = true
		}
	case t.Kind() == reflect.Struct:
		r[declared] = s
		s.kind, s.closed, s.fields, s.fold = structure, true, map[string]*Shape{}, folds[t]
		s.keepEmpty = t != declared && (t.NumField() == 0 || meaningfulWhenEmpty[t.Name()])
		r.addFields(s, t)
	}
	return s
}

func (r reflector) addFields(s *Shape, t reflect.Type) {
	for f := range t.Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch {
		case f.Anonymous && name == "":
			r.addFields(s, f.Type)
		case name != "" && name != "-":
			child := r.shape(f.Type)
			if child.kind == list {
				describeList(child, name, f)
			}
			s.fields[name] = child
		}
	}
	if _, isObject := t.FieldByName("TypeMeta"); isObject {
		maps.Copy(s.fields, skip("apiVersion", "kind", "status"))
	}
	if t == reflect.TypeFor[metav1.ObjectMeta]() {
		maps.Copy(s.fields, skip("uid", "resourceVersion", "generation", "selfLink", "creationTimestamp",
			"deletionTimestamp", "deletionGracePeriodSeconds", "managedFields"))
	}
}

func skip(names ...string) map[string]*Shape {
	fields := map[string]*Shape{}
	for _, name := range names {
		fields[name] = &Shape{kind: neverCompared}
	}
	return fields
}
