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
