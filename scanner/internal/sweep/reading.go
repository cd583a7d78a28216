package sweep

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
)

// reading is one release while its objects wait in a batch. It holds what is too large to keep for the whole scan: the
// release's contents, the secrets that its masker has learnt, and the objects behind its findings.
type reading struct {
	config   *Config
	outcome  *outcome
	contents *declared.Contents
	comparer *compare.Comparer

	// drifted holds the objects that wait for a hook.
	mutex   sync.Mutex
	drifted []driftedObject
}

// driftedObject is an object with findings, and the means to compare it again.
type driftedObject struct {
	resource report.Resource
	found    compared
	compare  func() (compared, error)
}

// newReading prepares the comparison of a release's objects, and records a finding if Helm's work on it is not settled.
func (p *pass) newReading(ctx context.Context, o *outcome, contents *declared.Contents) *reading {
	r := &reading{config: p.Config, outcome: o, contents: contents, comparer: p.comparerOf(o)}
	if p.Masker == nil {
		r.comparer.Masker.ReadFrom(ctx, p.Source, o.Entry.TargetNamespace, func(message string) {
			o.Note(report.Note{Topic: report.TopicContents, Kinds: []string{"Secret"}, Message: message})
		})
	}
	if contents.Revision == nil {
		r.learnValues()
	} else {
		r.learnRecords()
	}
	r.learnApplications()
	r.review(ctx, p.Store)

	if o.IsUnsettled {
		o.add(r.comparer.Unsettled(r.maskedReason()))
	}
	if p.Hook == nil && contents.Revision != nil {
		contents.Revision = contents.Revision.WithOnlySecrets()
	}
	return r
}

// comparerOf returns a comparer for a release whose record was read. Its masker has learnt nothing, unless it is the caller's.
func (c *Config) comparerOf(o *outcome) *compare.Comparer {
	return c.For(o.Release, cmp.Or(c.Masker, c.NewMasker(o.Subject())), o.lookups)
}

// targets returns the objects of a release that can be fetched. For each of the others it records a finding, an error
// or a note.
func (r *reading) targets(ctx context.Context) []*target {
	o, objects := r.outcome, r.contents.Objects
	o.declared = make(map[report.ObjectKey]source.Ref, len(objects))
	o.kinds = places{}
	declared.LinkSiblings(objects)

	var targets []*target
	byKey := map[report.ObjectKey]*target{}

	// Of two objects with one name, the last is applied last.
	for i := range slices.Backward(objects) {
		declaration := &objects[i]
		resource, ref, err := declaration.Locate(ctx, r.config.Source)
		key := resource.Key()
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

		t := &target{reading: r, declared: declaration, resource: resource, ref: ref}
		byKey[key] = t
		o.addDeclared(t)
		r.config.Progress(0, 1)

		switch {
		case errors.Is(err, source.ErrNotFound):
			t.checkMissing(ctx, "does not exist, and neither does its kind")
		case err != nil:
			t.check(ctx, source.Answer{Err: err})
		default:
			targets = append(targets, t)
		}
	}
	return targets
}

// add gives the release what was found about one of its objects. An object with drift first waits for the hook, if there is one.
func (r *reading) add(o driftedObject) {
	if r.config.Hook == nil || !r.outcome.HasRecord() || len(o.found.result.Drift) == 0 {
		r.outcome.addCompared(o.resource, o.found)
		return
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.drifted = append(r.drifted, o)
}

// finish hands the release to the hook, once all of its objects are compared.
func (r *reading) finish(ctx context.Context) {
	if r.config.Hook == nil {
		return
	}

	r.outcome.guard(ctx, func() error {
		result, err := r.config.Hook(ctx, r.contents, r.comparer, r.drift())
		// Work that the end of the scan cut off could leave a finding with the wrong severity.
		if ctx.Err() != nil {
			return ctx.Err()
		}
		r.outcome.add(result)
		if err != nil {
			r.outcome.fail("the desired state of release "+r.outcome.Entry.Ref().String(), report.Error{Topic: report.TopicDesired}, err)
		}
		return r.acceptDesired()
	})
	for _, o := range r.drifted {
		r.outcome.addCompared(o.resource, o.found)
	}
}

// acceptDesired compares once more the objects with drift that the hook has found to be desired.
func (r *reading) acceptDesired() error {
	for i, o := range r.drifted {
		if slices.ContainsFunc(r.comparer.Desired, func(d compare.Drift) bool { return d.Resource == o.resource }) {
			found, err := o.compare()
			if err != nil {
				return err
			}
			r.drifted[i].found = found
		}
	}
	return nil
}

// drift returns the drift of all objects, the most severe first.
func (r *reading) drift() []compare.Drift {
	var all []compare.Drift
	for _, o := range r.drifted {
		all = append(all, o.found.result.Drift...)
	}
	// An object's changes keep the order of the diff, so that whoever repeats them adds a list's items in their live order.
	slices.SortStableFunc(all, func(a, b compare.Drift) int {
		return cmp.Or(b.Severity.Rank()-a.Severity.Rank(), cmp.Compare(a.Resource.String(), b.Resource.String()))
	})
	return all
}
