package report

import (
	"fmt"
	"time"
)

// Release is one Helm release that was scanned.
type Release struct {
	Cluster string `json:"cluster"`
	// Namespace is where the release's records are, and TargetNamespace where its objects go by default.
	Namespace       string `json:"namespace"`
	Name            string `json:"name"`
	TargetNamespace string `json:"targetNamespace"`
	// Revision and Status are those of the newest record.
	Revision int    `json:"revision"`
	Status   string `json:"status"`
	// ComparedRevision is the revision whose manifest was compared: the last deployed one.
	ComparedRevision int     `json:"comparedRevision"`
	Storage          Storage `json:"storage"`
	// Deployer is the tool that deploys the release. It is empty in a report that does not say.
	Deployer Deployer `json:"deployer,omitempty"`
	// DeployerRevision is Terraform's last revision, if Helm has been used since and the release can go back to it.
	DeployerRevision int `json:"deployerRevision,omitempty"`
	// Controller is set for a release that Flux or Argo CD deploys, if the scan read its HelmRelease or its Application.
	Controller *Controller `json:"controller,omitempty"`
	// ServerSide says that Helm uses server-side apply for the release. An upgrade then fails if it would change a field
	// that another field manager owns.
	ServerSide   bool      `json:"serverSide"`
	DeployedAt   time.Time `json:"deployedAt,omitzero"`
	Chart        string    `json:"chart"`
	ChartVersion string    `json:"chartVersion"`
	// Resources counts the objects that the manifest declares.
	Resources int   `json:"resources"`
	State     State `json:"state"`
	// HasFilledKeys says that a controller has filled a declared key of a Secret or ConfigMap. A rollback would reset it.
	HasFilledKeys bool `json:"hasFilledKeys,omitempty"`
	// MustStand names an object of a drifted release with a change that a rollback would undo, and no fix may: one that a rule
	// ignores, or that a controller wrote.
	MustStand string `json:"mustStand,omitempty"`
	// Coverage says how much of the release was compared. If it is nil, nothing outside the manifest was.
	Coverage *Coverage `json:"coverage,omitempty"`
	// Labels is nil if the release has none. It is a pointer so that releases can be compared with ==.
	Labels *Labels `json:"labels,omitempty"`
	// Selector is that of the scan which read the release. Only [Merge] sets it.
	Selector string `json:"selector,omitempty"`
	// Record is nil if Helm's record could not be read.
	Record *Record `json:"record,omitzero"`
	// LastScanned is when a scan last read the release. It is set only in Report.Unscanned.
	LastScanned time.Time `json:"lastScanned,omitzero"`
}

// Ref returns the form in which findings, errors and patches name the release.
func (r Release) Ref() ReleaseRef {
	return ReleaseRef{Namespace: r.Namespace, Name: r.Name}
}

// RecordObject returns the Secret or ConfigMap that holds a revision of the release. Its Kind is in lower case.
func (r Release) RecordObject(revision int) Resource {
	name := fmt.Sprintf("sh.helm.release.v1.%s.v%d", r.Name, revision)
	return Resource{APIVersion: "v1", Kind: string(r.Storage), Namespace: r.Namespace, Name: name}
}

// wasRead reports whether the scan got as far as the content of the release's record, and did not only list it.
func (r *Release) wasRead() bool {
	return r.Chart != "" || !r.DeployedAt.IsZero()
}

// ReleaseRef names a release within a cluster.
type ReleaseRef struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// String returns the release as namespace/name.
func (r ReleaseRef) String() string {
	return r.Namespace + "/" + r.Name
}

// Labels are the labels that a user gave a release, with `helm --labels` or in the desired state.
type Labels map[string]string

// State says whether a release has drifted.
type State string

// The states of a release. One that has both errors and findings is Incomplete.
const (
	InSync     State = "in-sync"
	Drifted    State = "drifted"
	Incomplete State = "incomplete"
)

// IsUnsynced reports whether the release is an Application that was never synced, so that nothing could be compared.
func (r Release) IsUnsynced() bool {
	return r.Storage == StorageApplication && r.Status == "pending-install"
}

// Deployer is a tool that deploys releases.
type Deployer string

// The deployers. Helm stands for whatever runs Helm itself, as helmfile does, and Terraform for OpenTofu too.
const (
	Helm      Deployer = "helm"
	Terraform Deployer = "terraform"
	Flux      Deployer = "flux"
	ArgoCD    Deployer = "argocd"
)

// Storage is what holds a release's records, named as HELM_DRIVER names it.
type Storage string

// The kinds of storage that driftscan reads.
const (
	StorageSecret    Storage = "secret"
	StorageConfigMap Storage = "configmap"
	StorageSQL       Storage = "sql"
	// StorageApplication is an Application of Argo CD, which leaves no Helm record.
	StorageApplication Storage = "application"
)

// Record is what a later scan needs to know about Helm's record of a release, to tell what has happened since.
type Record struct {
	// InstalledAt is when the first revision was deployed.
	InstalledAt time.Time `json:"installedAt,omitzero"`
	// DeployID tells apart two revisions that have the same number, as after an uninstall and an install.
	DeployID string `json:"deployId"`
	// UIDHash and CreatedAt identify the Secret or ConfigMap that holds the compared revision. An SQL row has no UID.
	UIDHash   string    `json:"uidHash,omitempty"`
	CreatedAt time.Time `json:"createdAt,omitzero"`
	// ManifestDigest changes with the compared revision's manifest, and with the time of its deploy. It cannot be used to
	// confirm a guess at a secret.
	ManifestDigest string `json:"manifestDigest"`
	// OriginalDigest is the ManifestDigest that was first seen for this revision. It is set only if the two differ.
	OriginalDigest string `json:"originalDigest,omitempty"`
	// Deploys ends with the compared revision. Before it come any that the scan read because its baseline had not seen them.
	Deploys []Deploy `json:"deploys"`
}

// hasDigest reports whether there is a record, and it can tell that a manifest was rewritten.
func (r *Record) hasDigest() bool {
	return r != nil && r.ManifestDigest != ""
}

// IsZero reports whether a record is left out of the JSON. One without a digest comes from no scan, but from [Read].
func (r *Record) IsZero() bool {
	return !r.hasDigest()
}

// Deploy is an install, upgrade or rollback that succeeded.
type Deploy struct {
	Type     EventType `json:"type"`
	Revision int       `json:"revision"`
	Time     time.Time `json:"time,omitzero"`
	// User and Impersonator are as in an [Event].
	User         string `json:"user,omitempty"`
	Impersonator string `json:"impersonator,omitempty"`
}

// Coverage says how much of a release was compared.
type Coverage struct {
	// Manifest, CRDs and Hooks count the objects of each origin that exist and were compared.
	Manifest int `json:"manifest"`
	CRDs     int `json:"crds"`
	Hooks    int `json:"hooks"`
	// Desired says that the release was compared with an entry of the desired state.
	Desired bool `json:"desired,omitempty"`
	// Objects is set for an Application.
	Objects []SyncedObject `json:"objects,omitempty"`
	// Outcomes holds, by id, what the scan saw of the changes behind its baseline's findings. It is never written.
	Outcomes map[string]Outcome `json:"-"`

	Skipped []Skipped `json:"skipped"`
}

// Skipped is a part of a release that could not be compared, or not in full. Unlike an [Error], it does not make the
// scan incomplete.
type Skipped struct {
	Origin Origin `json:"origin,omitempty"`
	// What names the part for people. Resource is set if the part is one object.
	What     string    `json:"what"`
	Resource *Resource `json:"resource,omitempty"`
	// Fields holds the fields that were left out, for OriginDesired.
	Fields []string `json:"fields,omitempty"`
	Reason string   `json:"reason"`
	// InPart says that Resource was found, and was checked only for the edits of people and controllers.
	InPart bool `json:"inPart,omitempty"`
	// HidesAll says that nothing of the origin was compared. With an empty Origin, it says that the scan did not search
	// for attached objects.
	HidesAll bool `json:"hidesAll,omitempty"`
}

// Origin is the part of a chart that an object comes from. It is empty for the manifest.
type Origin string

// The origins besides the manifest. Helm does not put its ownership label and annotations on their objects.
const (
	OriginCRDs Origin = "crds"
	OriginHook Origin = "hook"
)

// OriginDesired marks a [Skipped] part of the desired state. No object has this origin.
const OriginDesired Origin = "desired"
