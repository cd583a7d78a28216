package helmstore

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
)

// namesPerRequest keeps a selector short enough for the proxies in front of a server.
const namesPerRequest = 50

// Locate looks in every namespace, whatever the scope, for the installed releases of the given names. It returns the
// namespace of each one's records, by what its objects' markers say.
func (s *Store) Locate(ctx context.Context, names []string) (map[object.Owner]string, error) {
	// A name that cannot be a label's value has no record, and would spoil the selector.
	names = slices.DeleteFunc(slices.Sorted(slices.Values(names)), func(name string) bool {
		return len(validation.IsValidLabelValue(name)) > 0
	})

	found := map[object.Owner]string{}
	for some := range slices.Chunk(slices.Compact(names), namesPerRequest) {
		for _, storage := range s.Storages() {
			if err := s.locateIn(ctx, storage, some, found); err != nil {
				return found, err
			}
		}
	}
	return found, nil
}

// locateIn is Locate for one kind of storage and one request. It adds to found.
func (s *Store) locateIn(ctx context.Context, storage report.Storage, names []string, found map[object.Owner]string) error {
	holder := Holder(storage)
	query := source.Query{Selector: recordSelector(names...) + notSuperseded, ItemBytes: usualRecordBytes}
	return s.listerOf(storage).ListData(ctx, holder, query, contentKey, func(page []source.Data) {
		for _, data := range page {
			if !object.IsRecord(holder.Kind, &data.ObjectMeta) {
				continue
			}
			r := newRecord(storage, &data.ObjectMeta)
			if r.Status == Uninstalled {
				continue
			}

			// A damaged record does not say where its objects go. Most go where it is.
			owner := object.Owner{TargetNamespace: r.Release.Namespace, Name: r.Release.Name}
			if revision, err := r.decode(data.Value); err == nil {
				owner.TargetNamespace = revision.TargetNamespace()
			}
			found[owner] = r.Release.Namespace
		}
	})
}
