package helmstore

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
)

const (
	// usualRecordBytes is a little above the mean size of a stored record among public charts.
	usualRecordBytes = 80 << 10
	// recordMetadataBytes is generous for the metadata of a record.
	recordMetadataBytes = 1 << 10

	notSuperseded = ",status!=" + string(Superseded)
)

// Load reads the content of one record. Like all of the package, it needs only the right to list. It does not use
// Helm 3's Secrets.Get, which panics on a record that does not decode.
func (s *Store) Load(ctx context.Context, r Record) (*Revision, error) {
	decode, err := s.download(ctx, r)
	if err != nil {
		return nil, err
	}
	return decode()
}

// download fetches the content of one record by its name.
func (s *Store) download(ctx context.Context, r Record) (packed, error) {
	fetch := func() (packed, error) {
		query := source.Query{Namespace: r.Release.Namespace, Name: r.Name, Selector: object.RecordSelector, ItemBytes: usualRecordBytes}

		var found *source.Data
		err := s.listerOf(r.Storage).ListData(ctx, Holder(r.Storage), query, contentKey, func(page []source.Data) {
			if i := slices.IndexFunc(page, func(d source.Data) bool { return d.Name == r.Name }); i >= 0 {
				found = &page[i]
			}
		})
		switch {
		case err != nil:
			return nil, err
		case found == nil:
			return nil, source.Errorf(report.CodeReleaseChanging, "its record %s was deleted while it was being read; try again", r.Name)
		}
		return sync.OnceValues(func() (*Revision, error) { return r.decode(found.Value) }), nil
	}

	if s.options.KeepsRevisions {
		return s.loaded.Get(r.version(), fetch)
	}
	return fetch()
}

// packed is a record as it is stored, which takes a fraction of the memory of its revision. Calling it decodes it.
type packed func() (*Revision, error)

// decode reads the record's content. A panic in the decoding fails only this record.
func (r Record) decode(content []byte) (revision *Revision, err error) {
	err = parallel.Guard(func() error {
		revision, err = decode(content, r.keepsFiles)
		if err != nil {
			return r.Unreadable(err)
		}
		revision.Record = r
		return nil
	})
	return revision, err
}

// LoadHistory reads some records of one release in one list, and hands them over in no particular order. It leaves out
// those that are gone or damaged.
func (s *Store) LoadHistory(ctx context.Context, records History, handle func(*Revision)) error {
	if len(records) == 0 {
		return nil
	}

	waiting := map[string]Record{}
	var versions []string
	for _, r := range records {
		waiting[r.Name] = r
		versions = append(versions, strconv.Itoa(r.Revision))
	}

	release := records[0].Release
	query := source.Query{
		Namespace: release.Namespace,
		Selector:  recordSelector(release.Name) + ",version in (" + strings.Join(versions, ",") + ")",
		ItemBytes: usualRecordBytes,
	}
	return s.listerOf(records[0].Storage).ListData(ctx, Holder(records[0].Storage), query, contentKey, func(page []source.Data) {
		for _, data := range page {
			r, isWanted := waiting[data.Name]
			if !isWanted {
				continue
			}
			delete(waiting, data.Name)
			if revision, err := r.decode(data.Value); err == nil {
				handle(revision)
			}
		}
	})
}
