package shape

import (
	"reflect"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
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

// builtinShapes holds the shapes that Of has built so far.
var (
	builtinShapes      = reflector{}
	builtinShapesMutex sync.Mutex
)

// Of returns the shape of a kind. For one that is not built in, the shape has only what every object has.
func Of(kind schema.GroupVersionKind) *Shape {
	t := GoType(kind)
	if t == nil {
		return anyObject()
	}

	builtinShapesMutex.Lock()
	defer builtinShapesMutex.Unlock()
	return builtinShapes.shapeOf(t)
}

// anyObject returns the shape of an object of an unknown kind.
var anyObject = sync.OnceValue(func() *Shape {
	s := &Shape{valueType: typeStruct, fields: map[string]*Shape{
		"metadata": reflector{}.shapeOf(reflect.TypeFor[metav1.ObjectMeta]()),
	}}
	s.neverCompare(uncomparedOfObject)
	return s
})
