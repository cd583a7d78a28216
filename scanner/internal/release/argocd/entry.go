package argocd

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"k8s.io/utils/ptr"

	"github.com/driftscan/driftscan/internal/digest"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/release/declared"
	"github.com/driftscan/driftscan/scanner/internal/release/helmstore"
)

// Controller returns the Application as a report describes it.
func (a *Application) Controller() *report.Controller {
	c := &report.Controller{
		Resource:     a.resource(),
		KeepsIgnored: slices.Contains(a.Spec.SyncPolicy.Options, "RespectIgnoreDifferences=true"),
		Ahead:        a.isAhead() && a.Status.Sync.Status != statusSynced,
		Settled:      a.isSettled(),
	}
	if a.hub != nil {
		c.Hub, c.HubSaved = a.hub.Name, a.hub.IsSaved
	}
	if automated := a.Spec.SyncPolicy.Automated; automated.SelfHeal && ptr.Deref(automated.Enabled, true) {
		c.OnDrift = report.Corrects
	}
	return c
}

// release returns the Application as the release of a given name. Its syncs after the revision seen count as deploys.
func (a *Application) release(scan report.Cluster, ref report.ReleaseRef, seen int) *declared.Release {
	last := &a.Status.Operation
	r := &declared.Release{
		Entry: report.Release{
			Cluster:         scan.Name,
			Namespace:       ref.Namespace,
			Name:            ref.Name,
			TargetNamespace: ref.Namespace,
			Status:          string(helmstore.Deployed),
			Storage:         report.StorageApplication,
			Deployer:        report.ArgoCD,
			Controller:      a.Controller(),
			ServerSide:      a.syncedWith("ServerSideApply"),
			Coverage:        &report.Coverage{},
		},
		IsPruned:     true,
		Writers:      []string{applyManager, controllerManager},
		EndedAt:      last.FinishedAt,
		ChecksumKeys: []string{string(a.Metadata.UID)},
	}
	if len(a.Metadata.Labels) > 0 {
		r.Entry.Labels = new(report.Labels(a.Metadata.Labels))
	}
	a.addHistory(&r.Entry, seen)

	isRecent := func(began time.Time) bool { return scan.ScannedAt.Sub(began).Abs() < declared.LongPending }
	switch deleted := a.Metadata.DeletionTimestamp; {
	case deleted != nil:
		r.Entry.Status, r.IsUnsettled, r.IsInProgress = string(helmstore.Uninstalling), true, isRecent(deleted.Time)
	case last.isRunning():
		r.Entry.Status, r.IsUnsettled, r.IsInProgress = "pending-upgrade", true, isRecent(last.StartedAt)
	case last.hasFailed():
		r.Entry.Status, r.IsUnsettled = string(helmstore.Failed), true
	case a.isUnsynced():
		r.Entry.Status = "pending-install"
	}
	return r
}

// isUnsynced reports whether nothing shows that Argo CD has deployed any of the Application. One that was created anew beside its
// objects has no history, but finds them in sync.
func (a *Application) isUnsynced() bool {
	isSynced := func(r resource) bool { return r.Status == statusSynced }
	return len(a.Status.History) == 0 && a.Status.Operation.Phase == "" && !slices.ContainsFunc(a.Status.Resources, isSynced)
}

// addHistory gives a release its chart, its revision and its deploys.
func (a *Application) addHistory(entry *report.Release, seen int) {
	history := a.Status.History
	if len(history) == 0 {
		return
	}

	last := history[len(history)-1]
	entry.Revision, entry.ComparedRevision, entry.DeployedAt = a.revision(), a.revision(), last.DeployedAt.UTC()
	if i := a.chartIndex(); i >= 0 && i < min(len(last.all()), len(last.each())) {
		s := decodeSource(last.all()[i])
		folder := path.Base(path.Join(canonicalAddress(s.RepoURL), s.Path))
		entry.Chart = cmp.Or(s.Chart, strings.TrimSuffix(folder, ".git"))
		entry.ChartVersion = last.each()[i]
	}

	// The UID itself is the key of checksums, and so stays out of reports.
	uidHash := fmt.Sprintf("%.16x", sha256.Sum256([]byte(a.Metadata.UID)))
	created := a.Metadata.CreationTimestamp.UTC()
	entry.Record = &report.Record{
		InstalledAt: created,
		CreatedAt:   created,
		DeployID:    fmt.Sprintf("%d-%.2s", last.DeployedAt.Unix(), uidHash),
		UIDHash:     uidHash,
		// There is no manifest that could be rewritten, so the digest only tells one sync from another.
		ManifestDigest: digest.Sealed(fmt.Sprintf("%s-%d", uidHash, last.ID)),
	}
	for i, sync := range history {
		deploy := report.Deploy{Type: report.Upgraded, Revision: sync.ID + 1, Time: sync.DeployedAt.UTC(), User: sync.InitiatedBy.Username}
		switch {
		case sync.ID == 0:
			deploy.Type = report.Installed
		case a.goesBack(i):
			deploy.Type = report.RolledBack
		}
		if sync.ID == last.ID || (seen > 0 && deploy.Revision > seen) {
			entry.Record.Deploys = append(entry.Record.Deploys, deploy)
		}
	}
}
