package source

import (
	"context"
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
)

// This file has the methods of Source.

// pageBytes is about how much JSON a list decompresses for one page.
const pageBytes = 1 << 20

// notSaved returns the error for something that the files cannot tell. A scan reports that as not checked, not as missing.
func notSaved(format string, args ...any) error {
	return Errorf(report.CodeNotChecked, format, args...)
}

// Resolve returns a kind at the given version, or else at the one that was saved. It fails if no object of the kind was
// saved, since the files cannot show that a kind does not exist.
func (c *Saved) Resolve(_ context.Context, kind schema.GroupVersionKind) (Resource, error) {
	if _, isSaved := c.kinds[kind.GroupKind()]; !isSaved {
		kind.Group = CurrentGroup(kind)
	}
	saved, isSaved := c.kinds[kind.GroupKind()]
	if !isSaved {
		return Resource{}, notSaved("the files hold no %s; save that kind too", kind.Kind)
	}

	if c.objects[kind] == nil {
		kind.Version = saved.version
	}
	return Resource{Kind: kind, Namespaced: saved.namespaced}, nil
}

// Get returns the JSON of one object. It returns ErrNotFound only if the files would hold the object had it
// existed, and another error if it was saved at another version or its namespace was not saved.
func (c *Saved) Get(_ context.Context, resource Resource, namespace, name string) ([]byte, error) {
	key := types.NamespacedName{Namespace: namespace, Name: name}
	if o, found := c.objects[resource.Kind][key]; found {
		return o.json(), nil
	}

	for kind, objects := range c.objects {
		if _, found := objects[key]; found && kind.GroupKind() == resource.Kind.GroupKind() {
			return nil, notSaved("it was saved at version %s and others of its kind at %s; save them all at one",
				kind.Version, resource.Kind.Version)
		}
	}

	_, hasNamespaceObjects := c.kinds[Namespaces.Kind.GroupKind()]
	if !hasNamespaceObjects && !c.namespaces[namespace] {
		return nil, notSaved("the files hold no object of namespace %s; save that namespace too", namespace)
	}
	return nil, ErrNotFound
}

// UID returns the UID of the kube-system namespace, or "" if that was not saved.
func (c *Saved) UID(ctx context.Context) string {
	item, _ := c.Get(ctx, Namespaces, "", metav1.NamespaceSystem)
	metadata, _ := decodeMetadata(item)
	return string(metadata.UID)
}

// List calls page with the JSON of the objects that match a query, in no fixed order. The last page can be empty.
func (c *Saved) List(ctx context.Context, resource Resource, query Query, page func([][]byte)) error {
	selector, err := labels.Parse(query.Selector)
	if err != nil {
		return err
	}
	byFields, err := fields.ParseSelector(query.Fields)
	if err != nil {
		return err
	}

	var items [][]byte
	size := 0
	for key, o := range c.candidates(resource, query) {
		isInNamespace := query.Namespace == "" || query.Namespace == key.Namespace
		if !isInNamespace || !selector.Matches(o.labels) || !o.matchesFields(byFields) {
			continue
		}

		if size > pageBytes {
			page(items)
			items = nil
			size = 0
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}

		item := o.json()
		items = append(items, item)
		size += len(item)
	}

	page(items)
	return nil
}

// matchesFields reports whether an object matches a field selector. As on a server, an absent field equals "".
func (s storedObject) matchesFields(selector fields.Selector) bool {
	if selector.Empty() {
		return true
	}

	var decoded any
	_ = json.Unmarshal(s.json(), &decoded, object.Lenient...) // add has decoded it
	values := fields.Set{}
	for _, term := range selector.Requirements() {
		if value := field.Get[any](decoded, strings.Split(term.Field, ".")...); value != nil {
			values[term.Field] = fmt.Sprint(value)
		}
	}
	return selector.Matches(values)
}

// candidates returns all objects of a kind, or, if the query gives a name, only the one with that name.
func (c *Saved) candidates(resource Resource, query Query) map[types.NamespacedName]storedObject {
	objects := c.objects[resource.Kind]
	if query.Name == "" {
		return objects
	}

	key := types.NamespacedName{Namespace: query.Namespace, Name: query.Name}
	if o, found := objects[key]; found {
		return map[types.NamespacedName]storedObject{key: o}
	}
	return nil
}

// ListMetadata is like List, but gives only each object's metadata.
func (c *Saved) ListMetadata(
	ctx context.Context, resource Resource, query Query, page func([]metav1.ObjectMeta),
) error {
	return c.List(ctx, resource, query, func(items [][]byte) {
		metadata := make([]metav1.ObjectMeta, len(items))
		for i, item := range items {
			metadata[i], _ = decodeMetadata(item) // add has decoded it
		}
		page(metadata)
	})
}

// ListData is like List for Secrets or ConfigMaps, but gives only each one's metadata and its value under a key.
func (c *Saved) ListData(
	ctx context.Context, resource Resource, query Query, key string, page func([]Data),
) error {
	isBase64 := resource.Kind == Secrets.Kind
	return c.List(ctx, resource, query, func(items [][]byte) {
		data := make([]Data, len(items))
		for i, item := range items {
			data[i] = decodeData(item, key, isBase64)
		}
		page(data)
	})
}

// decodeData returns the metadata of a Secret or ConfigMap, and its value under a key. A malformed value does not fail
// the list: it comes out empty or cut short, which is an error for its own release alone. That is why this does not
// decode into corev1.Secret.
func decodeData(item []byte, key string, isBase64 bool) Data {
	var decoded struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
		Data     map[string]any    `json:"data"`
	}
	_ = json.Unmarshal(item, &decoded, object.Lenient...) // add has decoded the metadata
	text, _ := decoded.Data[key].(string)

	if isBase64 {
		value, _ := base64.StdEncoding.DecodeString(text)
		return Data{ObjectMeta: decoded.Metadata, Value: value}
	}
	return Data{ObjectMeta: decoded.Metadata, Value: []byte(text)}
}

// Schema returns the shape of a custom resource from its saved CRD. For a built-in kind, the Go type stands in for the
// server's schema.
func (c *Saved) Schema(_ context.Context, kind schema.GroupVersionKind) (*shape.Shape, error) {
	if builtin := shape.Of(kind); builtin.IsBuiltin() {
		return builtin, nil
	}
	if c.schemas[kind] == nil {
		return nil, notSaved("the files hold no CustomResourceDefinition for it")
	}
	return shape.FromSchema(c.schemas[kind]), nil
}

// Forget does nothing, since saved kinds and schemas do not change.
func (*Saved) Forget() {}
