package plan

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner"
	"github.com/driftscan/driftscan/scanner/internal/defaults"
	"github.com/driftscan/driftscan/scanner/internal/diff"
	"github.com/driftscan/driftscan/scanner/internal/manifest"
	"github.com/driftscan/driftscan/scanner/internal/object"
	"github.com/driftscan/driftscan/scanner/internal/shape"
	"github.com/driftscan/driftscan/scanner/internal/source"
	"github.com/driftscan/driftscan/scanner/internal/sweep"
	"github.com/driftscan/driftscan/scanner/preview/internal/apply"
	"github.com/driftscan/driftscan/scanner/preview/internal/fate"
	"github.com/driftscan/driftscan/scanner/preview/internal/objectdiff"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// isDrift leaves out the release's own state, and the mistakes of a chart.
func isDrift(f report.Finding) bool { return f.Resource != nil && f.Check != "field-not-stored" }

// scan gives each item its findings.
func (p *Plan) scan(ctx context.Context, items []*item) error {
	if p.Current == nil {
		return nil
	}
	release, settings := p.Out.Release, p.Settings
	settings.ShowIgnored = true
	found, err := sweep.Run(ctx, sweep.Config{
		Settings: settings, Source: p.Client, Storage: p.Storage, Selector: labels.Everything(),
		Concurrency: scanner.DefaultConcurrency, Progress: func(int, int) {}, Log: p.Log,
		// All of the release is in memory already.
		Known: &sweep.Known{Store: p.Store, Base: p.Current, Objects: p.fetched}, ManifestBytes: 2 * manifest.MaxBytes,
		Cluster: report.Cluster{Name: p.Context, Scope: report.Scope{Namespaces: []string{release.Namespace}, Releases: []string{release.Name}}},
	})
	if err != nil {
		return sweep.DescribeCancellation(err)
	}
	if !slices.ContainsFunc(found.Releases, func(r report.Release) bool { return r.ComparedRevision == p.Current.Record.Revision }) {
		return errors.New("the release changed during the preview; run it again")
	}
	found.Settle()
	p.Out.Errors = append(p.Out.Errors, found.Errors...)
	// Helm writes over what a rule ignores too. Of the routine edits, only an autoscaler's is missed before it is made again.
	ignored := slices.DeleteFunc(found.Ignored, func(f report.Finding) bool {
		return f.Path != "/spec/replicas" && !slices.Contains(found.Rules.Accepted, f.ID)
	})
	for _, f := range slices.Concat(found.Findings, ignored) {
		if !isDrift(f) || f.Release != release {
			continue
		}
		switch i := slices.IndexFunc(items, func(it *item) bool { return it.hook == nil && source.KeyOf(it.resource) == source.KeyOf(*f.Resource) }); {
		case i < 0:
			p.Out.Drift = append(p.Out.Drift, result.Drift{Fate: result.Kept, Finding: f})
		case f.Type != report.TypeUnlisted: // else it is adopted
			items[i].findings = append(items[i].findings, f)
		}
	}
	return nil
}

// foresee works out what becomes of a live object, and so of its drift.
func (p *Plan) foresee(ctx context.Context, it *item) error {
	all := func(f result.Fate, declared bool) error {
		for _, finding := range it.findings {
			p.Out.Drift = append(p.Out.Drift, result.Drift{Fate: f, Declared: declared, Finding: finding})
		}
		return nil
	}
	switch {
	case it.next == nil && (it.live == nil || it.isLeftBehind()):
		return all(result.Kept, it.live == nil)
	case it.next == nil, it.hook != nil && !p.runs(it.hook):
		return all(result.Overwritten, false)
	case it.live == nil:
		return errors.Join(all(result.Overwritten, false), p.create(ctx, it))
	}
	conflicts, err := p.simulate(ctx, it)
	if err == nil && it.isAdopted() {
		it.findings, err = p.differences(ctx, it)
	}
	switch {
	case err != nil || len(it.findings) == 0:
		return err
	case it.findings[0].Type == report.TypeMissing: // it is being deleted, which no patch stops
		return all(result.Kept, false)
	case it.old != nil && it.old.Kind != it.next.Kind:
		p.Warn("%s changes its API version, so the fate of drift in fields that only one version has is uncertain.", it.resource)
	}
	judge, err := p.judge(ctx, it, conflicts)
	if err != nil {
		return err
	}
	for _, f := range it.findings {
		// What an adopted object lacks and then gets is in its diff already.
		if drift := judge.Of(f); !it.isAdopted() || f.Type != report.TypeRemoved || drift.Fate != result.Overwritten {
			p.Out.Drift = append(p.Out.Drift, drift)
		}
	}
	return nil
}

func (p *Plan) judge(ctx context.Context, it *item, conflicts []apply.Conflict) (fate.Judge, error) {
	var errs []error
	s := p.servedShape(ctx, it)
	prepare := func(encoded []byte, err error) map[string]any {
		fields, other := objectdiff.Prepare(encoded, it.resource, s, false)
		errs = append(errs, err, other)
		return fields
	}
	v := fate.Versions{Next: prepare(p.asSent(it, it.next, true)), Live: prepare(it.live, nil), After: prepare(it.after, nil)}
	if v.Old = v.Next; it.old != nil {
		v.Old = prepare(p.asSent(it, it.old, true))
	}
	return fate.New(v, conflicts, p.comparer(it, s)), errors.Join(errs...)
}

// servedShape knows the defaults of a custom resource. A scan has the same fallback.
func (p *Plan) servedShape(ctx context.Context, it *item) *shape.Shape {
	known := shape.Of(it.kind())
	if !known.IsBuiltin() {
		if served, err := p.Client.Schema(ctx, it.kind()); err == nil {
			return served
		}
	}
	return known
}

// comparer takes the server's defaults in the second object for no difference.
func (p *Plan) comparer(it *item, s *shape.Shape) func(from, to map[string]any) []diff.Change {
	return func(from, to map[string]any) []diff.Change { return p.differ(it, s, from, to).Compare(from, to) }
}

// differ returns a differ that knows the defaults which the server adds to from, and which to has.
func (p *Plan) differ(it *item, s *shape.Shape, from, to map[string]any) diff.Differ {
	differ := diff.Differ{Shape: s}
	if s.IsBuiltin() {
		live, _ := object.Decode(it.live) // simulate has read it
		differ.IsDefault = (&defaults.Judge{
			Rules: p.Rules, Object: p.masker(it, s, nil).Object, Declared: from, Live: to,
			UID: field.Get[string](live.Fields, "metadata", "uid"), IsChosen: func(field.Path) bool { return false },
		}).IsDefault
	}
	return differ
}
