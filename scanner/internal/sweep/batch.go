package sweep

import (
	"context"
	"sync"

	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
)

// targetOverhead is roughly the memory that a target takes besides the JSON of its declaration.
const targetOverhead = 700

// batch holds declared objects until their live ones are fetched. The more it holds, the fewer lists a scan needs, so it
// fetches only when it has filled its budget, or at the end.
type batch struct {
	config *Config
	// isWholeCluster says that all of the cluster's releases will be added.
	isWholeCluster bool
	// fetched holds the live objects that need not be asked for.
	fetched map[source.Ref]source.Answer
	// parser holds the same JSON as the targets, and so is emptied with them.
	parser object.ManifestParser

	mutex sync.Mutex
	// targets can hold several for one object, since two releases can declare it.
	targets  map[source.Ref][]*target
	bytes    int
	readings []*reading
	// namespaces holds the target namespaces of all releases so far.
	namespaces map[string]bool
	// overflowed says that the releases did not all fit into the budget at once.
	overflowed bool
}

func newBatch(config *Config) *batch {
	return &batch{config: config, targets: map[source.Ref][]*target{}, namespaces: map[string]bool{}}
}

// add takes one release with its objects. If they fill the batch, it and every other caller wait until that is compared.
func (b *batch) add(ctx context.Context, r *reading, targets []*target) {
	b.mutex.Lock()
	defer b.mutex.Unlock()

	b.readings = append(b.readings, r)
	b.bytes += r.contents.Revision.Size()
	for _, t := range targets {
		b.targets[t.ref] = append(b.targets[t.ref], t)
		b.bytes += len(t.declared.JSON) + targetOverhead
		b.namespaces[t.declared.Owner.TargetNamespace] = true
	}

	if b.bytes > b.config.ManifestBytes {
		b.config.Log.Debug("memory budget filled, comparing what is held", "objects", len(b.targets))
		b.overflowed = true
		b.flush(ctx, nil)
	}
}

// allNamespaces reports whether lists across the cluster are allowed, and cheaper than lists in each namespace.
func (b *batch) allNamespaces() bool {
	return len(b.config.Cluster.Scope.Namespaces) == 0 && (b.isWholeCluster || len(b.namespaces) > source.FewNamespaces)
}

// flush fetches and compares all that the batch holds, and empties it. Its lists also serve search, if there is one, and the
// rest of that runs beside them. No add may run beside it.
func (b *batch) flush(ctx context.Context, search *source.Search) {
	compare := func(ref source.Ref, answer source.Answer) {
		for _, t := range b.targets[ref] {
			t.check(ctx, answer)
		}
	}

	secrets := source.Wanted{}
	others := source.Wanted{}
	for ref, targets := range b.targets {
		if declaration := targets[0].declared; declaration.IsSecret() {
			secrets[ref] = len(declaration.JSON)
		} else {
			others[ref] = len(declaration.JSON)
		}
	}

	fetcher := source.Fetcher{
		Source:        b.config.Source,
		Concurrency:   b.config.Concurrency,
		AllNamespaces: b.allNamespaces(),
		IsPartial:     b.overflowed,
		Fetched:       b.fetched,
	}
	sharing := fetcher
	sharing.Search = search

	// Secrets are compared first, so that what they hold can be hidden in the findings about the rest.
	knowsSecrets := make(chan struct{})
	parallel.Do(b.config.Concurrency, func() {
		defer close(knowsSecrets)
		fetcher.Fetch(ctx, secrets, compare)
	}, func() {
		sharing.Fetch(ctx, others, func(ref source.Ref, answer source.Answer) {
			<-knowsSecrets
			compare(ref, answer)
		})
	})
	b.finishAll(ctx)

	b.readings = nil
	clear(b.targets)
	b.parser.Reset()
	b.bytes = 0
}

// The hook renders charts, which takes memory by their size, and waits for look-ups. So it takes a few large releases at once, and up to
// largeReleaseBytes/smallReleaseBytes times as many small ones.
const (
	largeReleaseBytes = 512 << 10
	smallReleaseBytes = 64 << 10
)

// finishAll hands each release of the batch to the hook.
func (b *batch) finishAll(ctx context.Context) {
	room := parallel.NewGate(parallel.ForCPU(b.config.Concurrency) * largeReleaseBytes)
	parallel.Each(b.config.Concurrency, len(b.readings), func(i int) {
		r := b.readings[i]
		room.Do(min(max(r.contents.Revision.Size(), smallReleaseBytes), largeReleaseBytes), func() { r.finish(ctx) })
	})
}
