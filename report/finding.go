package report

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strings"
	"time"

	"github.com/driftscan/driftscan/internal/digest"
)

// Finding is one difference between a release and the cluster, or between a release and its desired state.
type Finding struct {
	// ID stays the same from scan to scan. See [Finding.Identity].
	ID string `json:"id"`
	// Check is the ID of an entry in Report.Checks.
	Check    string     `json:"check"`
	Severity Severity   `json:"severity"`
	Type     Type       `json:"type"`
	Message  string     `json:"message"`
	Cluster  string     `json:"cluster"`
	Release  ReleaseRef `json:"release"`
	// Releases is set for an attached object that acts on several, and lists them in order. Release is then the first.
	Releases []Attachment `json:"releases,omitempty"`
	// Resource is nil for TypeRelease.
	Resource *Resource `json:"resource,omitempty"`
	// AttachedTo is the release's object that Resource acts on, for TypeAttached.
	AttachedTo *Resource `json:"attachedTo,omitempty"`
	// Controller is set on a finding that comes from comparing the release with its HelmRelease or its Application.
	Controller *Controller `json:"controller,omitempty"`
	// Source is the line that a person would edit, where the release is a desired one.
	Source *Source `json:"source,omitempty"`
	Op     Op      `json:"op,omitempty"`
	// Path is a JSON Pointer into the live object; for TypeRemoved, into the manifest.
	Path string `json:"path,omitempty"`
	// Field is the same place written for people. It names list items by key, and can be pasted into a rule.
	Field string `json:"field,omitempty"`
	// Expected is the declared value and Actual the live one. Against the desired state, they are the desired value and
	// the one in Helm's record. A side that lacks the field is empty.
	Expected json.RawMessage `json:"expected,omitempty"`
	Actual   json.RawMessage `json:"actual,omitempty"`
	// ExpectedUnknown says that nothing tells what is declared, since only the fields that the deployer owns are known. What is
	// called added may then have replaced a declared value.
	ExpectedUnknown bool `json:"expectedUnknown,omitempty"`
	// Redacted says that something in the values is masked, and Truncated that they were cut for their size.
	Redacted  bool `json:"redacted,omitempty"`
	Truncated bool `json:"truncated,omitempty"`
	// Digest hashes the whole, masked values of a truncated finding, so that a baseline sees a change past the cut.
	// For TypeAttached, and for an object that was replaced behind Argo CD, it hashes the masked object.
	Digest string `json:"digest,omitempty"`
	// Checksum is a keyed hash of the real field and values, by which a baseline notices a change to what is hidden. No
	// report holds its key.
	Checksum string `json:"checksum,omitempty"`
	// Real recognises the real field and values. It is set by a scan or by masking, and never written.
	Real *digest.Real `json:"-"`
	// Served is set by a scan on a finding about a declared object, and never written.
	Served *Served `json:"-"`
	// Diff is a unified diff, without file headers, of values that span several lines.
	Diff string `json:"diff,omitempty"`
	// ChangedKeys names what differs inside values that are themselves YAML or JSON.
	ChangedKeys []string `json:"changedKeys,omitempty"`
	// Effects lists the worst changes that a difference from the desired state causes. It needs the chart to be rendered.
	Effects []Effect `json:"effects,omitempty"`
	// Moved is the side that changed to make a difference from the desired state. It is empty if nothing tells, or if both did.
	Moved Side `json:"moved,omitempty"`
	// Revision is the one that brought the release its side of such a difference, and ChangedBy then made that revision. It is 0
	// if the revision is pruned, or if it is the desired state that moved.
	Revision int `json:"revision,omitempty"`
	// AlreadyLive says that the objects were edited to what the desired state gives, so that only Helm's record, or what Argo CD
	// last applied, is behind.
	AlreadyLive bool `json:"alreadyLive,omitempty"`
	// WriteOnly says that the value is one of Terraform's set_wo, which an upgrade has dropped or is about to.
	WriteOnly bool `json:"writeOnly,omitempty"`
	// Reused says that no deploy takes the release's value away, since the deployer reuses those that it does not give.
	Reused    bool    `json:"reused,omitempty"`
	Cause     Cause   `json:"cause,omitempty"`
	ChangedBy *Author `json:"changedBy,omitempty"`
	// Candidates names the users who may have made the change, where an audit log cannot single one out.
	Candidates []string `json:"candidates,omitempty"`
	// Window is when the change can have been made. It is what an audit log has to cover.
	Window Window `json:"window,omitzero"`
	// AdmittedBy names the mutating webhooks and policies that match the object, where the cause is admission.
	AdmittedBy []string `json:"admittedBy,omitempty"`
	// ExcusedBy is the rule that lowered the finding to info.
	ExcusedBy *Waiver `json:"excusedBy,omitempty"`
	// UnexcusedSeverity is the severity that the finding has without that rule.
	UnexcusedSeverity Severity `json:"unexcusedSeverity,omitempty"`
	// RevokedExcuse takes the place of both once an audit log has given the change to a person.
	RevokedExcuse *RevokedExcuse `json:"revokedExcuse,omitempty"`
	// Baseline and FirstSeen are set by [Report.ApplyBaseline].
	Baseline  Novelty   `json:"baseline,omitempty"`
	FirstSeen time.Time `json:"firstSeen,omitzero"`
	// ResolvedAt is the start of the first scan that lacked the finding. It and Resolution are set once it has ended.
	ResolvedAt time.Time  `json:"resolvedAt,omitzero"`
	Resolution Resolution `json:"resolution,omitempty"`
	// Outcome tells an ended finding whose change was adopted from one whose change a deploy wiped out.
	Outcome Outcome `json:"outcome,omitempty"`
	// Chart and Labels are set on a finding whose release the report may not list, such as a stale or ended one.
	Chart  string `json:"chart,omitempty"`
	Labels Labels `json:"labels,omitempty"`
	// Storage is set on a stale or ended finding whose release is in a storage that not every scan reads.
	Storage Storage `json:"storage,omitempty"`
	// IgnoredBy is the rule that ignores the finding. It is set in Report.Ignored, and in a preview's drift.
	IgnoredBy *Waiver `json:"ignoredBy,omitempty"`
}

// HelmSays separates a finding's own message from Helm's description of why a revision failed. That description can
// quote a Secret, so whatever masks a finding cuts the message here.
const HelmSays = " Helm says: "

// Identity returns the value for ID: a hash of the cluster, the release, the type, the object and the field. It leaves
// out values, API versions, revisions and times, so it stays the same when they change. With Releases, it leaves out the
// release too.
//
// The ID is not always the Identity. [Report.ApplyBaseline] lets a finding that moved within a list keep its old ID, and an
// unmasked finding has the ID of its masked form.
func (f *Finding) Identity() string {
	parts := []string{f.Cluster, f.Release.Namespace, f.Release.Name, string(f.Type), f.Field}
	if len(f.Releases) > 0 {
		parts[1], parts[2] = "", ""
	}
	if r := f.Resource; r != nil {
		parts = append(parts, r.Group(), r.Kind, r.Namespace, r.Name)
	}

	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}

// IsDrift reports whether a finding is drift that this scan saw. An info finding is no drift, and a stale one may be long gone.
func (f *Finding) IsDrift() bool {
	return f.Severity != Info && f.Baseline != Stale
}

// Resource names a Kubernetes object. Namespace is empty for a cluster-scoped one.
type Resource struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
	// Template is the chart's file that declares the object, where the manifest says so.
	Template string `json:"template,omitempty"`
	Origin   Origin `json:"origin,omitempty"`
}

// Group returns the API group, which is empty for the core group.
func (r Resource) Group() string {
	if group, _, found := strings.Cut(r.APIVersion, "/"); found {
		return group
	}
	return ""
}

// String returns the object as "Kind namespace/name", or as "Kind name" if it is cluster-scoped.
func (r Resource) String() string {
	if r.Namespace == "" {
		return r.Kind + " " + r.Name
	}
	return r.Kind + " " + r.Namespace + "/" + r.Name
}

// Author says who made a change, and when.
type Author struct {
	// Manager is the field manager that owns the field. It is empty where only an audit log tells of the change.
	Manager string `json:"manager"`
	// Time is when the edit was made, if an audit log tells. Otherwise it is the manager's last write to the object.
	Time time.Time `json:"time,omitzero"`
	// User started a sync, or is from an audit log: the impersonated user if there is one, and Impersonator then the real one.
	User         string `json:"user,omitempty"`
	Impersonator string `json:"impersonator,omitempty"`
	// LastWrite is the manager's last write to the object. It is set only with User, since Time holds it otherwise.
	LastWrite time.Time `json:"lastWrite,omitzero"`
}

// Waiver names the rule that ignored or excused a finding, or acknowledged an error.
type Waiver struct {
	Rule   string `json:"rule"`
	Reason string `json:"reason"`
	// Expires is the last day on which the rule holds, as YYYY-MM-DD.
	Expires string `json:"expires,omitempty"`
}

// Type says what a finding is about.
type Type string

// The types of finding.
const (
	// TypeChanged is a declared field whose live value differs.
	TypeChanged Type = "changed"
	// TypeAdded is a live field that is not declared.
	TypeAdded Type = "added"
	// TypeRemoved is a declared field that the live object lacks.
	TypeRemoved Type = "removed"
	// TypeMissing is a declared object that does not exist.
	TypeMissing Type = "missing"
	// TypeUnlisted is a live object that is marked as the release's, but is not in its manifest.
	TypeUnlisted Type = "unlisted"
	// TypeAttached is a live object that the release does not declare, but that acts on one of its objects.
	TypeAttached Type = "attached"
	// TypeRelease is about the release itself: its status or, with a Field, its record or its desired state.
	TypeRelease Type = "release"
)

// Op is an operation of RFC 6902. In a finding it leads from the manifest to the live object.
type Op string

// The operations. A finding uses only replace, add and remove, and a [Patch] uses all.
const (
	OpReplace Op = "replace"
	OpAdd     Op = "add"
	OpRemove  Op = "remove"
	OpMove    Op = "move"
	OpTest    Op = "test"
)

// Cause says what kind of actor made a change.
type Cause string

// The causes. docs/reference/comparison.md gives the evidence for each.
const (
	CauseManual     Cause = "manual"
	CauseController Cause = "controller"
	CauseHelm       Cause = "helm"
	CauseAdmission  Cause = "admission"
	CauseUnknown    Cause = "unknown"
)

// Novelty says how a finding relates to the baseline.
type Novelty string

// The ways in which a finding relates to the baseline.
const (
	// New is a finding that the baseline lacks.
	New Novelty = "new"
	// Changed is one that the baseline has, with other values or a lower severity.
	Changed Novelty = "changed"
	// Unchanged is one that the baseline has with the same values.
	Unchanged Novelty = "unchanged"
	// Stale is a finding of the baseline, carried forward because this scan could not check it.
	Stale Novelty = "stale"
)

// IsKnown reports whether the baseline had the finding as it is now.
func (n Novelty) IsKnown() bool { return n == Unchanged || n == Stale }
