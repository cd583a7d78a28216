package helmstore

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/driftscan/driftscan/scanner/internal/kube/object"
	"github.com/driftscan/driftscan/scanner/internal/kube/source"
)

// IsCopy reports whether the namespace that a revision was installed into holds records of the same installation. The
// given one was then copied from there, as tools do that propagate a namespace's Secrets to others.
func (s *Store) IsCopy(ctx context.Context, revision *Revision) (bool, error) {
	record := revision.Record
	holder := Holder(record.Storage)
	query := source.Query{
		Namespace: revision.TargetNamespace(),
		Selector:  recordSelector(record.Release.Name),
		ItemBytes: recordMetadataBytes,
	}

	var there History
	err := s.listerOf(record.Storage).ListMetadata(ctx, holder, query, func(page []metav1.ObjectMeta) {
		for i := range page {
			if object.IsRecord(holder.Kind, &page[i]) {
				there = there.with(newRecord(record.Storage, &page[i]))
			}
		}
	})
	if err != nil || len(there) == 0 {
		return false, err
	}

	original, err := s.Load(ctx, there.Newest())
	if err != nil {
		return false, err
	}
	// Every revision of an installation has its first one's time, to the nanosecond.
	return original.Info.FirstDeployed == revision.Info.FirstDeployed, nil
}
