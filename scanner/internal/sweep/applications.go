package sweep

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/klauspost/compress/s2"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
	"github.com/driftscan/driftscan/scanner/internal/release/argocd"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
)

// This file reads Argo CD's releases. What they declare is on their live objects, so all of a release's are fetched before any is
// compared, and it is the live objects that wait in memory.

// inventory is a release that has only the names of its objects yet.
type inventory struct {
	outcome  *outcome
	contents *declared.Contents
	// refs has where each object is read, if its kind could be resolved.
	refs map[*declared.Object]source.Ref
}

// loadApplications reads and compares those of some releases that are Applications. Helm's must have been loaded.
func (p *pass) loadApplications(ctx context.Context, releases []report.ReleaseRef) {
	reclaimed := map[report.ObjectKey]source.Ref{}
	for _, o := range p.outcomes {
		if o.hasReclaimed {
			maps.Copy(reclaimed, o.declared)
		}
	}

	var inventories []*inventory
	for _, ref := range releases {
		if !p.Applications.Selects(ref) {
			continue
		}
		namesake := p.outcomes[ref]
		if namesake != nil && namesake.successor == nil && !namesake.isCopy {
			ref, namesake = p.Applications.Rename(ref), nil
		}

		contents, notes, err := p.Applications.Read(ctx, ref, p.Earlier[ref].revision)
		o := &outcome{Release: contents.Release, evidence: p.evidence}
		o.lookups = p.evidence.For(ctx, o.Release, o)
		o.result.Notes = notes
		p.outcomes[ref] = o
		if namesake != nil {
			o.superseded = namesake.superseded
			o.add(compare.Result{Notes: namesake.result.Notes})
			p.addStaleRecord(o, namesake.successor)
		}
		if err != nil {
			o.Fail(nil, err)
			continue
		}

		contents.Objects = slices.DeleteFunc(contents.Objects, func(declaration declared.Object) bool {
			resource := declaration.Resource(declaration.Namespace != "")
			_, isHelms := reclaimed[resource.Key()]
			if isHelms {
				o.skip(resource, "Helm has deployed it since the last sync, and its own release has it")
			}
			return isHelms
		})

		in := &inventory{outcome: o, contents: contents, refs: map[*declared.Object]source.Ref{}}
		for i := range contents.Objects {
			if _, at, err := contents.Objects[i].Locate(ctx, p.Source); err == nil {
				in.refs[&contents.Objects[i]] = at
			}
		}
		inventories = append(inventories, in)
		p.batch.namespaces[ref.Namespace] = true
	}

	// No size is known beforehand. So all are asked for at once, and those that did not fit again, as many at a time as do.
	held := &liveObjects{sizes: map[source.Ref]size{}, budget: max(p.ManifestBytes-p.batch.bytes, p.ManifestBytes/4)}
	rest := p.compareInventories(ctx, inventories, held, false)
	for len(rest) > 0 {
		count := held.countFitting(rest)
		p.Log.Debug("memory budget filled, reading some Applications' objects again", "releases", count)
		p.compareInventories(ctx, rest[:count], held, true)
		rest = rest[count:]
	}
}

// compareInventories fetches the objects of some releases, and compares them. It returns the releases whose objects did not all fit
// into the budget, which cannot happen to a part that was chosen to fit.
func (p *pass) compareInventories(ctx context.Context, inventories []*inventory, held *liveObjects, isPart bool) (rest []*inventory) {
	wanted := source.Wanted{}
	for _, in := range inventories {
		for _, ref := range in.refs {
			wanted[ref] = held.sizes[ref].plain / 2
		}
	}

	held.answers, held.bytes, held.takesAll = map[source.Ref]source.Answer{}, 0, isPart
	fetcher := source.Fetcher{Source: p.Source, Concurrency: p.Concurrency, AllNamespaces: p.batch.allNamespaces(), IsPartial: isPart, IsUnlabelled: true}
	fetcher.Fetch(ctx, wanted, held.add)

	var complete []*inventory
	for _, in := range inventories {
		if held.hasAll(in) {
			complete = append(complete, in)
		} else {
			rest = append(rest, in)
		}
	}
	parallel.Each(parallel.ForCPU(p.Concurrency), len(complete), func(i int) {
		in := complete[i]
		in.outcome.guard(ctx, func() error {
			p.compareInventory(ctx, in, held)
			return nil
		})
		in.contents, in.refs = nil, nil
	})
	return rest
}

// compareInventory compares a release whose live objects are all held.
func (p *pass) compareInventory(ctx context.Context, in *inventory, held *liveObjects) {
	in.contents.Declare(func(o *declared.Object) []byte { return held.get(in.refs[o]).JSON })

	r := p.newReading(ctx, in.outcome, in.contents)
	targets := r.targets(ctx)
	// Secrets come first, so that what they hold can be hidden in the findings about the rest.
	for _, areSecrets := range []bool{true, false} {
		for _, t := range targets {
			if t.declared.IsSecret() == areSecrets {
				t.check(ctx, held.get(t.ref))
			}
		}
	}

	for _, notice := range in.contents.Notices {
		in.outcome.add(r.comparer.Notice(notice, in.outcome.Entry.Controller))
	}
	if slices.ContainsFunc(targets, func(t *target) bool { return t.declared.Known == declared.OwnedFields }) {
		in.outcome.Skip(report.Skipped{
			What:   "removed fields",
			Reason: "only the fields that Argo CD owns are known, and a removal leaves no owner",
		})
	}
}

// supersede makes a Helm release one finding, which says that an Application has taken it over.
func (p *pass) supersede(o *outcome, objects []declared.Object) {
	for _, declaration := range objects {
		o.superseded = append(o.superseded, declaration.Resource(true).Key(), declaration.Resource(false).Key())
	}
	o.Entry.Deployer, o.Entry.Controller = report.ArgoCD, o.successor.Controller()
	p.addStaleRecord(o, o.successor)
}

// reclaim notes that Helm has deployed the release over an Application, which still holds its objects.
func (r *reading) reclaim(from *argocd.Application) {
	r.outcome.hasReclaimed = true
	controller := from.Controller()
	message := fmt.Sprintf("Helm has deployed release %s since the last sync of %s, which still holds its objects.", r.outcome.Entry.Name, controller.Resource)
	r.outcome.add(r.comparer.Notice(declared.Notice{Path: field.Keys(report.FieldDeployer), Message: message}, controller))
}

// addStaleRecord gives a release the finding about its record, if that has a successor.
func (p *pass) addStaleRecord(o *outcome, successor *argocd.Application) {
	if successor == nil {
		return
	}
	controller := successor.Controller()
	message := fmt.Sprintf("Helm's record of release %s is stale, and was not compared: %s deploys its objects.", o.Entry.Name, controller.Resource)
	o.add(p.comparerOf(o).Notice(declared.Notice{Path: field.Keys(report.FieldRecord), Message: message}, controller))
}

// liveObjects holds fetched objects, compressed, up to a budget. add is safe for concurrent use.
type liveObjects struct {
	budget int
	// takesAll lifts the budget.
	takesAll bool

	mutex   sync.Mutex
	answers map[source.Ref]source.Answer
	bytes   int
	// sizes also has the objects that did not fit.
	sizes map[source.Ref]size
}

type size struct{ plain, held int }

func (l *liveObjects) add(ref source.Ref, answer source.Answer) {
	plain := len(answer.JSON)
	if answer.JSON != nil {
		// The encoder returns a part of a buffer as large as its input. The copy lets that buffer go.
		answer.JSON = bytes.Clone(s2.Encode(nil, answer.JSON))
	}

	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.sizes[ref] = size{plain: plain, held: len(answer.JSON)}
	if l.takesAll || l.bytes+len(answer.JSON) <= l.budget {
		l.answers[ref] = answer
		l.bytes += len(answer.JSON)
	}
}

func (l *liveObjects) get(ref source.Ref) source.Answer {
	answer := l.answers[ref]
	if answer.JSON != nil {
		answer.JSON, _ = s2.Decode(nil, answer.JSON) // add has compressed it
	}
	return answer
}

func (l *liveObjects) hasAll(in *inventory) bool {
	for ref := range maps.Values(in.refs) {
		if _, isHeld := l.answers[ref]; !isHeld {
			return false
		}
	}
	return true
}

// countFitting returns how many of the first releases fit into the budget together, and at least 1.
func (l *liveObjects) countFitting(inventories []*inventory) int {
	total := 0
	for i, in := range inventories {
		for _, ref := range in.refs {
			total += l.sizes[ref].held
		}
		if total > l.budget {
			return max(i, 1)
		}
	}
	return len(inventories)
}
