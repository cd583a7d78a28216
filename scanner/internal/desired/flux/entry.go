package flux

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// reading is a HelmRelease with its inputs, as an entry to compare one revision with.
type reading struct {
	*helmRelease
	layering
	inputs []input
	entry  *desired.Entry
}

// read makes the entry of a HelmRelease. last is the last revision that Flux made, if that is known and is not the compared one.
func (r *Releases) read(ctx context.Context, h *helmRelease, revision, last *helmstore.Revision) *reading {
	inputs := r.readInputs(ctx, h)
	known := &desired.Reconciled{
		IsOwn:     h.made(revision),
		Last:      last,
		LastAt:    h.latest().DeployedAt,
		ChangedAt: func(at field.Path) time.Time { return r.changedAt(h, inputs, at) },
	}
	own := last
	if known.IsOwn {
		own = revision
	} else if last != nil {
		known.LastAt = last.DeployedAt()
	}

	merged := layersOf(h.Spec.Values, inputs, known.IsOwn)
	layers := merged.layers

	// With preserveValues, each upgrade is on top of the values of the one before.
	switch {
	case h.Spec.Upgrade.PreserveValues && own != nil:
		known.Kept = own.Exact()
	case h.Spec.Upgrade.PreserveValues:
		layers = append(layers, desired.Layer{Table: values.Table{}, AddsKeys: true, Reason: "preserveValues keeps those of a revision that is pruned"})
	}

	ref := revision.Record.Release
	entry := &desired.Entry{
		Name: ref.Name, Namespace: ref.Namespace, Chart: h.chart(revision.Chart), Layers: layers, Deployer: report.Flux, Reconciled: known,
		Flags: desired.Flags{ReuseValues: h.Spec.Upgrade.PreserveValues},
	}
	return &reading{helmRelease: h, layering: merged, inputs: inputs, entry: entry}
}

// lastRevision returns the last revision that Flux made before the compared one, with its chart's files, or nil.
func (r *Releases) lastRevision(ctx context.Context, h *helmRelease, installed *declared.Release) (*helmstore.Revision, error) {
	for _, record := range slices.Backward(installed.Older) {
		if !h.mayHaveMade(record) {
			continue
		}
		revision, err := r.Store().Load(ctx, record.WithFiles())
		if err != nil {
			return nil, fmt.Errorf("the last revision by Flux could not be read: %w", err)
		}
		if h.made(revision) {
			return revision, nil
		}
	}
	return nil, nil
}

// mayKeepHotfix reports whether Flux may have carried a value on from an earlier revision that Helm made.
func (h *helmRelease) mayKeepHotfix(installed *declared.Release) bool {
	isForeign := func(record helmstore.Record) bool { return !h.mayHaveMade(record) }
	return h.Spec.Upgrade.PreserveValues && slices.ContainsFunc(installed.Older, isForeign)
}

// keptWithoutHotfixes returns the values that Flux would have kept if Helm had not been used since Flux's oldest revision at hand:
// those of that one, with what each later one by Flux changed. A key that Flux has deployed without is dropped, since nothing declares it.
func (r *Releases) keptWithoutHotfixes(ctx context.Context, h *helmRelease, installed *declared.Contents) (values.Table, error) {
	type deploy struct {
		given values.Table
		isOwn bool
	}
	deploys := map[int]deploy{}
	add := func(revision *helmstore.Revision) {
		_, hasSucceeded := revision.Operation()
		if isOwn := h.made(revision); isOwn || hasSucceeded {
			deploys[revision.Record.Revision] = deploy{revision.Exact(), isOwn}
		}
	}
	add(installed.Revision)
	if err := r.Store().LoadHistory(ctx, installed.Older, add); err != nil {
		return nil, fmt.Errorf("the revisions that show what preserveValues keeps could not be read: %w", err)
	}

	var kept, before values.Table
	hasBegun := false
	for _, number := range slices.Sorted(maps.Keys(deploys)) {
		d := deploys[number]
		if d.isOwn {
			kept, hasBegun = values.Take(kept, d.given, values.KeysOf(values.Differ{}.Compare(before, d.given))...), true
			isThere := func(change diff.Change) bool {
				return change.Type != report.TypeRemoved || values.LeadsIntoList(change.Path)
			}
			kept = values.Take(kept, d.given, values.KeysOf(slices.DeleteFunc(values.Differ{}.Compare(kept, d.given), isThere))...)
		}
		if hasBegun {
			before = d.given
		}
	}
	return kept, nil
}

// clusterOf returns the desired state that has only one entry.
func (r *Releases) clusterOf(ref report.ReleaseRef, entry *desired.Entry) *desired.Cluster {
	cluster := r.Cluster
	cluster.State, cluster.Store, cluster.Entries = &desired.State{}, r.Store(), map[report.ReleaseRef]*desired.Entry{ref: entry}
	return &cluster
}
