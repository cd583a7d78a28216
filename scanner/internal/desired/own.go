package desired

import (
	"context"
	"fmt"
	"slices"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// This file is about deployers that sign their revisions, as Terraform does. Their last own revision shows what they applied,
// also where a refresh has overwritten that in their state.

// madeBy reports whether a deployer, which can be empty, made a revision under a field manager.
func madeBy(deployer report.Deployer, manager string) bool {
	return declared.DeployerNamed(manager) == deployer
}

// lastOwn returns the last revision that the entry's deployer made with success, if Helm has been used since. Otherwise it is nil.
func (e *Entry) lastOwn(ctx context.Context, store *helmstore.Store, current helmstore.Record, history helmstore.History) (*helmstore.Revision, error) {
	if current.Creator == "" || madeBy(e.Deployer, current.Creator) {
		history = nil
	}
	for _, record := range slices.Backward(history) {
		if record.Revision >= current.Revision || !madeBy(e.Deployer, record.Creator) {
			continue
		}
		own, err := store.Load(ctx, record)
		if err != nil {
			return nil, fmt.Errorf("the last revision by its deployer could not be read: %w", err)
		}
		if _, hasSucceeded := own.Operation(); hasSucceeded {
			return own, nil
		}
	}
	return nil, nil //nolint:nilnil // there is none
}

// DeployedIn returns what a revision says of the entry's release. It reads an older one only if a layer adds unknown keys.
func (e *Entry) DeployedIn(ctx context.Context, store *helmstore.Store, revision *helmstore.Revision, history helmstore.History) (Deployed, error) {
	deployed := deployedIn(revision)
	if !e.appliedWriteOnly() && !slices.ContainsFunc(e.Layers, func(layer Layer) bool { return layer.AddsKeys }) {
		return deployed, nil
	}
	own, err := e.lastOwn(ctx, store, revision.Record, history)
	if own != nil {
		deployed.Own = values.Merge(values.Table{}, own.Exact())
	}
	return deployed, err
}

// checkRefreshedVersion notes as unchecked a version that agrees with the release's only because a refresh has copied it.
func (r *Release) checkRefreshedVersion(ctx context.Context, store *helmstore.Store, installed *declared.Contents) error {
	current := installed.Revision.Record
	if !r.Entry.Chart.IsRefreshed || len(r.chartChanges) > 0 || current.Creator == "" || madeBy(r.Entry.Deployer, current.Creator) {
		return nil
	}

	const reason = "a refresh has put the release's own chart version into the state, and %s; give a plan"
	switch own, err := r.Entry.lastOwn(ctx, store, current, installed.Older); {
	case err != nil:
		return err
	case own == nil && installed.IsPruned: // with the whole history at hand, the release was imported as it is
		r.unchecked = append(r.unchecked, fmt.Sprintf(reason, "no revision by Terraform is left"))
	case own != nil && own.Chart.Metadata.Version != installed.Entry.ChartVersion:
		r.unchecked = append(r.unchecked, fmt.Sprintf(reason, "Terraform last deployed "+own.Chart.Metadata.Version))
	}
	return nil
}
