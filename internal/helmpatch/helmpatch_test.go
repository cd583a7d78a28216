package helmpatch

import (
	"reflect"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
)

func TestIsThreeWay(t *testing.T) {
	for _, c := range []struct {
		apiVersion, kind string
		want             bool
	}{
		{"v1", "ConfigMap", true},
		{"v1", "Pod", true},
		{"networking.k8s.io/v1", "Ingress", true},
		{"apiextensions.k8s.io/v1", "CustomResourceDefinition", true},
		{"apiextensions.k8s.io/v1beta1", "CustomResourceDefinition", false},
		{"apiregistration.k8s.io/v1", "APIService", false},
		{"gateway.networking.k8s.io/v1", "Gateway", false},
		{"example.test/v1", "Widget", false},
		{"policy/v1beta1", "PodSecurityPolicy", false},
	} {
		if got := IsThreeWay(c.apiVersion, c.kind); got != c.want {
			t.Errorf("%s %s: got %t, want %t", c.apiVersion, c.kind, got, c.want)
		}
	}
}

func TestTheTableMatchesClientGosScheme(t *testing.T) {
	native := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(scheme.AddToScheme, apiextensionsv1.AddToScheme)
	if err := builder.AddToScheme(native); err != nil {
		t.Fatal(err)
	}

	isObject := map[schema.GroupVersionKind]bool{}
	for kind, goType := range native.AllKnownTypes() {
		// The scheme also has lists and the options of requests, which Helm never patches.
		_, isObject[kind] = reflect.New(goType).Interface().(metav1.Object)
		if isObject[kind] && !IsThreeWay(kind.ToAPIVersionAndKind()) {
			t.Errorf("add %s of %s to threeWayKinds", kind.Kind, kind.GroupVersion())
		}
	}

	for apiVersion, kinds := range threeWayKinds {
		for _, kind := range kinds {
			if !isObject[schema.FromAPIVersionAndKind(apiVersion, kind)] {
				t.Errorf("remove %s of %s from threeWayKinds", kind, apiVersion)
			}
		}
	}
}
