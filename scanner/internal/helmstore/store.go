// Package helmstore reads the records in which Helm stores releases, whatever holds them: it lists them, loads a
// revision, and says which releases have moved since. It does not interpret a manifest.
//
// It does not use Helm's own storage drivers, which fetch every revision unpaged, skip a damaged record in silence so
// that an older one looks current, and log its content.
package helmstore

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/parallel"
	"github.com/driftscan/driftscan/scanner/internal/source"
)

// Storages lists the kinds of storage.
func Storages() []report.Storage {
	return []report.Storage{report.StorageSecret, report.StorageConfigMap, report.StorageSQL}
}

// Options says which records to list.
type Options struct {
	// Scope narrows by names and namespaces, and Selector, which can be nil, by the labels of the newest record.
	Scope    report.Scope
	Selector labels.Selector
	// Essential is the kind of storage that the user's Helm works with.
	Essential report.Storage
	// Database holds the records of the storage sql. It is nil unless that is the essential one.
	Database source.Lister
	// CachedSecrets lets the records in Secrets come from the server's cache until the first Relist. It is for a
	// scope of all namespaces.
	CachedSecrets bool
	Concurrency   int

	// Labels gives a release labels for the selector, besides those of its record. KeepsFiles picks the releases whose
	// revisions come with their chart's files. Either can be nil.
	Labels     func(report.ReleaseRef) map[string]string
	KeepsFiles func(report.ReleaseRef) bool
}

// Store is the list of the records in a scope. All but Relist is safe for concurrent use.
type Store struct {
	source    source.Lister
	options   Options
	locations []*location
	gaps      []Gap
}

// location is one kind of storage in one namespace, or in all, with the records that it held when last listed.
type location struct {
	storage   report.Storage
	namespace string
	cached    bool
	histories map[report.ReleaseRef]History
	err       error
}

// Gap is a kind of storage that could not be listed in a namespace, or in all.
type Gap struct {
	Storage   report.Storage
	Namespace string
	Err       error
	// IsTolerable says that the user's role forbids a storage that their Helm does not use.
	IsTolerable bool
}

// Open lists the metadata of the records in scope. It fails if that shows nothing, not even that there are none.
func Open(ctx context.Context, from source.Lister, options Options) (*Store, error) {
	if options.Selector == nil {
		options.Selector = labels.Everything()
	}
	s := &Store{source: from, options: options}

	namespaces := options.Scope.Namespaces
	if len(namespaces) == 0 {
		namespaces = []string{metav1.NamespaceAll}
	}
	var all []*location
	for _, storage := range s.Storages() {
		for _, namespace := range namespaces {
			cached := options.CachedSecrets && storage == report.StorageSecret
			all = append(all, &location{storage: storage, namespace: namespace, cached: cached})
		}
	}
	parallel.Each(options.Concurrency, all, func(l *location) { l.histories, l.err = s.list(ctx, l, nil) })
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}

	for _, l := range all {
		if l.err == nil {
			s.locations = append(s.locations, l)
			continue
		}
		tolerable := l.storage != options.Essential && source.IsWithheld(l.err)
		s.gaps = append(s.gaps, Gap{Storage: l.storage, Namespace: l.namespace, Err: l.err, IsTolerable: tolerable})
	}
	return s, s.refuseBlindness()
}

// Storages returns the kinds of storage that are tried: those of the cluster always, and a database if there is one.
func (s *Store) Storages() []report.Storage {
	return slices.DeleteFunc(Storages(), func(storage report.Storage) bool { return s.listerOf(storage) == nil })
}

func (s *Store) listerOf(storage report.Storage) source.Lister {
	if storage == report.StorageSQL {
		return s.options.Database
	}
	return s.source
}

// refuseBlindness returns an error if no release was found and the essential storage could be listed nowhere.
func (s *Store) refuseBlindness() error {
	for _, l := range s.locations {
		if l.storage == s.options.Essential || len(l.histories) > 0 {
			return nil
		}
	}
	first := slices.IndexFunc(s.gaps, func(g Gap) bool { return g.Storage == s.options.Essential })
	err := s.gaps[first].Err
	if source.CodeOf(err) == report.CodeForbidden && len(s.options.Scope.Namespaces) == 0 {
		return fmt.Errorf("%w, or name the namespaces that you may read with -n", err)
	}
	return err
}

// recordSelector returns the label selector for the records of the named releases, or of all.
func recordSelector(names ...string) string {
	if len(names) == 0 {
		return ownerSelector
	}
	return ownerSelector + ",name in (" + strings.Join(names, ",") + ")"
}

// list returns the records in scope that a location holds. With others, it lists every object there and hands over
// those that are no records.
func (s *Store) list(ctx context.Context, l *location, others func(*metav1.ObjectMeta)) (map[report.ReleaseRef]History, error) {
	query := source.Query{Namespace: l.namespace, Cached: l.cached, ItemBytes: recordMetadataBytes}
	if others == nil {
		query.Selector = recordSelector(s.options.Scope.Releases...)
	}

	holder := Holder(l.storage)
	histories := map[report.ReleaseRef]History{}
	err := s.listerOf(l.storage).ListMetadata(ctx, holder, query, func(page []metav1.ObjectMeta) {
		for i := range page {
			meta := &page[i]
			if !IsRecord(holder, meta) {
				if others != nil {
					others(meta)
				}
				continue
			}
			if r := newRecord(l.storage, meta); s.options.Scope.Includes(r.Release) {
				r.keepsFiles = s.options.KeepsFiles != nil && s.options.KeepsFiles(r.Release)
				histories[r.Release] = histories[r.Release].with(r)
			}
		}
	})
	return histories, err
}

// Gaps returns where records could not be listed.
func (s *Store) Gaps() []Gap { return s.gaps }

// Releases returns every release that has a record in scope, installed or not, and whatever its labels.
func (s *Store) Releases() []report.ReleaseRef {
	all := map[report.ReleaseRef]History{}
	for _, l := range s.locations {
		maps.Copy(all, l.histories)
	}
	return slices.Collect(maps.Keys(all))
}

// Selects reports whether the selector lets a release through. The history must not be empty.
func (s *Store) Selects(h History) bool {
	all := h.Newest().Labels
	if s.options.Labels != nil && !s.options.Selector.Empty() {
		all = labels.Merge(s.options.Labels(h.Newest().Release), all)
	}
	return s.options.Selector.Matches(labels.Set(all))
}

// helmLabels are those that Helm puts on each record.
var helmLabels = []string{"name", ownerLabel, "status", "version", "createdAt", "modifiedAt"}

// LabelsOf returns the labels that users gave a release, or nil if there are none. The history must not be empty.
func (s *Store) LabelsOf(h History) *report.Labels {
	own := report.Labels{}
	if s.options.Labels != nil {
		maps.Copy(own, s.options.Labels(h.Newest().Release))
	}
	maps.Copy(own, h.Newest().Labels)
	maps.DeleteFunc(own, func(key, _ string) bool { return slices.Contains(helmLabels, key) })
	if len(own) == 0 {
		return nil
	}
	return &own
}

// History returns the records of a release, which may be none. Where several kinds of storage hold some, as after a
// change of driver, it reads the newest of each and returns those that Helm worked on last.
func (s *Store) History(ctx context.Context, release report.ReleaseRef) (History, error) {
	var last History
	for _, l := range s.locations {
		h := l.histories[release]
		if last != nil && h != nil {
			var err error
			h, err = s.lastUsed(ctx, last, h)
			if err != nil {
				return h, err
			}
		}
		if h != nil {
			last = h
		}
	}
	return last, nil
}

// lastUsed returns the history with the later operation. Of a record and its copy, the copy is the one in use. On an
// error it returns the history that could not be read.
func (s *Store) lastUsed(ctx context.Context, a, b History) (History, error) {
	var began [2]int64
	for i, h := range []History{a, b} {
		revision, err := s.Load(ctx, h.Newest())
		switch {
		case err == nil:
			began[i] = revision.BeganAt().Unix()
		case source.CodeOf(err) == report.CodeDamagedRecord:
			began[i] = h.Newest().CreatedAt.Unix()
		default:
			return h, err
		}
	}

	order := slices.Compare([]int64{began[0], a.Newest().CreatedAt.Unix()}, []int64{began[1], b.Newest().CreatedAt.Unix()})
	if order > 0 || (order == 0 && a.Newest().Storage == s.options.Essential) {
		return a, nil
	}
	return b, nil
}
