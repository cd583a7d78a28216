// Package readonce reads each thing from a cluster once, however many previews ask for it and whenever they do. So a preview can
// also ask ahead for what it will need, and wait for several replies at once.
//
// An answer can be as old as the [Cache]. So list Helm's records before all else: a second look at those, past the cache, then shows
// whether Helm was at work since.
package readonce

import (
	"bytes"
	"context"
	"errors"
	"sync"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
)

const (
	// othersBytesPerNamespace is how much of other namespaces a list across the cluster may bring for each request that it saves.
	othersBytesPerNamespace = 256 << 10
	// widenedItemBytes bounds the size that the items of such a list are expected to have, of which one release's say little.
	widenedItemBytes = 2 << 10
)

// errNotKept says that an answer was given up on for its size.
var errNotKept = errors.New("the answer is too large to keep")

// Cache holds the answers of one server. It is safe for concurrent use.
type Cache struct {
	live *source.Live
	// ctx is that of every request, since an answer must not depend on who asked first.
	ctx        context.Context
	namespaces sets.Set[string]
	// room is how many more bytes may be kept.
	room  atomic.Int64
	ahead sync.WaitGroup

	objects  lists[[]byte]
	metadata lists[metav1.ObjectMeta]
	byName   parallel.Memo[source.Ref, []byte]
	version  func() (string, error)
}

// New returns an empty cache for the releases of some namespaces. Once it holds maxBytes, it passes new requests on.
func New(ctx context.Context, live *source.Live, namespaces []string, maxBytes int) *Cache {
	c := &Cache{live: live, ctx: ctx, namespaces: sets.New(namespaces...)}
	c.room.Store(int64(maxBytes))
	c.version = sync.OnceValues(func() (string, error) { return live.ServerVersion(ctx) })

	c.objects.read = live.List
	c.objects.describe = func(resource source.Resource, item []byte) (string, int) {
		return source.RefOf(resource, item).Namespace, len(item)
	}
	c.objects.detach = bytes.Clone

	c.metadata.read = live.ListMetadata
	c.metadata.describe = func(_ source.Resource, meta metav1.ObjectMeta) (string, int) { return meta.Namespace, meta.Size() }
	c.metadata.detach = func(meta metav1.ObjectMeta) metav1.ObjectMeta { return *meta.DeepCopy() }
	return c
}

// Ahead starts reads whose answers will be asked for later, which is also when their failure shows. It does nothing if the cache
// is full.
func (c *Cache) Ahead(read func()) {
	if c.room.Load() > 0 {
		c.ahead.Go(func() { _ = parallel.Guard(func() error { read(); return nil }) })
	}
}

// Wait waits for all that Ahead has started. End the cache's context first.
func (c *Cache) Wait() { c.ahead.Wait() }

// keep takes room for some bytes, and reports whether there was any left.
func (c *Cache) keep(size int) bool { return c.room.Add(-int64(size)) >= 0 }

// Reader returns a source for one release.
func (c *Cache) Reader() *Reader { return &Reader{Live: c.live, Cache: c} }

// Reader is a source that answers from a Cache. Its callers must not change what it gives them.
type Reader struct {
	*source.Live
	*Cache
	wantsFresh atomic.Bool
}

// Forget implements source.Source. This reader then asks the server for every object. What the client knows of kinds stays, since
// other readers are using it.
func (r *Reader) Forget() { r.wantsFresh.Store(true) }

// ServerVersion returns the version of Kubernetes.
func (r *Reader) ServerVersion() (string, error) { return r.version() }

// Get implements source.Source.
func (r *Reader) Get(ctx context.Context, resource source.Resource, namespace, name string) ([]byte, error) {
	if r.wantsFresh.Load() {
		return r.live.Get(ctx, resource, namespace, name)
	}

	var fresh []byte
	kept, err := r.byName.Get(source.Ref{Resource: resource, Namespace: namespace, Name: name}, func() (_ []byte, err error) {
		if fresh, err = r.live.Get(r.ctx, resource, namespace, name); err == nil && !r.keep(len(fresh)) {
			return nil, errNotKept
		}
		return fresh, err
	})
	switch {
	case fresh != nil:
		return fresh, nil
	case errors.Is(err, errNotKept):
		return r.live.Get(ctx, resource, namespace, name)
	default:
		return kept, err
	}
}

// List implements source.Source.
func (r *Reader) List(ctx context.Context, resource source.Resource, query source.Query, page func([][]byte)) error {
	return r.objects.list(ctx, r, listKey{resource, query}, page)
}

// ListMetadata implements source.Source.
func (r *Reader) ListMetadata(ctx context.Context, resource source.Resource, query source.Query, page func([]metav1.ObjectMeta)) error {
	return r.metadata.list(ctx, r, listKey{resource, query}, page)
}
