// Package helmstore reads the records in which Helm stores releases, from Secrets, ConfigMaps or a database.
//
// [Open] lists the records' metadata, which gives each release's [History] of [Record] values. [Store.Load] reads the
// content of one, a [Revision]. [Store.Relist] says which releases have changed since. The package does not interpret a
// manifest, and never writes.
//
// It does not use Helm's own storage drivers. Those fetch every revision unpaged, skip a damaged record so that an older
// one looks current, and log its content: see Secrets.List in
// https://github.com/helm/helm/blob/v3.22.1/pkg/storage/driver/secrets.go.
package helmstore

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
)

// storages lists the kinds of storage.
var storages = []report.Storage{report.StorageSecret, report.StorageConfigMap, report.StorageSQL}

// CheckStorage returns an error unless a name is that of a kind of storage.
func CheckStorage(storage report.Storage) error {
	if !slices.Contains(storages, storage) {
		return fmt.Errorf("%q is no kind of storage; choose one of %q", storage, storages)
	}
	return nil
}

// Options says which records to list.
type Options struct {
	// Scope narrows by names and namespaces, and by the labels of a release's newest record.
	Scope report.Scope
	// Essential is the kind of storage that the user's Helm works with. The others are tried too, but may be forbidden.
	Essential report.Storage
	// SQLConnection leads to Helm's database. It is used only if the essential storage is sql.
	SQLConnection string
	Concurrency   int

	// Labels gives a release labels for the selector, besides those of its record. It can be nil.
	Labels func(report.ReleaseRef) map[string]string
	// KeepsFiles picks the releases whose revisions come with their chart's files. It can be nil.
	KeepsFiles func(report.ReleaseRef) bool
	// KeepsRevisions makes Load read each record only once. It is for a scope of few releases.
	KeepsRevisions bool
}

// Store is the list of the records in a scope. All but Relist is safe for concurrent use.
type Store struct {
	source source.Lister
	// database is nil unless the essential storage is sql.
	database *database
	loaded   parallel.Memo[recordVersion, packed]

	options   Options
	selector  labels.Selector
	locations []*location
	gaps      []Gap
}

// location is one kind of storage in one namespace, or in all, with the records that it held when last listed.
type location struct {
	storage   report.Storage
	namespace string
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

// Open lists the metadata of the records in scope. A place that cannot be listed becomes a Gap. Open fails only if no
// release was found and the essential storage could be listed nowhere, since that must not pass for an empty cluster.
// The caller must close the store.
func Open(ctx context.Context, from source.Lister, options Options) (s *Store, err error) {
	s = &Store{source: from, options: options}
	if s.selector, err = labels.Parse(options.Scope.Selector); err != nil {
		return nil, err
	}

	if options.Essential == report.StorageSQL {
		if s.database, err = openDatabase(ctx, options.SQLConnection); err != nil {
			return nil, err
		}
	}
	if err := s.listScope(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close ends the connection to Helm's database, if there is one.
func (s *Store) Close() {
	if s.database != nil {
		s.database.Close()
	}
}

// listScope lists each kind of storage in each namespace of the scope.
func (s *Store) listScope(ctx context.Context) error {
	namespaces := s.options.Scope.Namespaces
	if len(namespaces) == 0 {
		namespaces = []string{metav1.NamespaceAll}
	}

	var all []*location
	for _, storage := range s.Storages() {
		for _, namespace := range namespaces {
			all = append(all, &location{storage: storage, namespace: namespace})
		}
	}
	s.listAll(ctx, all)
	if ctx.Err() != nil {
		return ctx.Err()
	}

	for _, l := range all {
		if l.err == nil {
			s.locations = append(s.locations, l)
			continue
		}
		tolerable := l.storage != s.options.Essential && source.IsWithheld(l.err)
		s.gaps = append(s.gaps, Gap{Storage: l.storage, Namespace: l.namespace, Err: l.err, IsTolerable: tolerable})
	}
	return s.checkAnythingListed()
}

// Storages returns the kinds of storage that are tried: those of the cluster always, and a database if there is one.
func (s *Store) Storages() []report.Storage {
	return slices.DeleteFunc(slices.Clone(storages), func(storage report.Storage) bool {
		return storage == report.StorageSQL && s.database == nil
	})
}

// listerOf returns what holds the records of a storage.
func (s *Store) listerOf(storage report.Storage) source.Lister {
	if storage == report.StorageSQL {
		return s.database
	}
	return s.source
}

// checkAnythingListed returns an error if no release was found and the essential storage could be listed nowhere.
func (s *Store) checkAnythingListed() error {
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

// recordSelector returns the label selector for the records of the named releases, or of all if those are none or too many.
func recordSelector(names ...string) string {
	if len(names) == 0 || len(names) > namesPerRequest {
		return object.RecordSelector
	}
	plain := make([]string, len(names))
	for i, name := range names {
		plain[i] = report.ParseRelease(name).Name
	}
	return object.RecordSelector + ",name in (" + strings.Join(plain, ",") + ")"
}

// listAll lists the records of each location, and sets its histories or its error. After ctx has ended, that is the error.
func (s *Store) listAll(ctx context.Context, locations []*location) {
	parallel.Each(s.options.Concurrency, len(locations), func(i int) {
		l := locations[i]
		l.histories, l.err = s.list(ctx, l)
	})
}

// list returns the records in scope that a location holds.
func (s *Store) list(ctx context.Context, l *location) (map[report.ReleaseRef]History, error) {
	query := source.Query{Namespace: l.namespace, Selector: recordSelector(s.options.Scope.Releases...), ItemBytes: recordMetadataBytes}
	holder := Holder(l.storage)

	histories := map[report.ReleaseRef]History{}
	err := s.listerOf(l.storage).ListMetadata(ctx, holder, query, func(page []metav1.ObjectMeta) {
		for i := range page {
			if !object.IsRecord(holder.Kind, &page[i]) {
				continue
			}
			r := newRecord(l.storage, &page[i])
			if s.options.Scope.Includes(r.Release) {
				r.keepsFiles = s.options.KeepsFiles != nil && s.options.KeepsFiles(r.Release)
				histories[r.Release] = histories[r.Release].with(r)
			}
		}
	})
	return histories, err
}

// Gaps returns where records could not be listed.
func (s *Store) Gaps() []Gap { return s.gaps }

// Notes returns what a report must say of the records that were listed.
func (s *Store) Notes() []report.Note {
	if s.database == nil {
		return nil
	}
	return s.database.Notes()
}

// Releases returns every release that has a record in scope, installed or not, and whatever its labels.
func (s *Store) Releases() []report.ReleaseRef {
	all := map[report.ReleaseRef]History{}
	for _, l := range s.locations {
		maps.Copy(all, l.histories)
	}
	return slices.Collect(maps.Keys(all))
}
