package report

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strings"
	"time"
)

// Finding is one difference between a release and the cluster, or between a release and its desired state.
type Finding struct {
	ID       string     `json:"id"`
	Check    string     `json:"check"`
	Severity Severity   `json:"severity"`
	Type     Type       `json:"type"`
	Message  string     `json:"message"`
	Cluster  string     `json:"cluster"`
	Release  ReleaseRef `json:"release"`
	// Resource is nil for TypeRelease.
	Resource *Resource `json:"resource,omitempty"`
	// AttachedTo is the release's object that Resource acts on, for TypeAttached.
	AttachedTo *Resource `json:"attachedTo,omitempty"`
	// Source is the line that a person would edit, where the release is a desired one.
	Source *Source `json:"source,omitempty"`
	Op     Op      `json:"op,omitempty"`
	// Path is a JSON Pointer into the live object; for TypeRemoved, into the manifest.
	Path string `json:"path,omitempty"`
	// Field names list items by key, and can be pasted into a rule.
	Field     string          `json:"field,omitempty"`
	Expected  json.RawMessage `json:"expected,omitempty"`
	Actual    json.RawMessage `json:"actual,omitempty"`
	Redacted  bool            `json:"redacted,omitempty"`
	Truncated bool            `json:"truncated,omitempty"`
	// Digest hashes the whole, masked values of a truncated finding, so that a baseline sees a change past the cut.
	// For TypeAttached it hashes the masked object.
	Digest string `json:"digest,omitempty"`
	// Diff is a unified diff, without file headers, of values that span several lines.
	Diff string `json:"diff,omitempty"`
	// ChangedKeys names what differs inside values that are themselves YAML or JSON.
	ChangedKeys []string `json:"changedKeys,omitempty"`
	// Effects lists the worst of the fields that a difference from the desired state moves, where its chart was rendered.
	Effects   []Effect `json:"effects,omitempty"`
	Cause     Cause    `json:"cause,omitempty"`
	ChangedBy *Author  `json:"changedBy,omitempty"`
	// Candidates names the users of whom one made the change, where an audit log cannot tell which.
	Candidates []string `json:"candidates,omitempty"`
	// AdmittedBy names the mutating webhooks and policies that match the object, where the cause is admission.
	AdmittedBy []string `json:"admittedBy,omitempty"`
	// ExcusedBy is the rule that lowered the finding to info.
	ExcusedBy *Waiver   `json:"excusedBy,omitempty"`
	Baseline  Novelty   `json:"baseline,omitempty"`
	FirstSeen time.Time `json:"firstSeen,omitzero"`
	// ResolvedAt is the start of the first scan that lacked the finding. It and Resolution are set once it has ended.
	ResolvedAt time.Time  `json:"resolvedAt,omitzero"`
	Resolution Resolution `json:"resolution,omitempty"`
	// Chart and Labels are set on a stale or ended finding, whose release the report may not list.
	Chart  string `json:"chart,omitempty"`
	Labels Labels `json:"labels,omitempty"`
	// Storage is set on such a finding if it is StorageSQL, which a scan reads only when it is asked to.
	Storage Storage `json:"storage,omitempty"`
	// IgnoredBy is set in Report.Ignored, and in a preview's drift.
	IgnoredBy *Waiver `json:"ignoredBy,omitempty"`
}

// HelmSays leads in the end of a message that quotes why a revision failed.
const HelmSays = " Helm says: "

// Identity returns the value for ID. It leaves out values, API versions, revisions and times, so that it outlives them.
// ApplyBaseline can give a finding another ID: the one that it had before it moved within a list.
func (f *Finding) Identity() string {
	parts := []string{f.Cluster, f.Release.Namespace, f.Release.Name, string(f.Type), f.Field}
	if r := f.Resource; r != nil {
		parts = append(parts, r.Group(), r.Kind, r.Namespace, r.Name)
	}
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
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

func (r Resource) String() string {
	if r.Namespace == "" {
		return r.Kind + " " + r.Name
	}
	return r.Kind + " " + r.Namespace + "/" + r.Name
}

// Author is who made a change.
type Author struct {
	// Manager is the field manager that owns the field. It is empty where only an audit log tells of the change.
	Manager string `json:"manager"`
	// Time is that of the edit, if an audit log tells it. Otherwise it is the manager's last write to the object.
	Time time.Time `json:"time,omitzero"`
	// User is from an audit log: the impersonated user if there is one, and Impersonator then the real one.
	User         string `json:"user,omitempty"`
	Impersonator string `json:"impersonator,omitempty"`
	// LastWrite holds the manager's last write where User is set.
	LastWrite time.Time `json:"lastWrite,omitzero"`
}

// lastWrite returns what managedFields say of a finding.
func (f *Finding) lastWrite() (manager string, at time.Time) {
	author := orZero(f.ChangedBy)
	if author.User != "" {
		return author.Manager, author.LastWrite
	}
	return author.Manager, author.Time
}

// inheritUser keeps what an audit log said of the same drift, since that log may have rotated.
func (f *Finding) inheritUser(before *Finding) {
	manager, at := f.lastWrite()
	earlier := orZero(before.ChangedBy)
	if manager != earlier.Manager || !sameValues(before, f) {
		return
	}
	if earlier.User != "" {
		earlier.LastWrite = at
		f.ChangedBy = &earlier
		f.Candidates = nil
	} else if orZero(f.ChangedBy).User == "" && len(before.Candidates) > 0 {
		f.Candidates = before.Candidates
	}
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

// The first three are about a field, the next three about an object, and the last about the release itself: its
// state, or with a Field how it differs from the desired one.
const (
	TypeChanged  Type = "changed"
	TypeAdded    Type = "added"
	TypeRemoved  Type = "removed"
	TypeMissing  Type = "missing"
	TypeUnlisted Type = "unlisted"
	TypeAttached Type = "attached"
	TypeRelease  Type = "release"
)

// Op is an operation of RFC 6902. In a finding it leads from the manifest to the live object.
type Op string

// Findings use the first three, and patches all.
const (
	OpReplace Op = "replace"
	OpAdd     Op = "add"
	OpRemove  Op = "remove"
	OpMove    Op = "move"
	OpTest    Op = "test"
)

// Cause says what kind of actor made a change.
type Cause string

// The causes; docs/comparison.md gives the evidence for each.
const (
	CauseManual     Cause = "manual"
	CauseController Cause = "controller"
	CauseHelm       Cause = "helm"
	CauseAdmission  Cause = "admission"
	CauseUnknown    Cause = "unknown"
)

// Novelty says how a finding relates to the baseline.
type Novelty string

// A Stale finding is the baseline's, carried forward because it could not be checked this time.
const (
	New       Novelty = "new"
	Changed   Novelty = "changed"
	Unchanged Novelty = "unchanged"
	Stale     Novelty = "stale"
)
