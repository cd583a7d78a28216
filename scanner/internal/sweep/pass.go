package sweep

import (
	"context"

	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/drift/evidence"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
)

// pass is one reading of some releases, from their records to their findings.
type pass struct {
	*Config
	evidence *evidence.Cluster
	batch    *batch
	outcomes outcomes
}

func (s *sweep) newPass() *pass {
	scope := s.Cluster.Scope
	return &pass{
		Config: &s.Config,
		evidence: &evidence.Cluster{
			Source:        s.Source,
			Store:         s.Store,
			ServerVersion: s.Cluster.ServerVersion,
			AllNamespaces: len(scope.Namespaces)+len(scope.Releases) == 0,
			RevisionBytes: s.ManifestBytes / 3,
		},
		batch:    newBatch(&s.Config),
		outcomes: outcomes{},
	}
}

// loadPass reads the given releases, and leaves the last of their objects in the batch. It returns what an earlier pass had found
// about them, which it replaces.
func (s *sweep) loadPass(ctx context.Context, p *pass, releases []report.ReleaseRef) (replaced outcomes) {
	p.load(ctx, releases)
	p.loadApplications(ctx, releases)
	for ref, o := range p.outcomes {
		if o.isCopy {
			s.notes = append(s.notes, o.result.Notes...)
			delete(p.outcomes, ref)
		}
	}

	replaced = s.outcomes.replace(releases, p.outcomes)
	s.index = newReleaseIndex(s.Cluster.Scope, s.outcomes)
	s.search.useIndex(s.index)
	return replaced
}

// finishPass compares the last batch. With every manifest read, it is known which objects are listed in none. So that batch's lists
// serve the search too, and searchRest runs beside them.
func (s *sweep) finishPass(ctx context.Context, p *pass, searchRest func()) {
	p.batch.flush(ctx, &source.Search{Join: s.search.join, Rest: searchRest})
	s.addFindingsOutsideManifests(p.outcomes)
}

// load reads the record of each release that is installed and selected, and adds its objects to the batch.
func (p *pass) load(ctx context.Context, releases []report.ReleaseRef) {
	var bases []helmstore.Record
	for _, ref := range releases {
		history, err := p.Store.History(ctx, ref)
		if err == nil && (!history.IsInstalled() || !p.Store.Selects(history)) {
			continue
		}

		o := &outcome{Release: declared.New(p.Cluster, history)}
		o.Entry.Labels = p.Store.LabelsOf(history)
		if p.Describe != nil {
			p.Describe(o.Release)
		}
		p.outcomes[ref] = o
		if err != nil {
			o.Fail(nil, err)
		} else {
			bases = append(bases, history.Base())
		}
	}

	p.Store.LoadAll(ctx, bases, func(record helmstore.Record, base *helmstore.Revision, err error) {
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
	var contents *declared.Contents
	err := parallel.Guard(func() (err error) {
		contents, err = p.read(ctx, o, base)
		return err
	})
	if err != nil {
		o.Fail(nil, err)
		return
	}
	if o.isCopy {
		return
	}

	holder := p.Applications.Successor(o.Entry.Ref(), contents.Objects)
	if holder != nil && !holder.SyncedBefore(o.Entry.DeployedAt) {
		o.successor = holder
		p.supersede(o, contents.Objects)
		return
	}

	o.record = base.Record
	if o.record.Writer != o.record.Creator && p.Rules.IsTool(o.record.Writer) {
		o.Skip(report.Skipped{What: "the manifest as Helm stored it", Reason: "its record was edited by hand"})
	}
	o.evidence = p.evidence
	o.lookups = p.evidence.For(ctx, o.Release, o)
	if before, isKnown := p.Earlier[base.Record.Release]; isKnown {
		o.guard(ctx, func() error { return o.ReadDeploysAfter(ctx, p.Store, before.revision) })
	}

	r := p.newReading(ctx, o, contents)
	if holder != nil {
		r.reclaim(holder)
	}
	p.batch.add(ctx, r, r.targets(ctx))
}

// read returns all that a release should hold, and where.
func (p *pass) read(ctx context.Context, o *outcome, base *helmstore.Revision) (*declared.Contents, error) {
	contents, err := o.Read(ctx, p.Store, base, &p.batch.parser)
	if err != nil {
		return nil, err
	}
	if p.OnlyManifests {
		return contents, contents.ReadHooks(ctx, p.Store)
	}

	if err := contents.ReadOutsideManifest(ctx, p.Store, &p.batch.parser); err != nil {
		return nil, err
	}
	contents.Objects, err = p.relocate(ctx, o, base, contents.Objects)
	return contents, err
}
