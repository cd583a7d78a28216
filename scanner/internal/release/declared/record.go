package declared

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
)

// recordOf returns what a later scan needs in order to tell a new revision from one that was rewritten.
func recordOf(base *helmstore.Revision, objects []Object) *report.Record {
	// The digest's key is the time of the deploy, which Helm records to the nanosecond. It stays the same through
	// `helm test` and a restore, and no report holds it.
	deployedAt, _ := time.Parse(time.RFC3339, base.Info.LastDeployed) // what does not parse is the zero time
	key := []byte(deployedAt.UTC().Format(time.RFC3339Nano))

	// A record that another program wrote may have the time only to the second, which anyone can know.
	isKeySecret := deployedAt.Nanosecond() != 0

	// The UID itself is a key of checksums, and so stays out of reports.
	var uidHash string
	if uid := base.Record.UID; uid != "" {
		uidHash = fmt.Sprintf("%.16x", sha256.Sum256([]byte(uid)))
	}

	record := &report.Record{
		InstalledAt:    base.InstalledAt(),
		DeployID:       fmt.Sprintf("%d-%.2s", deployedAt.Unix(), uidHash),
		UIDHash:        uidHash,
		CreatedAt:      base.Record.CreatedAt.UTC(),
		ManifestDigest: manifestDigest(objects, key, isKeySecret),
	}
	if operation, hasSucceeded := base.Operation(); hasSucceeded {
		record.Deploys = []report.Deploy{{Type: operation, Revision: base.Record.Revision, Time: base.DeployedAt()}}
	}
	return record
}

// checksumKeys returns the keys for the checksums of findings: one for the compared revision, and one for each older one,
// which an earlier scan may have used. Only someone who may read Helm's records can know them.
func checksumKeys(base *helmstore.Revision, older helmstore.History) []string {
	if base.Record.UID == "" {
		// A row of SQL has no UID. What is hardest to guess about it is its times, to the nanosecond, and its secrets.
		content := sha256.New()
		fmt.Fprint(content, base.Info.FirstDeployed, base.Info.LastDeployed, string(base.Config), base.Manifest)
		return []string{string(content.Sum(nil))}
	}

	keys := []string{base.Record.UID}
	for _, record := range slices.Backward(older) {
		keys = append(keys, record.UID)
	}
	return keys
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
