package plan

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/scanner/internal/kube/shape"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
)

// This file asks early, and all at once, for what the steps would ask for one after the other. It decides nothing: each step
// still makes its own request, and finds the answer or the error waiting.

// SearchAhead starts the lists in which the scan for drift looks for an installed release's unlisted objects.
func (c Cluster) SearchAhead(ctx context.Context, namespace string) {
	for _, resource := range source.Common {
		c.searchAhead(ctx, resource, namespace)
	}
}

func (c Cluster) searchAhead(ctx context.Context, resource source.Resource, namespace string) {
	if !resource.Namespaced {
		namespace = ""
	}
	c.Client.Ahead(func() {
		_ = c.Client.ListMetadata(ctx, resource, source.Query{Namespace: namespace}, func([]metav1.ObjectMeta) {})
	})
}

// FetchAhead starts to read the live objects of the current revision, and the search among their kinds.
func (c Cluster) FetchAhead(ctx context.Context, objects []declared.Object) {
	c.discoverAhead(ctx, objects)
	c.Client.Ahead(func() {
		wanted := source.Wanted{}
		isSearched := map[source.Ref]bool{}
		for _, o := range objects {
			_, ref, err := o.Locate(ctx, c.Client)
			if err != nil || o.IsGenerated {
				continue
			}
			wanted[ref] = len(o.JSON)
			if ref.Name = ""; !isSearched[ref] {
				isSearched[ref] = true
				c.searchAhead(ctx, ref.Resource, ref.Namespace)
			}
		}
		c.fetchAll(ctx, wanted)
	})
}

// discoverAhead starts to resolve the kinds of some objects.
func (c Cluster) discoverAhead(ctx context.Context, objects []declared.Object) {
	isAsked := map[schema.GroupVersionKind]bool{}
	for _, o := range objects {
		if !isAsked[o.Kind] {
			isAsked[o.Kind] = true
			c.Client.Ahead(func() { _, _ = c.Client.Resolve(ctx, o.Kind) })
		}
	}
}

// readSchemasAhead starts to read the schemas by which the writes of some objects are simulated and checked.
func (l loader) readSchemasAhead(ctx context.Context, objects []*plannedObject) {
	hasTypes, hasShape := map[schema.GroupVersionKind]bool{}, map[schema.GroupVersionKind]bool{}
	for _, o := range objects {
		if o.next == nil || !o.isServed() {
			continue
		}

		kind := o.kind()
		if l.op.isServerSide() && !hasTypes[kind] {
			hasTypes[kind] = true
			l.client.Ahead(func() { _, _ = l.schemas.typeConverter(ctx, kind) })
		}
		isCustom := !shape.Of(kind).IsBuiltin()
		if needsShape := isCustom && o.old != nil || !isCustom && l.op.isClientSide(); needsShape && o.isChangedByChart() && !hasShape[kind] {
			hasShape[kind] = true
			l.client.Ahead(func() { _, _ = l.client.Schema(ctx, kind) })
		}
	}
}
