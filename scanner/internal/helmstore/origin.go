package helmstore

import (
	"context"

	"github.com/driftscan/driftscan/scanner/internal/source"
)

// IsCopy reports whether the namespace that a revision was installed into holds records of the same installation. The
// given one was then copied from there, as tools do that hand a namespace's Secrets down to others.
func (s *Store) IsCopy(ctx context.Context, revision *Revision) (isCopy bool, err error) {
	record := revision.Record
	holder := Holder(record.Storage)
	query := source.Query{
		Namespace: revision.TargetNamespace(),
		Selector:  recordSelector(record.Release.Name) + notSuperseded,
		ItemBytes: usualRecordBytes,
	}
	err = s.listerOf(record.Storage).ListData(ctx, holder, query, contentKey, func(page []source.Data) {
		for _, data := range page {
			if !IsRecord(holder, &data.ObjectMeta) {
				continue
			}
			// Every revision of an installation has its first one's time, to the nanosecond.
			original, err := newRecord(record.Storage, &data.ObjectMeta).decode(data.Value)
			isCopy = isCopy || (err == nil && original.Info.FirstDeployed == revision.Info.FirstDeployed)
		}
	})
	return isCopy, err
}
