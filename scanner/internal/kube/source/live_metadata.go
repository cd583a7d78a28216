package source

import (
	"bytes"
	"context"
	"encoding/json"

	"google.golang.org/protobuf/encoding/protowire"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Metadata and data come as protobuf where the server offers it. That spares both sides the JSON of managedFields, and
// a second layer of base64 on most of a scan's bytes.
const (
	acceptProtobuf = runtime.ContentTypeProtobuf
	asMetadataList = ";as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"
)

// protobufMagic begins a reply in Kubernetes' protobuf encoding. A runtime.Unknown follows it.
var protobufMagic = []byte("k8s\x00")

// ListMetadata implements Source.
func (c *Live) ListMetadata(ctx context.Context, resource Resource, query Query, page func([]metav1.ObjectMeta)) error {
	r := resourceRequest("list", resource, query.Namespace)
	r.accept = acceptProtobuf + asMetadataList + "," + acceptJSON + asMetadataList + "," + acceptJSON
	r.reusesBuffer = true

	return listPages(ctx, c, r, query, func(body []byte) ([]metav1.ObjectMeta, string, error) {
		var list metav1.PartialObjectMetadataList
		err := decodeList(body, &list)
		items := make([]metav1.ObjectMeta, len(list.Items))
		for i := range items {
			items[i] = list.Items[i].ObjectMeta
		}
		return items, list.Continue, err
	}, page)
}

// ListData implements Source.
func (c *Live) ListData(ctx context.Context, resource Resource, query Query, key string, page func([]Data)) error {
	r := resourceRequest("list", resource, query.Namespace)
	r.accept = acceptProtobuf + "," + acceptJSON
	r.reusesBuffer = true

	return listPages(ctx, c, r, query, func(body []byte) (items []Data, next string, err error) {
		if resource.Kind == Secrets.Kind {
			var list corev1.SecretList
			err = decodeList(body, &list)
			for _, secret := range list.Items {
				items = append(items, Data{ObjectMeta: secret.ObjectMeta, Value: secret.Data[key]})
			}
			return items, list.Continue, err
		}

		var list corev1.ConfigMapList
		err = decodeList(body, &list)
		for _, configMap := range list.Items {
			items = append(items, Data{ObjectMeta: configMap.ObjectMeta, Value: []byte(configMap.Data[key])})
		}
		return items, list.Continue, err
	}, page)
}

// protobufList is a list type of Kubernetes, which can be read from protobuf or from JSON.
type protobufList interface {
	runtime.Object
	Unmarshal(protobuf []byte) error
}

// decodeList reads a page in either encoding. It returns errGarbled for what is no list.
func decodeList(body []byte, list protobufList) error {
	message, isProtobuf := bytes.CutPrefix(body, protobufMagic)
	if !isProtobuf {
		if json.Unmarshal(body, list) != nil || !isListKind(list.GetObjectKind().GroupVersionKind().Kind) {
			return errGarbled
		}
		return nil
	}

	// runtime.Unknown would copy the list. Its first two fields are the type and the encoded object.
	var fields [2][]byte
	for i := range fields {
		_, _, tagLength := protowire.ConsumeTag(message)
		value, length := protowire.ConsumeBytes(message[max(0, tagLength):])
		if tagLength < 0 || length < 0 {
			return errGarbled
		}
		fields[i] = value
		message = message[tagLength+length:]
	}
	var listType runtime.TypeMeta
	if listType.Unmarshal(fields[0]) != nil || !isListKind(listType.Kind) {
		return errGarbled
	}
	return list.Unmarshal(fields[1])
}
