package sweep

import (
	"context"
	"errors"
	"slices"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/compare"
	"github.com/driftscan/driftscan/scanner/internal/declared"
	"github.com/driftscan/driftscan/scanner/internal/evidence"
	"github.com/driftscan/driftscan/scanner/internal/fetch"
	"github.com/driftscan/driftscan/scanner/internal/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/object"
	"github.com/driftscan/driftscan/scanner/internal/parallel"
	"github.com/driftscan/driftscan/scanner/internal/source"
)

// runPass reads and compares the given releases, in place of whatever an earlier pass found about them.
func (s *sweep) runPass(ctx context.Context, releases []report.ReleaseRef, isFirst bool) {
	p := &pass{Config: s.Config, store: s.store, outcomes: outcomes{}}
	if !isFirst {
		s.Source.Forget()
		p.Known = nil
	}
	p.evidence = &evidence.Cluster{
		Source:        s.Source,
		Store:         s.store,
		AllNamespaces: len(s.Cluster.Scope.Namespaces)+len(s.Cluster.Scope.Releases) == 0,
		RevisionBytes: s.ManifestBytes / 3,
	}
	p.batch = newBatch(&p.Config, isFirst && !s.picksReleases())

	p.load(ctx, releases)
	for ref, o := range p.outcomes {
		if o.isCopy {
			s.notes = append(s.notes, o.result.Notes...)
			delete(p.outcomes, ref)
		}
	}

	replaced := s.outcomes.replace(releases, p.outcomes)
	if isFirst {
		s.searchesAllNamespaces = p.batch.allNamespaces()
	}

	// Once every manifest is read, it is known which objects are listed in none. So the last batch's lists serve the
	// search too.
	s.index = newReleaseIndex(s.Cluster.Scope, s.outcomes)
	s.unlisted.Keep = s.index.mayBeUnlisted
	if s.unlisted.Attached != nil {
		s.unlisted.Attached.Releases = s.index
	}
	p.batch.flush(ctx, s.unlisted)
	s.addFindingsOutsideManifests(p.outcomes)

	if !isFirst {
		s.noteLateReleases(p.outcomes, replaced)
		s.unlisted.Recheck(ctx, s.index.possibleLeftovers(releases, replaced, s.unlisted.Found()))
	}
	s.unlisted.Search(ctx, s.places(p.outcomes))
	if isFirst {
		s.searchOtherNamespaces(ctx)
	}
}

// pass is one reading of some releases, from their records to the batch of objects to fetch.
type pass struct {
	Config
	store    *helmstore.Store
	evidence *evidence.Cluster
	batch    *batch
	outcomes outcomes
}

// load reads the record of each release that is installed and selected, and adds its objects to the batch.
func (p *pass) load(ctx context.Context, releases []report.ReleaseRef) {
	var bases []helmstore.Record
	for _, ref := range releases {
		history, err := p.store.History(ctx, ref)
		if err == nil && (!history.IsInstalled() || !p.store.Selects(history)) {
			continue
		}

		o := &outcome{Release: compare.NewRelease(p.Settings, declared.New(p.Cluster, history))}
		o.Entry.Labels = p.store.LabelsOf(history)
		p.outcomes[ref] = o

		switch {
		case err != nil:
			o.Fail(nil, err)
		case p.Known != nil:
			p.addRelease(ctx, o, p.Known.Base)
		default:
			bases = append(bases, history.Base())
		}
	}

	p.store.LoadAll(ctx, bases, func(record helmstore.Record, base *helmstore.Revision, err error) {
		o := p.outcomes[record.Release]
		if err != nil {
			o.Fail(nil, err)
			return
		}
		p.addRelease(ctx, o, base)
	})
}

// addRelease reads a release's objects from the revision to compare with, and adds them to the batch.
func (p *pass) addRelease(ctx context.Context, o *outcome, base *helmstore.Revision) {
	var objects []declared.Object
	err := parallel.Guard(func() (err error) {
		objects, err = p.declaredObjects(ctx, o, base)
		return err
	})
	if err != nil {
		o.Fail(nil, err)
		return
	}
	if o.isCopy {
		return
	}

	o.record = base.Record
	o.Lookups = p.evidence.For(ctx, o.Release.Release, o)
	if seen, isKnown := p.RevisionsSeen[base.Record.Release]; isKnown {
		o.guard(ctx, func() error { return o.ReadDeploysAfter(ctx, p.store, seen) })
	}

	if p.SharedMasker == nil {
		o.Masker.ReadFrom(ctx, p.Source, func(message string) {
			o.Note(report.Note{Topic: report.TopicContents, Kinds: []string{"Secret"}, Message: message})
		})
		o.learnRecords(base, objects)
	}
	finishDesired := p.compareWithDesired(ctx, o, base, objects)
	if o.IsUnsettled {
		o.add(o.Unsettled(o.maskedReason()))
		o.Failure = nil // an outcome lasts for the whole scan, and a revision is large
	}

	valuesBytes := len(base.Config) + len(base.Chart.Values)
	p.batch.add(ctx, p.targets(ctx, o, objects), valuesBytes, func() {
		finishDesired()
		if p.SharedMasker == nil && !p.keepsReleases() {
			o.Masker.Forget()
		}
	})
}

// declaredObjects returns all that a release should hold: the objects of its crds folder, of its hooks and of its
// manifest. The manifest's come last, and so count where a name repeats.
func (p *pass) declaredObjects(ctx context.Context, o *outcome, base *helmstore.Revision) ([]declared.Object, error) {
	objects, err := o.Read(ctx, p.store, base, &p.batch.parser)
	if err != nil || p.Known != nil {
		return objects, err
	}

	outsideManifest, err := o.ReadOutsideManifest(ctx, p.store, base, &p.batch.parser, objects)
	if err != nil {
		return nil, err
	}
	return p.relocate(ctx, o, base, append(outsideManifest, objects...))
}

// targets returns the objects of a release that can be fetched. For each of the others it records a finding, an error
// or a note.
func (p *pass) targets(ctx context.Context, o *outcome, objects []declared.Object) []*target {
	o.declared = make(map[object.Key]fetch.Ref, len(objects))
	o.kinds = places{}
	declared.LinkSiblings(objects)

	var targets []*target
	byKey := map[object.Key]*target{}

	// Of two objects with one name, the last is applied last.
	for i := range slices.Backward(objects) {
		declaration := &objects[i]
		resource, ref, err := fetch.Locate(ctx, p.Source, *declaration)
		key := source.KeyOf(resource)
		last := byKey[key]

		switch {
		case declaration.IsGenerated:
			o.skipGenerated(declaration.Kind, resource)
			continue
		case last != nil && declaration.Origin == "":
			o.noteRenderedTwice(resource)
			last.declared.EarlierCopies = append(last.declared.EarlierCopies, declaration)
			continue
		case last != nil:
			continue
		}

		t := &target{outcome: o, declared: declaration, resource: resource, ref: ref}
		byKey[key] = t
		o.addDeclared(t)
		p.Progress(0, 1)

		switch {
		case errors.Is(err, source.ErrNotFound):
			t.checkMissing(ctx, &p.Config, "does not exist, and neither does its kind")
		case err != nil:
			t.check(ctx, &p.Config, fetch.Answer{Err: err})
		default:
			targets = append(targets, t)
		}
	}
	return targets
}
