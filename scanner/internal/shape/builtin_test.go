package shape

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"
)

func TestATypeThatAProgramRegistersIsNotBuiltIn(t *testing.T) {
	custom := schema.GroupVersionKind{Group: "example.test", Version: "v1", Kind: "Widget"}
	scheme.Scheme.AddKnownTypeWithName(custom, &metav1.PartialObjectMetadata{})

	if Of(custom).IsBuiltin() || !Of(schema.GroupVersionKind{Version: "v1", Kind: "Service"}).IsBuiltin() {
		t.Error("client-go's scheme decides what is built in")
	}
}

func TestHelmMergesThreeWay(t *testing.T) {
	for _, c := range []struct {
		apiVersion, kind string
		want             bool
	}{
		{"v1", "ConfigMap", true},
		{"networking.k8s.io/v1", "Ingress", true},
		{"apiextensions.k8s.io/v1", "CustomResourceDefinition", true},
		{"apiextensions.k8s.io/v1beta1", "CustomResourceDefinition", false},
		{"apiregistration.k8s.io/v1", "APIService", false},
		{"gateway.networking.k8s.io/v1", "Gateway", false},
	} {
		kind := schema.FromAPIVersionAndKind(c.apiVersion, c.kind)
		if got := HelmMergesThreeWay(kind); got != c.want {
			t.Errorf("%s: got %t", kind, got)
		}
	}
}
