package helmstore

import (
	"context"
	"maps"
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
	// Up to fewRecords are fetched one by one, which downloads nothing that is not needed.
	fewRecords = 5
	// A list of all current records pays if it brings at least one wanted record in this many.
	listPaysAtOneIn = 10

	notSuperseded = ",status!=" + string(Superseded)
)

// Load reads the content of one record. Like all of the package, it needs only the right to list.
func (s *Store) Load(ctx context.Context, r Record) (*Revision, error) {
	if s.options.KeepsRevisions {
		return s.loaded.Get(r.version(), func() (*Revision, error) { return s.load(ctx, r) })
	}
	return s.load(ctx, r)
}

func (s *Store) load(ctx context.Context, r Record) (*Revision, error) {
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
	default:
		return r.decode(found.Value)
	}
}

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

// LoadHandler is given the content of a record, or the reason why it could not be read.
type LoadHandler func(Record, *Revision, error)

// LoadAll reads one record of each of many releases, and calls handle once for each, even after ctx has ended. It calls
// from several goroutines, and reads no further while they wait, so that the caller can bound what it holds.
func (s *Store) LoadAll(ctx context.Context, records []Record, handle LoadHandler) {
	for _, l := range s.locations {
		waiting := map[report.ReleaseRef]Record{}
		for _, r := range records {
			if r.Storage == l.storage && l.histories[r.Release] != nil {
				waiting[r.Release] = r
			}
		}
		s.loadFrom(ctx, l, waiting, handle)
	}
}

// loadFrom reads the waiting records of one location: most by a list if that pays, and the rest by name.
func (s *Store) loadFrom(ctx context.Context, l *location, waiting map[report.ReleaseRef]Record, handle LoadHandler) {
	var listErr error
	isLargeShare := len(waiting)*listPaysAtOneIn >= len(l.histories) || !s.selector.Empty()
	if len(waiting) > fewRecords && isLargeShare {
		listErr = s.loadCurrent(ctx, l, waiting, handle)
	}

	rest := slices.Collect(maps.Values(waiting))
	parallel.Each(s.options.Concurrency, len(rest), func(i int) {
		revision, err := s.Load(ctx, rest[i])
		// One outage is reported in one wording, so that the formats for people can show it once.
		if listErr != nil && source.CodeOf(err) == source.CodeOf(listErr) {
			err = listErr
		}
		handle(rest[i], revision, err)
	})
}

// loadCurrent lists a location's records that are not superseded, and takes those that it reads out of waiting.
func (s *Store) loadCurrent(ctx context.Context, l *location, waiting map[report.ReleaseRef]Record, handle LoadHandler) error {
	query := source.Query{
		Namespace: l.namespace,
		Selector:  recordSelector(s.options.Scope.Releases...) + notSuperseded,
		ItemBytes: usualRecordBytes,
	}
	if !s.selector.Empty() {
		query.Selector += "," + s.selector.String()
	}

	// claim takes a record out of waiting, but only at the version that the store has listed.
	var mutex sync.Mutex
	claim := func(data *source.Data) (Record, bool) {
		listed := newRecord(l.storage, &data.ObjectMeta)
		mutex.Lock()
		defer mutex.Unlock()

		r := waiting[listed.Release]
		if !r.isSame(listed) {
			return r, false
		}
		delete(waiting, r.Release)
		return r, true
	}

	holder := Holder(l.storage)
	return s.listerOf(l.storage).ListData(ctx, holder, query, contentKey, func(page []source.Data) {
		parallel.Each(s.options.Concurrency, len(page), func(i int) {
			data := &page[i]
			if !object.IsRecord(holder.Kind, &data.ObjectMeta) {
				return
			}
			if r, claimed := claim(data); claimed {
				revision, err := r.decode(data.Value)
				handle(r, revision, err)
			}
		})
	})
}
