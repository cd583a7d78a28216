package report

import (
	"slices"
	"time"

	"github.com/driftscan/driftscan/internal/field"
)

// Controller is the object by which Flux or Argo CD deploys a release, with what that tool does about drift.
type Controller struct {
	// Resource is the HelmRelease or the Application.
	Resource Resource `json:"resource"`
	// Hub names the context or the file that holds it, if the release's own cluster does not.
	Hub string `json:"hub,omitempty"`
	// HubSaved says that Hub is saved output, and no context.
	HubSaved bool `json:"hubSaved,omitempty"`
	// Suspended says that the tool has been told to leave the release alone.
	Suspended bool `json:"suspended,omitempty"`
	// Stalled says that Flux has given up, and tries again only when it is asked to or the HelmRelease changes.
	Stalled bool `json:"stalled,omitempty"`
	// OnDrift is what the tool does when an object is edited. It is empty if that is nothing.
	OnDrift Reaction `json:"onDrift,omitempty"`
	// KeepsIgnored says that a sync leaves alone what ignoreDifferences covers.
	KeepsIgnored bool `json:"keepsIgnored,omitempty"`
	// Ahead says that the Application's source is not what was last synced, so that a sync also deploys a change.
	Ahead bool `json:"ahead,omitempty"`
	// Settled says that a person made the last sync, and that the source has since had what it deployed. It is then no hotfix.
	Settled bool `json:"settled,omitempty"`
}

// The rules of two waivers: of an edit that the desired state has too, and of what Argo CD ignores.
const (
	RuleDesiredState      = "desired-state"
	RuleIgnoreDifferences = "ignoreDifferences"
)

// Spares reports whether a deploy by the controller leaves an ignored change as it is. Both can be nil.
func (c *Controller) Spares(w *Waiver) bool {
	return c != nil && w != nil && (w.Rule == RuleDesiredState || (c.KeepsIgnored && w.Rule == RuleIgnoreDifferences))
}

// Reaction is what a deployer does when a declared field is edited.
type Reaction string

// The reactions.
const (
	// Corrects is Flux's drift detection when enabled, and Argo CD's self-heal.
	Corrects Reaction = "correct"
	// Warns is Flux's drift detection in warn mode.
	Warns Reaction = "warn"
)

// The Field of a finding about a release and its Controller is one of these, or starts with one.
const (
	// FieldSuspended says that the controller is suspended.
	FieldSuspended = "suspended"
	// FieldRevision says that the controller did not make the release's revision, or not from its own source.
	FieldRevision = "revision"
	// FieldSpec says that a person has overridden a part of the controller's object.
	FieldSpec = "spec"
	// FieldRecord says that Helm's record is stale, since the controller has taken the release over.
	FieldRecord = "record"
	// FieldDeployer says that Helm has deployed the release since the controller did, which still holds its objects.
	FieldDeployer = "deployer"
	// FieldSync says that the controller has yet to deploy the release.
	FieldSync = "sync"
)

// SyncedObject is an object of an Application that the scan found and compared.
type SyncedObject struct {
	Resource Resource `json:"resource"`
	// Method is how the next sync will write it.
	Method SyncMethod `json:"method"`
	// WrittenAt is when Argo CD last changed it, if that is known.
	WrittenAt time.Time `json:"writtenAt,omitzero"`
	// Unverified says that it may lack a declared field: only who owns its fields is known, and Argo CD does not call it Synced.
	Unverified bool `json:"unverified,omitempty"`
}

// SyncMethod is how Argo CD writes an object.
type SyncMethod string

// The methods. Recreate is Replace with Force, which deletes the object first.
const (
	ClientSideApply SyncMethod = "client-side"
	ServerSideApply SyncMethod = "server-side"
	Replace         SyncMethod = "replace"
	Recreate        SyncMethod = "recreate"
)

// Replaces reports whether the method writes the object whole, and so drops what was added to it.
func (m SyncMethod) Replaces() bool { return m == Replace || m == Recreate }

// Synced returns what the scan of an Application saw of one of its objects. That is zero if it did not compare the object.
// The release can be nil.
func (r *Release) Synced(object ObjectKey) SyncedObject {
	for _, o := range orZero(orZero(r).Coverage).Objects {
		if o.Resource.Name == object.Name && o.Resource.Key() == object {
			return o
		}
	}
	return SyncedObject{}
}

// WasWrittenSince reports whether Argo CD has changed the object since an earlier scan saw it.
func (o SyncedObject) WasWrittenSince(earlier SyncedObject) bool {
	return earlier.Method != "" && o.WrittenAt.After(earlier.WrittenAt)
}

// readController reports whether the scan compared a release with the controller that a finding comes from, or knows that it is
// gone. release is nil if the scan did not find it.
func (s Scope) readController(f *Finding, release *Release) bool {
	if release == nil || release.Controller == nil {
		return !slices.ContainsFunc(s.Notes, func(n Note) bool {
			return n.Topic == TopicDesired && slices.Contains(n.Kinds, f.Controller.Resource.Kind)
		})
	}
	return !orZero(release.Coverage).skips(f)
}

// skips reports whether the field of a finding about a release was left out of the comparison.
func (c Coverage) skips(f *Finding) bool {
	return slices.ContainsFunc(c.Skipped, func(skipped Skipped) bool {
		return slices.ContainsFunc(skipped.Fields, func(leftOut string) bool { return field.Parse(leftOut).Overlaps(f.path()) })
	})
}
