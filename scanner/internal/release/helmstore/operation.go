package helmstore

import (
	"strings"
	"time"

	"github.com/driftscan/driftscan/report"
)

// DeployedAt returns when the install, upgrade or rollback began, or the zero time.
func (r *Revision) DeployedAt() time.Time { return parseTime(r.Info.LastDeployed) }

// InstalledAt returns when the release's first revision was deployed, or the zero time.
func (r *Revision) InstalledAt() time.Time { return parseTime(r.Info.FirstDeployed) }

// Operation returns what Helm did to make the revision, and whether that succeeded. A failed revision becomes superseded
// when a later rollback fails too, so its description counts as well.
func (r *Revision) Operation() (operation report.EventType, hasSucceeded bool) {
	description := r.Info.Description
	hasSucceeded = r.Status() != Failed && !r.Status().IsPending() && !strings.Contains(description, " failed: ")
	switch {
	case strings.HasPrefix(description, "Rollback "):
		return report.RolledBack, hasSucceeded
	case r.Record.Revision == 1 || description == "Install complete":
		return report.Installed, hasSucceeded
	default:
		return report.Upgraded, hasSucceeded
	}
}

// BeganAt returns when the last operation on the revision began, or the zero time if the record does not say.
//
// The labels createdAt and modifiedAt cannot tell, because an upgrade copies them from the revision before: see
// mergeCustomLabels in https://github.com/helm/helm/blob/v3.22.1/pkg/action/upgrade.go. So it takes the earlier of the
// time that Helm wrote and the record's creation. The first is too late if Helm's clock was ahead, and the second after a
// restore from a backup.
func (r *Revision) BeganAt() time.Time {
	deleted := parseTime(r.Info.Deleted)
	if status := r.Status(); !deleted.IsZero() && (status == Uninstalling || status == Uninstalled) {
		return deleted
	}

	deployed := r.DeployedAt()
	created := r.Record.CreatedAt
	if deployed.IsZero() || (!created.IsZero() && created.Before(deployed)) {
		return created
	}
	return deployed
}

// maxPreparation is longer than Helm takes from the start of an operation to the creation of its record.
const maxPreparation = time.Hour

// EndedAt returns when the revision's operation ended, or the zero time if it is pending or that is not known.
//
// Helm's last step is to write the record, so that write gives the time. A record that was restored from a backup, or
// superseded, has been written again since. For such a one EndedAt returns the start of the operation.
func (r *Revision) EndedAt() time.Time {
	record := r.Record
	isRestored := record.CreatedAt.Sub(r.BeganAt()) > maxPreparation && !record.WrittenAt.Before(record.CreatedAt)
	switch {
	case r.Status().IsPending():
		return time.Time{}
	case isRestored, r.Status() == Superseded:
		return r.BeganAt()
	default:
		return record.WrittenAt
	}
}

// parseTime reads a time of a record to the second. Helm 3 writes the zero time as "": see
// https://github.com/helm/helm/blob/v3.22.1/pkg/time/time.go.
func parseTime(text string) time.Time {
	at, _ := time.Parse(time.RFC3339, text) // what does not parse is the zero time
	return at.UTC().Truncate(time.Second)
}
