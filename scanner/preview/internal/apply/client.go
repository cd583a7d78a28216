// Package apply works out what an object becomes when Helm writes it, with the libraries that Helm and the API server use
// for that, and without a request. The result lacks the defaults and the webhooks' edits that a server would add.
package apply

import (
	jsonpatch "github.com/evanphx/json-patch"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"

	"github.com/driftscan/driftscan/scanner/internal/shape"
)

// IsTwoWay reports whether a client-side upgrade patches a kind without regard to the live object.
// It does so for the kinds that Helm has no Go type for: custom resources, and APIServices.
func IsTwoWay(kind schema.GroupVersionKind) bool {
	return shape.GoType(kind) == nil || kind.Group == apiregistrationv1.GroupName
}

// ClientSide returns the live object after Helm's patch from the old manifest's object to the new one's. All are JSON.
// With alwaysThreeWay every kind is patched with regard to the live object, as by an install with --take-ownership.
func ClientSide(kind schema.GroupVersionKind, old, next, live []byte, alwaysThreeWay bool) ([]byte, error) {
	if IsTwoWay(kind) {
		patch, err := jsonpatch.CreateMergePatch(old, next)
		if alwaysThreeWay {
			patch, err = jsonmergepatch.CreateThreeWayJSONMergePatch(old, next, live)
		}
		if err != nil {
			return nil, err
		}
		return jsonpatch.MergePatch(live, patch)
	}
	strategies := strategicpatch.PatchMetaFromStruct{T: shape.GoType(kind)}
	patch, err := strategicpatch.CreateThreeWayMergePatch(old, next, live, strategies, true)
	if err != nil {
		return nil, err
	}
	return strategicpatch.StrategicMergePatchUsingLookupPatchMeta(live, patch, strategies)
}
