package saved

import (
	"context"
	"encoding/base64"
	"fmt"
	"maps"

	"github.com/go-json-experiment/json"
	"github.com/klauspost/compress/s2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/manifest"
	"github.com/driftscan/driftscan/scanner/internal/object"
	"github.com/driftscan/driftscan/scanner/internal/shape"
	"github.com/driftscan/driftscan/scanner/internal/source"
)

// pageBytes is how much of the objects, as they are held, a list unpacks at once.
const pageBytes = 1 << 20

// Cluster is a source.Source. Where files hold an object twice, the last one read counts.
type Cluster struct {
	objects map[schema.GroupVersionKind]map[place]stored
	schemas map[schema.GroupVersionKind]*shape.Schema
	// kinds and namespaces hold those that were saved. Helm's records do not show that the other Secrets were.
	kinds      map[schema.GroupKind]savedKind
	namespaces map[string]bool

	hasAuthors, hasRecords bool
}

type place struct{ namespace, name string }

type savedKind struct {
	namespaced bool
	// version is the one read last.
	version string
}

// stored is one object. Its JSON is held compressed, since all of a dump must stay in memory.
type stored struct {
	labels labels.Set
	packed []byte
}

func (s stored) json() []byte {
	data, _ := s2.Decode(nil, s.packed) // add has packed it
	return data
}

func newCluster() *Cluster {
	return &Cluster{
		objects:    map[schema.GroupVersionKind]map[place]stored{},
		schemas:    map[schema.GroupVersionKind]*shape.Schema{},
		kinds:      map[schema.GroupKind]savedKind{},
		namespaces: map[string]bool{},
	}
}

// HasAuthors reports whether any object was saved with its managedFields.
func (c *Cluster) HasAuthors() bool { return c.hasAuthors }

// HasRecords reports whether the files hold any of Helm's records.
func (c *Cluster) HasRecords() bool { return c.hasRecords }

// MayLack reports whether a namespace may have been left out of the files: they hold nothing of it, and do not show
// that it is gone.
func (c *Cluster) MayLack(namespace string) bool {
	all, hasNamespaces := c.objects[schema.GroupVersionKind{Version: "v1", Kind: "Namespace"}]
	_, exists := all[place{name: namespace}]
	return !c.namespaces[namespace] && (exists || !hasNamespaces)
}

func (c *Cluster) add(o manifest.Object) error {
	meta, err := metadataOf(o.JSON)
	if err != nil || o.IsGenerated {
		return fmt.Errorf("holds %s %s with metadata that no API server would return", o.Kind.Kind, o.Name)
	}
	if c.objects[o.Kind] == nil {
		c.objects[o.Kind] = map[place]stored{}
	}
	// The encoder's buffer is as large as its input, and is not kept.
	packed := append([]byte(nil), s2.Encode(nil, o.JSON)...)
	c.objects[o.Kind][place{o.Namespace, o.Name}] = stored{labels: meta.Labels, packed: packed}
	c.hasAuthors = c.hasAuthors || len(meta.ManagedFields) > 0

	if helmstore.IsRecord(source.Resource{Kind: o.Kind}, &meta) {
		c.hasRecords = true
		return nil
	}
	c.namespaces[o.Namespace] = true
	kind := o.Kind.GroupKind()
	c.kinds[kind] = savedKind{namespaced: c.kinds[kind].namespaced || o.Namespace != "", version: o.Kind.Version}
	if kind.Kind == "CustomResourceDefinition" {
		return c.addSchemas(o)
	}
	return nil
}

func metadataOf(data []byte) (metav1.ObjectMeta, error) {
	var head struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
	}
	err := json.Unmarshal(data, &head, object.Lenient...)
	return head.Metadata, err
}

func (c *Cluster) addSchemas(o manifest.Object) error {
	schemas, err := shape.SchemasOf(o.JSON)
	if err != nil {
		return fmt.Errorf("holds CustomResourceDefinition %s with a schema that no API server would return", o.Name)
	}
	maps.Copy(c.schemas, schemas)
	return nil
}

func notSaved(format string, args ...any) error {
	return source.Errorf(report.CodeNotChecked, format, args...)
}

// Resolve implements source.Source.
func (c *Cluster) Resolve(_ context.Context, kind schema.GroupVersionKind) (source.Resource, error) {
	if _, isSaved := c.kinds[kind.GroupKind()]; !isSaved {
		kind.Group = source.CurrentGroup(kind.GroupKind())
	}
	saved, isSaved := c.kinds[kind.GroupKind()]
	if !isSaved {
		return source.Resource{}, notSaved("the files hold no %s; save that kind too", kind.Kind)
	}
	if c.objects[kind] == nil {
		kind.Version = saved.version
	}
	return source.Resource{Kind: kind, Namespaced: saved.namespaced}, nil
}

// Get implements source.Source.
func (c *Cluster) Get(_ context.Context, resource source.Resource, namespace, name string) ([]byte, error) {
	at := place{namespace, name}
	if o, found := c.objects[resource.Kind][at]; found {
		return o.json(), nil
	}
	for kind, objects := range c.objects {
		if _, found := objects[at]; found && kind.GroupKind() == resource.Kind.GroupKind() {
			return nil, notSaved("it was saved at version %s and others of its kind at %s; save them all at one", kind.Version, resource.Kind.Version)
		}
	}
	if _, hasNamespaces := c.kinds[schema.GroupKind{Kind: "Namespace"}]; !hasNamespaces && !c.namespaces[namespace] {
		return nil, notSaved("the files hold no object of namespace %s; save that namespace too", namespace)
	}
	return nil, source.ErrNotFound
}

// List implements source.Source.
func (c *Cluster) List(ctx context.Context, resource source.Resource, query source.Query, page func([][]byte)) error {
	selector, err := labels.Parse(query.Selector)
	if err != nil {
		return err
	}
	objects := c.objects[resource.Kind]
	if at := (place{query.Namespace, query.Name}); query.Name != "" {
		objects = map[place]stored{at: objects[at]}
	}

	var items [][]byte
	bytes := 0
	for at, o := range objects {
		if o.packed == nil || (query.Namespace != "" && query.Namespace != at.namespace) || !selector.Matches(o.labels) {
			continue
		}
		if bytes > pageBytes {
			page(items)
			items = nil
			bytes = 0
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		items = append(items, o.json())
		bytes += len(items[len(items)-1])
	}
	page(items)
	return nil
}

// ListMetadata implements source.Source.
func (c *Cluster) ListMetadata(ctx context.Context, resource source.Resource, query source.Query, page func([]metav1.ObjectMeta)) error {
	return c.List(ctx, resource, query, func(items [][]byte) {
		metadata := make([]metav1.ObjectMeta, len(items))
		for i, item := range items {
			metadata[i], _ = metadataOf(item) // add has read it
		}
		page(metadata)
	})
}

// ListData implements source.Source. A value that is malformed is absent, which is an error for its release alone.
func (c *Cluster) ListData(ctx context.Context, resource source.Resource, query source.Query, key string, page func([]source.Data)) error {
	return c.List(ctx, resource, query, func(items [][]byte) {
		data := make([]source.Data, len(items))
		for i, item := range items {
			var holder struct {
				Metadata metav1.ObjectMeta `json:"metadata"`
				Data     map[string]any    `json:"data"`
			}
			_ = json.Unmarshal(item, &holder, object.Lenient...) // add has read the metadata
			text, _ := holder.Data[key].(string)

			data[i] = source.Data{ObjectMeta: holder.Metadata, Value: []byte(text)}
			if resource.Kind == source.Secrets.Kind {
				data[i].Value, _ = base64.StdEncoding.DecodeString(text)
			}
		}
		page(data)
	})
}

// Schema implements source.Source. For a built-in kind, its Go type stands in for the server.
func (c *Cluster) Schema(_ context.Context, kind schema.GroupVersionKind) (*shape.Shape, error) {
	if builtin := shape.Of(kind); builtin.IsBuiltin() {
		return builtin, nil
	}
	if c.schemas[kind] == nil {
		return nil, notSaved("the files hold no CustomResourceDefinition for it")
	}
	return shape.FromSchema(c.schemas[kind]), nil
}

// Forget implements source.Source.
func (*Cluster) Forget() {}
