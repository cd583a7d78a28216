package plan

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/driftscan/driftscan/scanner"
	"github.com/driftscan/driftscan/scanner/internal/fetch"
	"github.com/driftscan/driftscan/scanner/internal/source"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// This file checks what must be in the cluster, or must not be, before Helm can create an object. What cannot be read
// is taken to be in order: the object itself then has an error.

// checkPrerequisites refuses the new objects whose namespace is missing, and the hooks that cannot be created.
func (p *Plan) checkPrerequisites(ctx context.Context, items []*item) {
	created := slices.DeleteFunc(slices.Clone(items), func(it *item) bool {
		return it.next == nil || it.live != nil || it.err != nil || (it.hook != nil && !p.runs(it.hook))
	})
	wanted := fetch.Wanted{}
	for _, it := range created {
		if ref, isNeeded := p.namespaceFor(it, items); isNeeded {
			wanted[ref] = 0
		}
		if p.isInTheWayOfItself(it) {
			wanted[it.ref] = len(it.next.JSON)
		}
	}

	var mutex sync.Mutex
	answers := map[fetch.Ref]fetch.Answer{}
	fetch.Fetcher{Source: p.Client, Concurrency: scanner.DefaultConcurrency}.Fetch(ctx, wanted, func(ref fetch.Ref, answer fetch.Answer) {
		mutex.Lock()
		defer mutex.Unlock()
		answers[ref] = answer
	})

	for _, it := range created {
		ref, isNeeded := p.namespaceFor(it, items)
		switch answer := answers[ref]; {
		case isNeeded && answer.Err == nil && answer.JSON == nil:
			p.refuse(result.ReasonInvalid, &it.resource, "%s is in a namespace that does not exist. Create that first.", it.resource)
		case answers[it.ref].JSON != nil:
			p.refuse(result.ReasonInvalid, &it.resource, "The hook %s exists, and its delete policy lacks before-hook-creation. Delete it first.", it.resource)
		case it.hook != nil && !it.isServed():
			p.checkKindOfHook(it, items)
		}
	}
	p.checkRepeats(created)
}

// namespaceFor returns the namespace that must exist for an item. Helm's --create-namespace can make the release's own.
func (p *Plan) namespaceFor(it *item, items []*item) (_ fetch.Ref, isNeeded bool) {
	name := it.resource.Namespace
	isDeclared := slices.ContainsFunc(items, func(other *item) bool {
		return other.next != nil && other.kind() == source.Namespaces.Kind && other.resource.Name == name
	})
	return fetch.Ref{Resource: source.Namespaces, Name: name}, name != "" && name != p.Namespace() && !isDeclared
}

// isInTheWayOfItself reports whether an item is a hook that Helm creates without deleting what an earlier run left.
// Server-side, it applies over that.
func (p *Plan) isInTheWayOfItself(it *item) bool {
	if it.hook == nil || !it.isServed() || it.next.IsGenerated || p.Out.Apply == result.ServerSide {
		return false
	}
	declared, _ := it.next.Decode() // what cannot be read has no policy
	policy := declared.Annotation("helm.sh/hook-delete-policy")
	return policy != "" && !strings.Contains(policy, "before-hook-creation")
}

// checkKindOfHook refuses a hook whose kind the cluster does not serve. It only warns where a definition or a job of the
// same operation may add the kind in time.
func (p *Plan) checkKindOfHook(hook *item, items []*item) {
	isPost := !slices.Contains(hook.hook, "pre-"+p.operation())
	mayDefine := func(it *item) bool {
		isDefining := slices.Contains([]string{"CustomResourceDefinition", "Job", "Pod"}, it.resource.Kind)
		return it.next != nil && (it.isDefinition || (it.hook == nil && isPost) || (it.hook != nil && isDefining)) && (isDefining || it.next.PodLabels() != nil)
	}
	if slices.ContainsFunc(items, mayDefine) {
		p.Warn("The hook %s is a %s, which the cluster does not serve yet. Helm fails unless the release adds that first.", hook.resource, hook.resource.APIVersion)
		return
	}
	p.refuse(result.ReasonUnknownKind, &hook.resource, "The hook %s is declared as %s, which the cluster does not serve.", hook.resource, hook.resource.APIVersion)
}

// checkRepeats refuses an object that a client-side install would create twice. An upgrade patches the second copy.
func (p *Plan) checkRepeats(created []*item) {
	if p.Current != nil || p.Out.Apply == result.ServerSide || slices.ContainsFunc(p.items, (*item).isAdopted) {
		return
	}
	copies := map[*item]int{}
	for _, o := range p.Objects {
		for _, it := range created {
			if it.hook == nil && !o.IsGenerated && it.next.Kind == o.Kind && it.next.Name == o.Name && it.next.Namespace == o.Namespace {
				copies[it]++
			}
		}
	}
	for _, it := range created {
		if copies[it] > 1 {
			p.refuse(result.ReasonInvalid, &it.resource, "The chart renders %s more than once, and an install creates each copy.", it.resource)
		}
	}
}
