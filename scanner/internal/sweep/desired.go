package sweep

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/compare"
	"github.com/driftscan/driftscan/scanner/internal/declared"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/helmfile"
	"github.com/driftscan/driftscan/scanner/internal/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/parallel"
)

// compareWithDesired compares a release's record with its entry in git. It returns the rest of that work, which has to
// wait until the release's objects are compared.
func (p *pass) compareWithDesired(ctx context.Context, o *outcome, base *helmstore.Revision, objects []declared.Object) (finish func()) {
	if p.Desired == nil {
		return func() {}
	}
	var compared *desired.Release
	o.guard(ctx, func() (err error) {
		compared, err = p.Desired.Compare(ctx, &o.Release, base, objects, p.store)
		return err
	})

	return func() {
		drift := o.takeDrift()
		if compared == nil {
			return
		}
		o.guard(ctx, func() error {
			result, sources := compared.Finish(ctx, drift)
			// A rendering that the end of the scan cut off would leave a finding with the wrong severity.
			if ctx.Err() == nil {
				o.add(result)
				o.sources = sources
			}
			return nil
		})
	}
}

// keepsReleases reports whether the releases' comparisons with git are used after the scan, as by adopt.
func (p *pass) keepsReleases() bool { return p.Desired != nil && p.Desired.KeepsReleases }

// guard runs some work on a release, and records its error or its panic, or that the scan ended meanwhile.
func (o *outcome) guard(ctx context.Context, do func() error) {
	if err := cmp.Or(parallel.Guard(do), ctx.Err()); err != nil {
		o.Fail(nil, err)
	}
}

// takeDrift returns the unmasked changes behind the release's findings, the most severe first. It takes them out of the
// outcome, which outlives the batch and its memory budget.
func (o *outcome) takeDrift() []compare.Drift {
	drift := o.result.Drift
	o.result.Drift = nil
	for key, found := range o.outsideManifest {
		drift = append(drift, found.result.Drift...)
		found.result.Drift = nil
		found.ifAllAbsent.Drift = nil
		o.outsideManifest[key] = found
	}
	slices.SortFunc(drift, func(a, b compare.Drift) int {
		return cmp.Or(b.Severity.Rank()-a.Severity.Rank(), cmp.Compare(a.ID, b.ID))
	})
	return drift
}

// missingReleases returns the findings for the desired releases in scope that are known to have no record.
func (s *sweep) missingReleases(ctx context.Context) compare.Result {
	var result compare.Result
	if s.Desired == nil {
		return result
	}

	for ref, entry := range s.Desired.Entries {
		isInScope := s.Cluster.Scope.Includes(ref) && s.Selector.Matches(labels.Merge(entry.Labels, labels.Set{"name": ref.Name}))
		mayBeHidden := slices.ContainsFunc(s.store.Gaps(), func(gap helmstore.Gap) bool {
			return !gap.IsTolerable && (gap.Namespace == "" || gap.Namespace == ref.Namespace)
		})
		isWanted := entry.Presence == helmfile.Installed && isInScope
		if !isWanted || mayBeHidden || s.outcomes[ref] != nil {
			continue
		}

		if history, err := s.store.History(ctx, ref); err == nil && !history.IsInstalled() {
			result.Add(s.Desired.Missing(s.Settings, s.Cluster.Name, ref))
		}
	}
	return result
}

// addSources gives each finding of a desired release its line: the one that was found for it, or else its entry's.
func (s *sweep) addSources(findings []report.Finding) {
	if s.Desired == nil {
		return
	}
	for i := range findings {
		f := &findings[i]
		if o := s.outcomes[f.Release]; o != nil {
			f.Source = cmp.Or(f.Source, o.sources[f.ID])
		}
		f.Source = cmp.Or(f.Source, s.Desired.Source(f.Release))
	}
}
