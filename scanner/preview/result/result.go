// Package result is what a preview and a comparison of values find, and how that reads as text or Markdown. Its JSON
// forms are described by preview.schema.json, previews.schema.json and values.schema.json in the folder schemas.
// Lists are in a fixed order and never null.
package result

import (
	"encoding/json"
	"slices"

	"github.com/driftscan/driftscan/report"
)

// SchemaVersion is that of all JSON forms. Adding a field does not raise it.
const SchemaVersion = 1

// Preview is what `helm upgrade --install` would do.
type Preview struct {
	SchemaVersion int               `json:"schemaVersion"`
	Release       report.ReleaseRef `json:"release"`
	// From is nil where the release would be installed.
	From  *Revision `json:"from,omitempty"`
	To    Revision  `json:"to"`
	Apply Method    `json:"apply"`
	// Helm is the major version of Helm that the preview follows.
	Helm int `json:"helm,omitempty"`
	// Uninstall says that a desired state has the release removed. To is then the same as From.
	Uninstall bool `json:"uninstall,omitempty"`
	// Changed says that some object would change, or that Helm would refuse to change it. Values alone do not count.
	Changed  bool      `json:"changed"`
	Complete bool      `json:"complete"`
	Values   []Change  `json:"values"`
	Objects  []Object  `json:"objects"`
	Drift    []Drift   `json:"drift"`
	Refusals []Refusal `json:"refusals"`
	// Suppressed counts the objects whose changes were all left out.
	Suppressed int            `json:"suppressed"`
	Warnings   []string       `json:"warnings"`
	Errors     []report.Error `json:"errors"`
}

// Previews is what deploying a desired state would do to each of its releases in one cluster.
type Previews struct {
	SchemaVersion int `json:"schemaVersion"`
	// Changed is true if it is of any release, and Complete if it is of all and there is no failure.
	Changed  bool       `json:"changed"`
	Complete bool       `json:"complete"`
	Releases []*Preview `json:"releases"`
	Failures []Failure  `json:"failures"`
	// Notes says which entries were left out, and why.
	Notes []string `json:"notes"`
}

// Failure is a release of which there is no preview.
type Failure struct {
	Release report.ReleaseRef `json:"release"`
	Message string            `json:"message"`
}

// Overwrites reports whether the upgrade wipes out a drift that no rule ignores.
func (v *Preview) Overwrites() bool {
	return slices.ContainsFunc(v.Drift, func(d Drift) bool { return d.Fate == Overwritten && d.IgnoredBy == nil })
}

// Values is the difference between two sets of a release's values.
type Values struct {
	SchemaVersion int               `json:"schemaVersion"`
	Release       report.ReleaseRef `json:"release"`
	From          Revision          `json:"from"`
	// To is nil where the other side is files and flags.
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

// Method is how Helm writes objects.
type Method string

// Helm 3 always patches from the client. Helm 4 applies on the server, unless a release began otherwise.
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
	// Before is absent for an addition, After for a removal, and both where Diff stands for long values.
	Before      json.RawMessage `json:"before,omitempty"`
	After       json.RawMessage `json:"after,omitempty"`
	Diff        string          `json:"diff,omitempty"`
	ChangedKeys []string        `json:"changedKeys,omitempty"`
	Redacted    bool            `json:"redacted,omitempty"`
	Truncated   bool            `json:"truncated,omitempty"`
}

// Object is an object that the upgrade acts on.
type Object struct {
	Action   Action          `json:"action"`
	Resource report.Resource `json:"resource"`
	// Hook holds a hook's events.
	Hook        []string         `json:"hook,omitempty"`
	RenamedFrom *report.Resource `json:"renamedFrom,omitempty"`
	Adoption    *Adoption        `json:"adoption,omitempty"`
	Fields      []Change         `json:"fields"`
	// Diff is a unified diff of the object as YAML, without file headers.
	Diff string `json:"diff"`
}

// Action is what happens to an object.
type Action string

// An Adopted object is new to the release but exists. One that is LeftBehind leaves the release but not the cluster.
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
	// Commands set the markers that are lacking.
	Commands []string `json:"commands"`
}

// Drift is a finding of a scan, with what the upgrade does to it. For an adopted object, it is a difference from the chart.
// One with IgnoredBy is listed because it is not kept, and does not count as a change.
type Drift struct {
	Fate Fate `json:"fate"`
	// Declared says that the new chart asks for just what is kept, which is then drift no more.
	Declared bool `json:"declared,omitempty"`
	report.Finding
}

// Fate is what an upgrade does to a drift.
type Fate string

// A Conflict would be overwritten, but the server refuses that without --force-conflicts.
const (
	Overwritten Fate = "overwritten"
	Kept        Fate = "kept"
	Conflict    Fate = "conflict"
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

// The reasons; docs/preview.md explains each.
const (
	ReasonConflict    Reason = "conflict"
	ReasonOwnership   Reason = "ownership"
	ReasonPending     Reason = "pending"
	ReasonUnknownKind Reason = "unknown-kind"
	ReasonInvalid     Reason = "invalid"
	ReasonImmutable   Reason = "immutable"
)
