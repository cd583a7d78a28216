package sweep

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/drift/compare"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// This file looks at what became of a baseline's findings in a release that was deployed since, and notes it in the coverage.

// Earlier is what a baseline knows of one cluster's releases. It can be nil.
type Earlier map[report.ReleaseRef]earlierRelease

// earlierRelease is zero for a release that the baseline lacks.
type earlierRelease struct {
	// revision is the one that was compared.
	revision int
	// hadDefinitions says that the crds folder was installed: one of its definitions was compared, or found to be missing.
	hadDefinitions bool
	// findings holds the open and accepted ones. Those about the release itself are under the zero key.
	findings map[report.ObjectKey][]*report.Finding
}

// NewEarlier returns what a baseline has of a cluster.
func NewEarlier(baseline *report.Report, cluster string) Earlier {
	earlier := Earlier{}
	for i, release := range slices.Concat(baseline.Releases, baseline.Unscanned) {
		if release.Cluster == cluster {
			earlier[release.Ref()] = earlierRelease{
				revision:       release.ComparedRevision,
				hadDefinitions: i < len(baseline.Releases) && release.Coverage != nil && release.Coverage.CRDs > 0,
				findings:       map[report.ObjectKey][]*report.Finding{},
			}
		}
	}

	for _, findings := range [][]report.Finding{baseline.Findings, baseline.Ignored} {
		for i := range findings {
			f := &findings[i]
			release, isKnown := earlier[f.Release]
			if f.Cluster != cluster || !isKnown {
				continue
			}
			release.findings[f.ObjectKey()] = append(release.findings[f.ObjectKey()], f)
			if f.Resource != nil && f.Resource.Origin == report.OriginCRDs && f.Severity != report.Info && f.IgnoredBy == nil {
				release.hadDefinitions = true
				earlier[f.Release] = release
			}
		}
	}
	return earlier
}

// earlier returns the baseline's findings of the release, if that has another revision now, and the one that it had.
func (r *reading) earlier() (findings map[report.ObjectKey][]*report.Finding, seen int) {
	before := r.config.Earlier[r.outcome.Entry.Ref()]
	if before.revision == r.outcome.Entry.ComparedRevision {
		return nil, 0
	}
	return before.findings, before.revision
}

// review notes the outcomes that need no live object. Call it while the revision still has its values.
func (r *reading) review(ctx context.Context, store *helmstore.Store) {
	earlier, seen := r.earlier()
	if len(earlier) == 0 {
		return
	}
	outcomes := map[string]report.Outcome{}
	r.outcome.Entry.Coverage.Outcomes = outcomes

	// A missing object that is not found again is no longer declared, or else its finding has not ended.
	for _, findings := range earlier {
		for _, f := range findings {
			if f.Type == report.TypeMissing && f.Resource.Origin == "" {
				outcomes[f.ID] = report.Adopted
			}
		}
	}

	revision, ofRelease := r.contents.Revision, earlier[report.ObjectKey{}]
	if revision == nil || len(ofRelease) == 0 {
		return
	}
	before := sync.OnceValue(func() (root map[string]any) {
		records := slices.DeleteFunc(slices.Clone(r.outcome.Older), func(record helmstore.Record) bool { return record.Revision != seen })
		_ = store.LoadHistory(ctx, records, func(older *helmstore.Revision) { root = fieldsOf(older) }) // without it, nothing tells
		return root
	})

	root := fieldsOf(revision)
	for _, f := range ofRelease {
		if !f.IsWithin(report.FieldValues) && !f.IsWithin(report.FieldChart+".version") && !f.IsWithin(report.FieldChart+".name") {
			continue
		}
		// Unless the release is known to have moved, the deploy may only have brought what was merged.
		if outcome := compare.OutcomeOfValue(before, root, f); outcome == report.Adopted || f.Moved == report.SideRelease {
			outcomes[f.ID] = outcome
		}
	}
}

// fieldsOf returns a revision's chart and values, under the fields by which findings name them.
func fieldsOf(revision *helmstore.Revision) map[string]any {
	chart := map[string]any{"name": revision.Chart.Metadata.Name, "version": revision.Chart.Metadata.Version}
	return map[string]any{report.FieldChart: chart, report.FieldValues: values.Merge(revision.Defaults(), revision.Given())}
}

// review notes the outcomes of the findings about the target, given its live JSON or nil.
func (t *target) review(liveJSON []byte) {
	earlier, seen := t.earlier()
	findings := earlier[t.resource.Key()]
	if len(findings) == 0 || liveJSON == nil || !t.declared.Presence.IsDeclared() {
		return
	}
	live, err := object.Decode(liveJSON)
	if err != nil {
		return // the comparison reports this
	}
	found := t.comparer.Outcomes(findings, seen, *t.declared, compare.Live{Object: live, Kind: t.ref.Resource.Kind, JSON: liveJSON})

	t.outcome.mutex.Lock()
	defer t.outcome.mutex.Unlock()
	maps.Copy(t.outcome.Entry.Coverage.Outcomes, found)
}
