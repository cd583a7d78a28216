package readonce

import (
	"context"
	"errors"

	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
)

// lists holds the lists whose items have one form.
type lists[T any] struct {
	read func(context.Context, source.Resource, source.Query, func([]T)) error
	// describe returns an item's namespace and size, and detach a copy that does not keep its page in memory.
	describe func(source.Resource, T) (namespace string, size int)
	detach   func(T) T

	// asked holds the lists as they were asked for, and widened those that were read across the cluster instead. Both have
	// the items under the namespace of the query that they answer.
	asked, widened parallel.Memo[listKey, map[string][]T]
}

type listKey struct {
	resource source.Resource
	query    source.Query
}

// list answers a query in the first of three ways that works: from a list across the cluster that serves all of the cache's
// namespaces, from a list of its own that is kept, or straight from the server.
func (l *lists[T]) list(ctx context.Context, r *Reader, asked listKey, page func([]T)) error {
	query := asked.query
	if r.wantsFresh.Load() {
		return l.read(ctx, asked.resource, query, page)
	}

	key := asked
	key.query.ItemBytes = 0
	// No Secret of another namespace is read. Even its metadata can hold its content, in the annotation of `kubectl apply`.
	mayWiden := asked.resource != source.Secrets && query.Name == ""
	if mayWiden && len(r.namespaces) > source.FewNamespaces && r.namespaces.Has(query.Namespace) {
		wide := key
		wide.query.Namespace = ""
		items, err := l.widened.Get(wide, func() (map[string][]T, error) {
			wide.query.ItemBytes = min(query.ItemBytes, widenedItemBytes)
			return l.collect(r.Cache, wide, true)
		})
		if err == nil {
			page(items[query.Namespace])
			return nil
		}
	}

	items, err := l.asked.Get(key, func() (map[string][]T, error) { return l.collect(r.Cache, asked, false) })
	if errors.Is(err, errNotKept) {
		return l.read(ctx, asked.resource, query, page)
	}
	page(items[query.Namespace])
	return err
}

// collect reads a list to its end. It gives up with errNotKept if the items do not fit into the cache, or if a widened list brings
// more of other namespaces than it is worth.
func (l *lists[T]) collect(c *Cache, key listKey, isWidened bool) (map[string][]T, error) {
	if c.room.Load() <= 0 {
		return nil, errNotKept
	}
	ctx, stop := context.WithCancel(c.ctx)
	defer stop()

	items := map[string][]T{}
	fits, othersBytes := true, 0
	err := l.read(ctx, key.resource, key.query, func(page []T) {
		for _, item := range page {
			namespace, size := l.describe(key.resource, item)
			if !isWidened {
				namespace = key.query.Namespace
			} else if !c.namespaces.Has(namespace) {
				othersBytes += size
				continue
			}
			items[namespace] = append(items[namespace], l.detach(item))
			fits = c.keep(size)
		}
		if !fits || othersBytes > len(c.namespaces)*othersBytesPerNamespace {
			stop()
		}
	})

	if !fits || (err != nil && ctx.Err() != nil && c.ctx.Err() == nil) {
		return nil, errNotKept
	}
	return items, err
}
