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

// HelmMergesThreeWay reports whether a client-side upgrade or rollback patches a kind with regard to the live object, and
// so puts an edited field back. Any other kind gets a JSON merge patch of what changed between the two manifests.
//
// Helm merges three ways the kinds that it has a Go type for, which includes a CustomResourceDefinition of v1. It sends a
// JSON merge patch for custom resources, APIServices, and a definition of v1beta1. Helm 4 does the same. Server-side
// apply, and an install with --take-ownership, regard the live object whatever the kind.
// See createPatch in https://github.com/helm/helm/blob/v3.22.1/pkg/kube/client.go, and kubernetesNativeScheme in
// https://github.com/helm/helm/blob/v3.22.1/pkg/kube/converter.go.
func HelmMergesThreeWay(kind schema.GroupVersionKind) bool {
	// builtinTypes lacks definitions of v1beta1, so only APIServices need an exception.
	return GoType(kind) != nil && kind.Group != apiregistrationv1.GroupName
}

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
	s := &Shape{holds: typeStruct, fields: map[string]*Shape{
		"metadata": reflector{}.shapeOf(reflect.TypeFor[metav1.ObjectMeta]()),
	}}
	s.neverCompare(uncomparedOfObject)
	return s
})
