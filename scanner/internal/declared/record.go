package declared

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/helmstore"
)

// recordOf returns what a later scan needs in order to tell a new revision from one that was rewritten.
func recordOf(base *helmstore.Revision, objects []Object) *report.Record {
	// The digest's key is the time of the deploy, which Helm records to the nanosecond. It stays the same through
	// `helm test` and a restore, and no report holds it.
	deployedAt, _ := time.Parse(time.RFC3339, base.Info.LastDeployed) // what does not parse is the zero time
	key := []byte(deployedAt.UTC().Format(time.RFC3339Nano))

	// A record that another program wrote may have the time only to the second, which anyone can know.
	isKeySecret := deployedAt.Nanosecond() != 0

	record := &report.Record{
		InstalledAt:    base.InstalledAt(),
		DeployID:       cmp.Or(base.Record.UID, strconv.FormatInt(deployedAt.Unix(), 10)),
		UID:            base.Record.UID,
		CreatedAt:      base.Record.CreatedAt.UTC(),
		ManifestDigest: manifestDigest(objects, key, isKeySecret),
	}
	if operation, hasSucceeded := base.Operation(); hasSucceeded {
		record.Deploys = []report.Deploy{{Type: operation, Revision: base.Record.Revision, Time: base.DeployedAt()}}
	}
	return record
}

// ReadDeploysAfter adds the operations between a revision and the compared one to the release's entry. Call it after Read.
func (r *Release) ReadDeploysAfter(ctx context.Context, store *helmstore.Store, seen int) error {
	unseen := slices.DeleteFunc(slices.Clone(r.Older), func(record helmstore.Record) bool { return record.Revision <= seen })
	deploys := &r.Entry.Record.Deploys
	err := store.LoadHistory(ctx, unseen, func(revision *helmstore.Revision) {
		if operation, hasSucceeded := revision.Operation(); hasSucceeded {
			deploy := report.Deploy{Type: operation, Revision: revision.Record.Revision, Time: revision.DeployedAt()}
			*deploys = append(*deploys, deploy)
		}
	})
	slices.SortFunc(*deploys, func(a, b report.Deploy) int { return a.Revision - b.Revision })
	return err
}
