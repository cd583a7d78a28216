// Package result holds what the package preview finds, and writes it as text or Markdown.
//
// A [Preview] is what the next deploy would do to one release, and [Previews] the same for each release of a desired
// state. [Values] is a comparison of two sets of values. Their JSON forms are described by preview.schema.json,
// previews.schema.json and values.schema.json in the folder schemas. Lists are in a fixed order and never null.
//
// The text and the Markdown are for people, and may change. This package masks nothing: secrets are masked by preview.
package result

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/driftscan/driftscan/report"
)

// SchemaVersion is the version of all three JSON forms. Adding a field does not raise it.
const SchemaVersion = 1

// Preview is what `helm upgrade --install` would do.
type Preview struct {
	SchemaVersion int               `json:"schemaVersion"`
	Release       report.ReleaseRef `json:"release"`
	// From is the current revision, or nil if the release would be installed. To is the one that Helm would make.
	From  *Revision `json:"from,omitempty"`
	To    Revision  `json:"to"`
	Apply Method    `json:"apply"`
	// Force says that Helm is told to replace objects.
	Force bool `json:"force,omitempty"`
	// Helm is the major version of Helm that the preview follows.
	Helm int `json:"helm,omitempty"`
	// Deployer is Flux or Argo CD if that deploys the release. The rest still describes Helm run by hand. Otherwise it is Terraform
	// for a release of Terraform's desired state, or empty.
	Deployer report.Deployer `json:"deployer,omitempty"`
	// Uninstall says that the desired state asks for the release to be removed. To is then the same as From.
	Uninstall bool `json:"uninstall,omitempty"`
	// LeftAlone says that the release's deployer would not upgrade it. The rest then describes a deploy that is forced.
	LeftAlone bool `json:"leftAlone,omitempty"`
	// Changed says that some object would change, or that Helm would refuse to change it. Values alone do not count.
	Changed bool `json:"changed"`
	// Complete is false if something could not be checked. Errors then says what.
	Complete bool      `json:"complete"`
	Values   []Change  `json:"values"`
	Objects  []Object  `json:"objects"`
	Drift    []Drift   `json:"drift"`
	Refusals []Refusal `json:"refusals"`
	// Suppressed counts the objects that are not in Objects because all their changes were suppressed.
	Suppressed int            `json:"suppressed"`
	Warnings   []string       `json:"warnings"`
	Errors     []report.Error `json:"errors"`
}

// Overwrites reports whether the release is deployed, and that would overwrite any drift that no rule ignores.
func (v *Preview) Overwrites() bool { return !v.LeftAlone && v.overwritesIfDeployed() }

func (v *Preview) overwritesIfDeployed() bool {
	return slices.ContainsFunc(v.Drift, func(d Drift) bool { return d.Fate == Overwritten && d.IgnoredBy == nil })
}

// IsRefused reports whether the release is deployed, and that would fail.
func (v *Preview) IsRefused() bool { return !v.LeftAlone && len(v.Refusals) > 0 }

// Changes reports whether the release is deployed, and is then Changed.
func (v *Preview) Changes() bool { return !v.LeftAlone && v.Changed }

// HasController reports whether Flux or Argo CD deploys the release, so that nobody should run Helm on it.
func (v *Preview) HasController() bool { return controllerNames[v.Deployer] != "" }

// Previews is what deploying a desired state would do to each of its releases in one cluster.
type Previews struct {
	SchemaVersion int `json:"schemaVersion"`
	// Changed says that some release would change.
	Changed bool `json:"changed"`
	// Complete says that each preview is complete, and that there are no Failures.
	Complete bool       `json:"complete"`
	Releases []*Preview `json:"releases"`
	Failures []Failure  `json:"failures"`
	// Notes says which entries of the desired state were left out, and why.
	Notes []string `json:"notes"`
}

// Failure says why a release could not be previewed.
type Failure struct {
	Release report.ReleaseRef `json:"release"`
	Message string            `json:"message"`
}

// Values is the difference between two sets of a release's values.
type Values struct {
	SchemaVersion int               `json:"schemaVersion"`
	Release       report.ReleaseRef `json:"release"`
	From          Revision          `json:"from"`
	// To is nil if From is compared with values from files and flags, and not with another revision.
	To *Revision `json:"to,omitempty"`
	// All says that the chart's defaults are included.
	All     bool     `json:"all"`
	Changed bool     `json:"changed"`
	Values  []Change `json:"values"`
}

// Revision is one revision of a release.
type Revision struct {
	Revision     int    `json:"revision"`
	Chart        string `json:"chart"`
	ChartVersion string `json:"chartVersion"`
}

// String returns the revision's number and its chart, as in "revision 3 (web 1.2.0)".
func (r Revision) String() string {
	return fmt.Sprintf("revision %d (%s %s)", r.Revision, r.Chart, r.ChartVersion)
}

// Method is how Helm writes objects.
type Method string

// The methods. Helm 3 always patches from the client. Helm 4 uses server-side apply, unless the release's newest revision
// was written client-side.
const (
	ClientSide Method = "client-side"
	ServerSide Method = "server-side"
)

// Change is one key of the values, or one field of an object, that differs.
type Change struct {
	Type  report.Type `json:"type"`
	Field string      `json:"field"`
	// Path is a JSON Pointer into the new side; for a removal, into the old.
	Path string `json:"path"`
	// Before is empty for an addition, and After for a removal. Both are empty if Diff is given in place of long values.
	Before      json.RawMessage `json:"before,omitempty"`
	After       json.RawMessage `json:"after,omitempty"`
	Diff        string          `json:"diff,omitempty"`
	ChangedKeys []string        `json:"changedKeys,omitempty"`
	Redacted    bool            `json:"redacted,omitempty"`
	Truncated   bool            `json:"truncated,omitempty"`
	// Random says that every upgrade makes the value anew, from randomness or the clock.
	Random bool `json:"random,omitempty"`
}

// Object is an object that the upgrade acts on.
type Object struct {
	Action   Action          `json:"action"`
	Resource report.Resource `json:"resource"`
	// Hook lists the events on which Helm runs the object as a hook, such as pre-upgrade. It is nil for other objects.
	Hook        []string         `json:"hook,omitempty"`
	RenamedFrom *report.Resource `json:"renamedFrom,omitempty"`
	Adoption    *Adoption        `json:"adoption,omitempty"`
	Fields      []Change         `json:"fields"`
	// Random says that every upgrade does this: all of the Fields are Random, or the object's name is.
	Random bool `json:"random,omitempty"`
	// Diff is a unified diff of the object as YAML, without file headers.
	Diff string `json:"diff"`
}

// Action is what happens to an object.
type Action string

// The actions. An Adopted object is new to the release, but exists already. One that is LeftBehind leaves the release,
// but stays in the cluster. A Renamed one is deleted, and created under another name.
const (
	Added      Action = "added"
	Changed    Action = "changed"
	Removed    Action = "removed"
	Renamed    Action = "renamed"
	Adopted    Action = "adopted"
	LeftBehind Action = "left-behind"
)

// Adoption says whether Helm may take over an existing object.
type Adoption struct {
	Allowed bool `json:"allowed"`
	// Taken says that only --take-ownership allows it.
	Taken bool `json:"taken,omitempty"`
	// Owner is the other release that the object is marked as part of, if any.
	Owner *report.ReleaseRef `json:"owner,omitempty"`
	// Commands set the ownership label and annotations that the object lacks. There are none under Flux or Argo CD.
	Commands []string `json:"commands"`
}

// Drift is a finding of a scan, together with what the upgrade would do to it. For an adopted object, it is a difference
// from the chart. Drift that a rule ignores has IgnoredBy set. It is listed only because it would not be kept, and does
// not count as a change. A change that was made with Helm, and that the desired state lacks, has no Resource.
type Drift struct {
	Fate Fate `json:"fate"`
	// Declared says that the new chart declares the live value, which is therefore kept and stops being drift.
	Declared bool `json:"declared,omitempty"`
	report.Finding
}

// Fate says what an upgrade would do to a piece of drift.
type Fate string

// What can happen to drift.
const (
	// Overwritten drift is replaced by what the chart declares.
	Overwritten Fate = "overwritten"
	// Kept drift stays as it is.
	Kept Fate = "kept"
	// Conflict is drift that would be overwritten, but the server refuses that without --force-conflicts.
	Conflict Fate = "conflict"
)

// Refusal is a reason for which the upgrade would fail.
type Refusal struct {
	Reason   Reason           `json:"reason"`
	Message  string           `json:"message"`
	Resource *report.Resource `json:"resource,omitempty"`
	// Field is the first field at fault, if one is known. Manager is set for ReasonConflict.
	Field   string `json:"field,omitempty"`
	Manager string `json:"manager,omitempty"`
}

// Reason is the stable word for a kind of refusal.
type Reason string

// The reasons for a refusal. schemas/preview.schema.json explains each.
const (
	ReasonConflict    Reason = "conflict"
	ReasonOwnership   Reason = "ownership"
	ReasonPending     Reason = "pending"
	ReasonUnknownKind Reason = "unknown-kind"
	ReasonInvalid     Reason = "invalid"
	ReasonImmutable   Reason = "immutable"
)
