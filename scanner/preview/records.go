package preview

import (
	"context"
	"fmt"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner"
	"github.com/driftscan/driftscan/scanner/internal/declared"
	"github.com/driftscan/driftscan/scanner/internal/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/live"
	"github.com/driftscan/driftscan/scanner/internal/manifest"
	"github.com/driftscan/driftscan/scanner/internal/sqlstore"
	"github.com/driftscan/driftscan/scanner/preview/result"
)

// deployedRevision stands, in place of a revision's number, for the revision that is deployed.
const deployedRevision = 0

// records holds the history of one release, and the connections through which its revisions are read.
type records struct {
	// history is empty if the release was never installed.
	history helmstore.History

	client *live.Client
	store  *helmstore.Store
	// database is nil unless Helm keeps its records in SQL.
	database *sqlstore.Database
}

// openRecords connects to the cluster, and lists the records of the target's release. The caller must close the result.
func openRecords(ctx context.Context, t *Target) (*records, error) {
	options := live.Options{Concurrency: scanner.DefaultConcurrency, QPS: scanner.DefaultQPS, Log: t.Log}
	client, err := live.New(t.Config, options)
	if err != nil {
		return nil, err
	}

	r := &records{client: client}
	if t.Storage == report.StorageSQL {
		r.database, err = sqlstore.Open(ctx, t.SQLConnection)
		if err != nil {
			return nil, err
		}
	}

	if err := r.list(ctx, t.Release, t.Storage); err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

// list finds a release's history. It fails on what a scan would report as an error and pass over.
func (r *records) list(ctx context.Context, release report.ReleaseRef, storage report.Storage) error {
	options := helmstore.Options{
		Scope:       report.Scope{Namespaces: []string{release.Namespace}, Releases: []string{release.Name}},
		Essential:   storage,
		KeepsFiles:  func(report.ReleaseRef) bool { return true },
		Concurrency: scanner.DefaultConcurrency,
	}
	// The option is an interface, in which a nil pointer would count as a database.
	if r.database != nil {
		options.Database = r.database
	}

	store, err := helmstore.Open(ctx, r.client, options)
	if err != nil {
		return err
	}
	for _, gap := range store.Gaps() {
		if !gap.IsTolerable {
			return gap.Err
		}
	}

	r.store = store
	r.history, err = store.History(ctx, release)
	return err
}

// close ends the connection to Helm's database, if there is one.
func (r *records) close() {
	if r.database != nil {
		r.database.Close()
	}
}

// read returns the revision with a number, or deployedRevision, and the objects of its manifest. The history must not be
// empty.
func (r *records) read(ctx context.Context, number int) (*helmstore.Revision, []declared.Object, error) {
	record, err := r.find(number)
	if err != nil {
		return nil, nil, err
	}

	revision, err := r.store.Load(ctx, record)
	if err != nil {
		return nil, nil, fmt.Errorf("release %s: %w", record.Release, err)
	}
	objects, err := declared.Manifest(revision, new(manifest.Parser))
	if err != nil {
		return nil, nil, fmt.Errorf("release %s: %w", record.Release, err)
	}
	return revision, objects, nil
}

// find returns the record of the revision with a number, or of deployedRevision.
func (r *records) find(number int) (helmstore.Record, error) {
	newest := r.history.Newest()
	if number == deployedRevision {
		if !r.history.IsInstalled() {
			return helmstore.Record{}, fmt.Errorf(
				"release %s is uninstalled; give --revision to compare with its history, which ends at %d",
				newest.Release, newest.Revision)
		}
		return r.history.Base(), nil
	}

	for _, record := range r.history {
		if record.Revision == number {
			return record, nil
		}
	}
	return helmstore.Record{}, fmt.Errorf("release %s has no revision %d; its history runs from %d to %d",
		newest.Release, number, r.history[0].Revision, newest.Revision)
}

// describeRevision returns a revision as a result names it.
func describeRevision(revision *helmstore.Revision) result.Revision {
	return result.Revision{
		Revision:     revision.Record.Revision,
		Chart:        revision.Chart.Metadata.Name,
		ChartVersion: revision.Chart.Metadata.Version,
	}
}
