package helmstore

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
)

// This file reads one record of each of many releases, in few requests and in bounded memory.

const (
	// Up to fewRecords are fetched one by one, which downloads nothing that is not needed.
	fewRecords = 5
	// A list of all current records pays if it brings at least one wanted record in this many.
	listPaysAtOneIn = 10
)

// LoadHandler is given the content of a record, or the reason why it could not be read.
type LoadHandler func(Record, *Revision, error)

// LoadAll reads one record of each of many releases, and calls handle once for each, even after ctx has ended. It calls
// from several goroutines, and reads no further while they wait, so that the caller can bound what it holds.
func (s *Store) LoadAll(ctx context.Context, records []Record, handle LoadHandler) {
	all := loading{Store: s, handle: handle, room: parallel.NewGate(source.RoomBytes), workers: parallel.NewGate(parallel.ForCPU(s.options.Concurrency))}
	parallel.Each(s.options.Concurrency, len(s.locations), func(i int) {
		l := s.locations[i]
		waiting := map[report.ReleaseRef]Record{}
		for _, r := range records {
			if r.Storage == l.storage && l.histories[r.Release] != nil {
				waiting[r.Release] = r
			}
		}
		all.from(ctx, l, waiting)
	})
}

// loading is one call of LoadAll.
type loading struct {
	*Store
	handle LoadHandler
	// room bounds the bytes that are asked for at once, and workers the records that are unpacked and handled.
	room, workers parallel.Gate
}

// from reads the waiting records of one location: most by a list if that pays, and the rest by name.
func (s loading) from(ctx context.Context, l *location, waiting map[report.ReleaseRef]Record) {
	var listErr error
	isLargeShare := len(waiting)*listPaysAtOneIn >= len(l.histories) || !s.selector.Empty()
	if len(waiting) > fewRecords && isLargeShare {
		s.room.Do(min(len(waiting)*usualRecordBytes, source.MaxPageBytes), func() { listErr = s.listCurrent(ctx, l, waiting) })
	}

	rest := slices.Collect(maps.Values(waiting))
	parallel.Each(s.options.Concurrency, len(rest), func(i int) {
		s.room.Do(usualRecordBytes, func() {
			decode, err := s.download(ctx, rest[i])
			switch {
			case err == nil:
				s.unpack(rest[i], decode)
			case source.CodeOf(err) == source.CodeOf(listErr):
				// One outage is reported in one wording, so that the formats for people can show it once.
				s.handle(rest[i], nil, listErr)
			default:
				s.handle(rest[i], nil, err)
			}
		})
	})
}

// unpack decodes a record and hands it over, once a worker is free.
func (s loading) unpack(r Record, decode packed) {
	s.workers.Do(1, func() {
		revision, err := decode()
		s.handle(r, revision, err)
	})
}

// listCurrent lists a location's records that are not superseded, and takes those that it reads out of waiting.
func (s loading) listCurrent(ctx context.Context, l *location, waiting map[report.ReleaseRef]Record) error {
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
		parallel.Each(parallel.ForCPU(s.options.Concurrency), len(page), func(i int) {
			data := &page[i]
			if !object.IsRecord(holder.Kind, &data.ObjectMeta) {
				return
			}
			if r, claimed := claim(data); claimed {
				s.unpack(r, func() (*Revision, error) { return r.decode(data.Value) })
			}
		})
	})
}
