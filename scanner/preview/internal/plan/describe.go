package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/declared"
	"github.com/driftscan/driftscan/scanner/internal/diff"
	"github.com/driftscan/driftscan/scanner/internal/shape"
	"github.com/driftscan/driftscan/scanner/preview/internal/objectdiff"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// entry is an item with its two sides.
type entry struct {
	result.Object
	item *item
	pair objectdiff.Pair
}

// describe lists the objects that change.
func (p *Plan) describe(ctx context.Context, items []*item) error {
	var entries []*entry
	for _, it := range items {
		e, err := p.entry(ctx, it)
		if err != nil {
			return fmt.Errorf("%s cannot be read: %w", it.resource, err)
		}
		if restartsUnseen(it, e.pair.Changes) && !p.Filter.suppresses(it.resource) {
			p.Warn("%s restarts its pods, though they stay the same: its pod template is written in another way, as with a list in a new order.", it.resource)
		}
		if e.Action != result.Changed || len(e.pair.Changes) > 0 {
			entries = append(entries, e)
		}
	}
	for _, e := range p.joinRenames(entries) {
		e.Fields, e.Diff = e.pair.Show(p.DiffContext, p.Filter.Lines)
		if p.Filter.suppresses(e.Resource) || (e.Action == result.Changed && len(e.Fields) == 0) {
			p.Out.Suppressed++
		} else {
			p.Out.Objects = append(p.Out.Objects, e.Object)
		}
	}
	return nil
}

func (p *Plan) entry(ctx context.Context, it *item) (*entry, error) {
	e := &entry{item: it, Object: result.Object{Resource: it.resource, Hook: it.hook, Action: result.Changed}}
	switch {
	case it.old == nil && it.live != nil && it.after != nil:
		s := p.servedShape(ctx, it)
		live, errLive := objectdiff.Prepare(it.live, it.resource, s, p.Filter.StripCR)
		after, errAfter := objectdiff.Prepare(it.after, it.resource, s, p.Filter.StripCR)
		if it.isAdopted() {
			e.Action = result.Adopted
			e.Adoption = p.adoption(it)
		}
		e.pair = p.pair(it, live, after)
		// The live object holds defaults that the server would put back.
		e.pair.Changes = objectdiff.Reverse(p.comparer(it, s)(after, live))
		return e, errors.Join(errLive, errAfter)
	case it.next == nil && it.isLeftBehind():
		e.Action = result.LeftBehind
		return e, nil
	case it.next == nil:
		e.Action = result.Removed
	case it.old == nil:
		e.Action = result.Added
	}
	before, errBefore := p.declared(it.old, it.resource)
	after, errAfter := p.declared(it.next, it.resource)
	e.pair = p.pair(it, before, after)
	return e, errors.Join(errBefore, errAfter)
}

func (p *Plan) declared(o *declared.Object, resource report.Resource) (map[string]any, error) {
	if o == nil {
		return map[string]any{}, nil
	}
	resource.APIVersion = o.Kind.GroupVersion().String()
	return objectdiff.Prepare(o.JSON, resource, shape.Of(o.Kind), p.Filter.StripCR)
}

func (p *Plan) pair(it *item, before, after map[string]any) objectdiff.Pair {
	s, labels := shape.Of(it.kind()), field.Get[map[string]any](after, "metadata", "labels")
	if labels == nil {
		labels = field.Get[map[string]any](before, "metadata", "labels")
	}
	return objectdiff.Pair{Before: before, After: after, Changes: diff.Differ{Shape: s}.Compare(before, after), Masker: p.masker(it, s, labels)}
}

// joinRenames makes one entry of a removed and an added object of one kind that are much alike, the most alike first.
func (p *Plan) joinRenames(entries []*entry) []*entry {
	if p.Filter.Renames <= 0 {
		return entries
	}
	type candidate struct {
		from, to *entry
		pair     objectdiff.Pair
		distance float64
	}
	var candidates []candidate
	for _, from := range entries {
		for _, to := range entries {
			if from.Action == result.Removed && to.Action == result.Added && (from.Hook == nil) == (to.Hook == nil) &&
				from.item.kind().GroupKind() == to.item.kind().GroupKind() {
				pair := p.pair(to.item, from.pair.Before, to.pair.After)
				candidates = append(candidates, candidate{from, to, pair, pair.Distance()})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.distance, b.distance) })
	joined := map[*entry]bool{}
	for _, c := range candidates {
		if c.distance <= p.Filter.Renames && !joined[c.from] && c.to.Action == result.Added {
			joined[c.from], c.to.Action, c.to.RenamedFrom, c.to.pair = true, result.Renamed, &c.from.Resource, c.pair
		}
	}
	return slices.DeleteFunc(entries, func(e *entry) bool { return joined[e] })
}
