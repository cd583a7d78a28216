package plan

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// loader finds the objects of an operation, and fetches their live versions. It notes every secret that it sees.
type loader struct{ *run }

// load returns the chart's objects in the order in which Helm writes them, then its hooks, and then the objects that
// leave the chart. It also returns the server's answers, so that the scan for drift need not ask again.
func (l loader) load(ctx context.Context) ([]*plannedObject, map[source.Ref]source.Answer, error) {
	var declarations []declared.Object
	for _, crd := range l.Rendered.CRDs {
		declarations = append(declarations, declared.Object{Encoded: crd.Encoded, Origin: report.OriginCRDs, Owner: l.op.Owner()})
	}
	declarations = append(declarations, declared.Objects(l.Rendered.Objects, "", l.op.Owner())...)
	l.Cluster.discoverAhead(ctx, declarations)

	next, err := l.resolveAll(ctx, declarations, l.Rendered.Hooks)
	var old []*plannedObject
	if err == nil && !l.op.IsInstall() {
		old, err = l.resolveAll(ctx, l.CurrentObjects, l.op.Current.Hooks)
	}
	if err != nil {
		return nil, nil, err
	}
	for _, o := range old {
		o.old, o.next = o.next, nil
	}
	for _, o := range next {
		declaration := *o.next
		l.Masker.Learn(func(known *mask.Known) { known.AddObjects(declaration) })
	}

	objects := l.dropSkippedHooks(pairObjects(next, old))
	l.readSchemasAhead(ctx, objects)
	fetched := l.fetchLive(ctx, objects)

	// Client-side, Helm skips a CRD of the crds folder that exists. Server-side, it applies over it. See
	// https://github.com/helm/helm/blob/v4.3.2/pkg/action/install.go#L208
	objects = slices.DeleteFunc(objects, func(o *plannedObject) bool {
		return o.fromCRDsFolder && o.live != nil && l.op.isClientSide()
	})
	return objects, fetched, nil
}

// resolveAll resolves the objects and hooks of one revision, except for the hooks that the filter excludes.
func (l loader) resolveAll(ctx context.Context, declarations []declared.Object, hooks []helmstore.Hook) ([]*plannedObject, error) {
	var objects []*plannedObject
	for _, declaration := range declarations {
		objects = append(objects, l.resolve(ctx, declaration, nil))
	}

	for _, hook := range hooks {
		hookObjects, err := declared.HookObjects(hook, l.op.Owner())
		if err != nil {
			return nil, err
		}
		if l.Filter.excludesHook(hook.Events) {
			// The hook is not shown, but its secrets can stand elsewhere too.
			l.Masker.Learn(func(known *mask.Known) { known.AddObjects(hookObjects...) })
			continue
		}
		for _, declaration := range hookObjects {
			objects = append(objects, l.resolve(ctx, declaration, hook.Events))
		}
	}
	return objects, nil
}

// resolve looks up a declaration's kind, and returns an object with the declaration as next. It records a refusal if the
// cluster does not serve the kind, and no CRD of the crds folder adds it. For a hook, prerequisites does that later.
func (l loader) resolve(ctx context.Context, declaration declared.Object, hookEvents []string) *plannedObject {
	resource, ref, err := declaration.Locate(ctx, l.client)
	o := &plannedObject{
		resource:       resource,
		next:           &declaration,
		hookEvents:     hookEvents,
		fromCRDsFolder: declaration.Origin == report.OriginCRDs,
		ref:            ref,
	}
	if !o.isHook() && !errors.Is(err, source.ErrNotFound) {
		o.err = err
	}

	for _, crd := range l.Rendered.CRDs {
		if slices.Contains(crd.Kinds, declaration.Kind) {
			o.resource = declaration.Resource(crd.Namespaced)
			return o
		}
	}

	isUnknownKind := o.err == nil && !o.isServed() && !o.isHook()
	if isUnknownKind && !l.out.hasRefusalFor(o.resource) {
		l.out.refuse(o, result.ReasonUnknownKind,
			"%s is declared as %s, which the cluster does not serve.", o.resource, o.resource.APIVersion)
	}
	return o
}

// objectID identifies an object across two revisions.
type objectID struct {
	report.ObjectKey
	// hookNumber tells apart hooks of one name, which charts use for different events. It counts from 1, in their order.
	hookNumber int
}

// pairObjects merges the entries of the two revisions that name the same object, in the order of their first mention.
// If one revision declares an object twice, its last declaration counts.
func pairObjects(next, old []*plannedObject) []*plannedObject {
	var paired []*plannedObject
	byID := map[objectID]*plannedObject{}

	for _, revision := range [][]*plannedObject{next, old} {
		hookCounts := map[report.ObjectKey]int{}
		for _, o := range revision {
			id := objectID{ObjectKey: o.resource.Key()}
			if o.isHook() {
				hookCounts[id.ObjectKey]++
				id.hookNumber = hookCounts[id.ObjectKey]
			}

			if first, found := byID[id]; found {
				first.next = cmp.Or(o.next, first.next)
				first.old = cmp.Or(o.old, first.old)
			} else {
				byID[id] = o
				paired = append(paired, o)
			}
		}
	}
	return paired
}

// dropSkippedHooks removes the hooks that this operation does not run, except for the tests that the filter asks for.
// Helm neither runs nor deletes a hook that has left the chart, so that gets a warning in place of a diff.
func (l loader) dropSkippedHooks(objects []*plannedObject) []*plannedObject {
	return slices.DeleteFunc(objects, func(o *plannedObject) bool {
		isWantedTest := l.Filter.IncludeTests && slices.Contains(o.hookEvents, testEvent)
		switch {
		case !o.isHook() || isWantedTest:
			return false
		case !l.op.runsHook(o):
			return true
		case o.next != nil:
			return false
		}

		if !l.op.Uninstall && !l.Filter.suppresses(o.resource) {
			l.out.Warn("The hook %s leaves the chart. Helm will not run it, nor delete what it left.", o.resource)
		}
		return true
	})
}

// fetchLive sets the live version or the error of each object that Helm would look up, and returns the server's answers.
// Helm patches no hook, and cannot find an object whose name the server generated.
func (l loader) fetchLive(ctx context.Context, objects []*plannedObject) map[source.Ref]source.Answer {
	var lookedUp []*plannedObject
	wanted := source.Wanted{}
	for _, o := range objects {
		if o.ref.Name != "" && !o.isHook() && !o.declaration().IsGenerated {
			lookedUp = append(lookedUp, o)
			wanted[o.ref] = len(o.declaration().JSON)
		}
	}

	answers := l.Cluster.fetchAll(ctx, wanted)
	for _, o := range lookedUp {
		o.live = answers[o.ref].JSON
		o.err = answers[o.ref].Err
		if o.live != nil && o.ref.Resource == source.Secrets {
			l.Masker.LearnSecret(o.live)
		}
	}
	return answers
}

// fetchAll returns the server's answer for each wanted object.
func (c Cluster) fetchAll(ctx context.Context, wanted source.Wanted) map[source.Ref]source.Answer {
	var mutex sync.Mutex
	answers := map[source.Ref]source.Answer{}

	fetcher := source.Fetcher{Source: c.Client, Concurrency: c.Concurrency}
	fetcher.Fetch(ctx, wanted, func(ref source.Ref, answer source.Answer) {
		mutex.Lock()
		defer mutex.Unlock()
		answers[ref] = answer
	})
	return answers
}
