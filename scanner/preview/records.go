package preview

import (
	"context"
	"fmt"
	"slices"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner"
	"github.com/driftscan/driftscan/scanner/internal/declared"
	"github.com/driftscan/driftscan/scanner/internal/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/live"
	"github.com/driftscan/driftscan/scanner/internal/manifest"
	"github.com/driftscan/driftscan/scanner/internal/sqlstore"
)

// records is the history of one release, which is empty if it was never installed, and the means to read it.
type records struct {
	client  *live.Client
	store   *helmstore.Store
	history helmstore.History
	// close ends the connection to Helm's database, if there is one.
	close func()
}

// listRecords connects to the cluster and lists the release's records. Where a scan would report an error, it fails.
func (t *Target) listRecords(ctx context.Context) (_ *records, err error) {
	client, err := live.New(t.Config, live.Options{Concurrency: scanner.DefaultConcurrency, QPS: scanner.DefaultQPS, Log: t.Log})
	if err != nil {
		return nil, err
	}
	options := helmstore.Options{
		Scope:       report.Scope{Namespaces: []string{t.Release.Namespace}, Releases: []string{t.Release.Name}},
		Essential:   t.Storage,
		Concurrency: scanner.DefaultConcurrency,
	}
	stored := &records{client: client, close: func() {}}
	if t.Storage == report.StorageSQL {
		database, err := sqlstore.Open(ctx, t.SQLConnection)
		if err != nil {
			return nil, err
		}
		options.Database = database
		stored.close = database.Close
	}
	defer func() {
		if err != nil {
			stored.close()
		}
	}()

	stored.store, err = helmstore.Open(ctx, client, options)
	if err != nil {
		return nil, err
	}
	for _, gap := range stored.store.Gaps() {
		if !gap.IsTolerable {
			return nil, gap.Err
		}
	}

	stored.history, err = stored.store.History(ctx, t.Release)
	return stored, err
}

// read returns a revision with its values, and the objects of its manifest. Zero stands for the deployed revision.
func (r *records) read(ctx context.Context, number int) (*helmstore.Revision, []declared.Object, error) {
	record, err := r.find(number)
	if err != nil {
		return nil, nil, err
	}
	revision, err := r.store.Load(ctx, record)
	var objects []declared.Object
	if err == nil {
		objects, err = declared.Manifest(revision, new(manifest.Parser))
	}
	if err != nil {
		return nil, nil, fmt.Errorf("release %s: %w", record.Release, err)
	}
	return revision, objects, nil
}

func (r *records) find(number int) (helmstore.Record, error) {
	newest := r.history.Newest()
	switch i := slices.IndexFunc(r.history, func(record helmstore.Record) bool { return record.Revision == number }); {
	case number == 0 && !r.history.IsInstalled():
		return newest, fmt.Errorf("release %s is uninstalled; give --revision to compare with its history, which ends at %d", newest.Release, newest.Revision)
	case number == 0:
		return r.history.Base(), nil
	case i < 0:
		return newest, fmt.Errorf("release %s has no revision %d; its history runs from %d to %d", newest.Release, number, r.history[0].Revision, newest.Revision)
	default:
		return r.history[i], nil
	}
}
