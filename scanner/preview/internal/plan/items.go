package plan

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner"
	"github.com/driftscan/driftscan/scanner/internal/declared"
	"github.com/driftscan/driftscan/scanner/internal/fetch"
	"github.com/driftscan/driftscan/scanner/internal/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/manifest"
	"github.com/driftscan/driftscan/scanner/internal/object"
	"github.com/driftscan/driftscan/scanner/internal/source"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// item is an object that the release has, the chart has, or both.
type item struct {
	// resource is as the new chart has it, or else the release.
	resource  report.Resource
	old, next *declared.Object
	// hook holds a hook's events, and isDefinition marks what comes from the crds folder. Neither gets Helm's markers.
	hook         []string
	isDefinition bool

	// ref is zero if the kind is not served.
	ref fetch.Ref
	// live is nil for an object that does not exist, or that err kept from being read.
	live []byte
	err  error

	findings []report.Finding
	// after is what the object becomes, without the defaults that the server adds.
	after []byte
}

func (it *item) kind() schema.GroupVersionKind { return cmp.Or(it.next, it.old).Kind }

func (it *item) isAdopted() bool { return it.old == nil && it.live != nil && !it.isDefinition }

// isServed reports whether the cluster has the item's kind at the version that is declared.
func (it *item) isServed() bool { return it.ref.Resource.Kind == it.kind() }

// isRedeclared reports whether the chart gives the item otherwise than the release does, if only in its spelling.
func (it *item) isRedeclared() bool { return it.old == nil || !bytes.Equal(it.old.JSON, it.next.JSON) }

// isLeftBehind goes by the live object, as Helm does, and by the manifest only where that could not be read.
func (it *item) isLeftBehind() bool {
	encoded := it.live
	if it.err != nil {
		encoded = it.old.JSON
	}
	decoded, _ := object.Decode(encoded) // what is absent has no annotation
	return decoded.Annotation(object.ResourcePolicyAnnotation) == "keep"
}

// identity tells apart hooks of one name, which charts use for different events, by their order.
type identity struct {
	object.Key
	hook int
}

// gather pairs the old objects with the new, in the order in which Helm applies them, and fetches the live ones.
func (p *Plan) gather(ctx context.Context) ([]*item, error) {
	owner := report.ReleaseRef{Namespace: p.Namespace(), Name: p.Out.Release.Name}
	var definitions []manifest.Object
	for _, definition := range p.Definitions {
		definitions = append(definitions, definition.Object)
	}
	objects := slices.Concat(declared.Objects(definitions, report.OriginCRDs, owner), declared.Objects(p.Objects, "", owner))
	next, err := p.declare(ctx, objects, p.Hooks, owner)
	if err != nil {
		return nil, err
	}
	var old []*item
	if p.Current != nil {
		old, err = p.declare(ctx, p.CurrentObjects, p.Current.Hooks, owner)
		if err != nil {
			return nil, err
		}
	}
	for _, it := range next {
		p.Ledger.AddObjects(*it.next)
	}

	items := p.withoutIdleHooks(pair(next, old))
	p.fetch(ctx, items)
	// Client-side, Helm leaves a definition that exists as it is. Server-side, it applies over it.
	return slices.DeleteFunc(items, func(it *item) bool {
		return it.isDefinition && it.live != nil && p.Out.Apply == result.ClientSide
	}), nil
}

// pair makes one item of those that name the same object. On both sides, each item comes with its object as next. Of
// two on one side, the last counts.
func pair(next, old []*item) (items []*item) {
	known := map[identity]*item{}
	for side, all := range [][]*item{next, old} {
		hooksSeen := map[object.Key]int{}
		for _, it := range all {
			id := identity{Key: source.KeyOf(it.resource)}
			if it.hook != nil {
				hooksSeen[id.Key]++
				id.hook = hooksSeen[id.Key]
			}

			declaration := it.next
			if known[id] == nil {
				it.next = nil
				known[id] = it
				items = append(items, it)
			}
			if side == 0 {
				known[id].next = declaration
			} else {
				known[id].old = declaration
			}
		}
	}
	return items
}

// declare returns an item for each object and hook of one side, with the object as next.
func (p *Plan) declare(ctx context.Context, objects []declared.Object, hooks []helmstore.Hook, owner report.ReleaseRef) (items []*item, err error) {
	for _, o := range objects {
		items = append(items, p.resolve(ctx, o, nil))
	}
	for _, hook := range hooks {
		objects, err := declared.HookObjects(hook, owner)
		if err != nil {
			return nil, err
		}
		isTest := !slices.ContainsFunc(hook.Events, func(event string) bool { return event != "test" })
		if p.Filter.NoHooks || (isTest && !p.Filter.IncludeTests) {
			p.Ledger.AddObjects(objects...)
			continue
		}
		for _, o := range objects {
			items = append(items, p.resolve(ctx, o, hook.Events))
		}
	}
	return items, nil
}

// resolve returns the item for an object, and records a refusal if the cluster does not serve its kind.
func (p *Plan) resolve(ctx context.Context, o declared.Object, hook []string) *item {
	it := &item{next: &o, hook: hook, isDefinition: o.Origin == report.OriginCRDs}
	it.resource, it.ref, it.err = fetch.Locate(ctx, p.Client, o)
	if hook != nil || errors.Is(it.err, source.ErrNotFound) {
		it.err = nil
	}

	for _, definition := range p.Definitions {
		if slices.Contains(definition.Kinds, o.Kind) {
			it.resource = o.Resource(definition.Namespaced)
			return it
		}
	}
	isRefused := slices.ContainsFunc(p.Out.Refusals, func(r result.Refusal) bool { return r.Resource != nil && *r.Resource == it.resource })
	if it.err == nil && !it.isServed() && hook == nil && !isRefused {
		p.refuse(result.ReasonUnknownKind, new(it.resource), "%s is declared as %s, which the cluster does not serve.", it.resource, it.resource.APIVersion)
	}
	return it
}

// fetch gives the items their live objects. Helm patches no hook, and cannot find an object that the server named.
func (p *Plan) fetch(ctx context.Context, items []*item) {
	items = slices.DeleteFunc(slices.Clone(items), func(it *item) bool {
		return it.ref.Name == "" || it.hook != nil || cmp.Or(it.next, it.old).IsGenerated
	})
	wanted := fetch.Wanted{}
	for _, it := range items {
		wanted[it.ref] = len(cmp.Or(it.next, it.old).JSON)
	}

	var mutex sync.Mutex
	p.fetched = map[fetch.Ref]fetch.Answer{}
	fetch.Fetcher{Source: p.Client, Concurrency: scanner.DefaultConcurrency}.Fetch(ctx, wanted, func(ref fetch.Ref, answer fetch.Answer) {
		mutex.Lock()
		defer mutex.Unlock()
		p.fetched[ref] = answer
	})

	for _, it := range items {
		it.live = p.fetched[it.ref].JSON
		it.err = p.fetched[it.ref].Err
		if it.live != nil && it.ref.Resource == source.Secrets {
			p.Ledger.AddSecret(it.live)
		}
	}
}
