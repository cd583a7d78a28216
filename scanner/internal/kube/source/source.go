// Package source reads a cluster, and offers no way to write to one.
//
// A [Source] is an API server ([Live]) or the saved output of kubectl ([Saved]). A [Fetcher] reads many named objects from
// either in few requests. An [Error] is fit for a report: it names files and objects, and quotes no other content, which can
// be secret.
package source

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
)

// Source reads a cluster. It is safe for concurrent use.
//
// Each list calls page with a few megabytes at a time, and never concurrently. The callback may itself read from the
// Source. A list may start over, and so hand over an object twice.
type Source interface {
	Lister
	// Resolve finds the version at which a kind can be read. It returns ErrNotFound for a kind that does not exist.
	Resolve(ctx context.Context, kind schema.GroupVersionKind) (Resource, error)
	// Get returns the JSON of one object, or ErrNotFound.
	Get(ctx context.Context, resource Resource, namespace, name string) ([]byte, error)
	// List lists objects as JSON.
	List(ctx context.Context, resource Resource, query Query, page func(items [][]byte)) error
	// Schema returns what the server stores of a kind, or ErrNotFound.
	Schema(ctx context.Context, kind schema.GroupVersionKind) (*shape.Shape, error)
	// Forget drops what is known of kinds and schemas, which an upgrade can change. No other call may be under way.
	Forget()
}

// Lister is the part of a Source that is enough to read Helm's records.
type Lister interface {
	// ListMetadata lists only the metadata of objects.
	ListMetadata(ctx context.Context, resource Resource, query Query, page func([]metav1.ObjectMeta)) error
	// ListData lists Secrets or ConfigMaps with what they hold under one key.
	ListData(ctx context.Context, resource Resource, query Query, key string, page func([]Data)) error
}

// Query narrows a list. The zero value asks for every object.
type Query struct {
	// Namespace is empty for all namespaces.
	Namespace string
	// Name asks for the one object of that name. Unlike Get, it needs only the right to list.
	Name string
	// Selector is a label selector.
	Selector string
	// Fields is a field selector.
	Fields string
	// ItemBytes is the likely size of an item, by which the first page is sized. Zero stands for a small one.
	ItemBytes int
}

// Data is a Secret or ConfigMap with the value of one key, which is nil if it has no such key.
type Data struct {
	metav1.ObjectMeta
	Value []byte
}
