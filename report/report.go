// Package report is the result of a scan, and what can be done with one without a cluster: read it back, merge it
// with others, and hold it against a baseline. Its sub-packages write it in the other formats.
//
// The JSON form is described by schemas/report.schema.json. Fields may be added without raising SchemaVersion.
package report

import "time"

// SchemaVersion is the version of the JSON form that this package writes, and the newest that it reads.
const SchemaVersion = 1

// Report is everything that one scan, or one merge of scans, found.
type Report struct {
	SchemaVersion   int       `json:"schemaVersion"`
	Tool            Tool      `json:"tool"`
	StartedAt       time.Time `json:"startedAt"`
	DurationSeconds float64   `json:"durationSeconds"`
	// Complete is false when any error is not acknowledged.
	Complete bool `json:"complete"`
	// Unmasked says that the report may hold secret values.
	Unmasked bool `json:"unmasked"`
	// Strict says that it shows only the values that are known to be harmless.
	Strict   bool      `json:"strict,omitempty"`
	Summary  Summary   `json:"summary"`
	Rules    Rules     `json:"rules"`
	Shards   []Shard   `json:"shards"`
	Clusters []Cluster `json:"clusters"`
	Releases []Release `json:"releases"`
	Findings []Finding `json:"findings"`
	Errors   []Error   `json:"errors"`
	Patches  []Patch   `json:"patches"`
	// Resolved holds the baseline's findings that were checked again and are gone.
	Resolved []Finding `json:"resolved"`
	// Ignored holds the drift that the user accepts, and on request the routine changes. Summary.Ignored counts both.
	Ignored []Finding `json:"ignored"`
	// History holds the findings that have ended since HistorySince, newest first. Each baseline hands it on.
	History      []Finding `json:"history,omitzero"`
	HistorySince time.Time `json:"historySince,omitzero"`
	// Events holds what Helm did since the baseline.
	Events []Event `json:"events,omitzero"`
	// Unscanned holds the last that a baseline knew of the releases which this scan did not read.
	Unscanned []Release `json:"unscanned,omitzero"`
	// Checks describes each check that a finding names, so that a saved report needs no rule file.
	Checks []Check `json:"checks"`
}

// Tool names the program that wrote a report.
type Tool struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

// Summary counts the lists of a report.
type Summary struct {
	Releases   int            `json:"releases"`
	Drifted    int            `json:"drifted"`
	Resources  int            `json:"resources"`
	Findings   int            `json:"findings"`
	Errors     int            `json:"errors"`
	Ignored    int            `json:"ignored"`
	BySeverity SeverityCounts `json:"bySeverity"`
	// Baseline is set only when the report was held against one.
	Baseline *BaselineCounts `json:"baseline,omitempty"`
}

// BaselineCounts counts findings by how they relate to the baseline.
type BaselineCounts struct {
	New       int `json:"new"`
	Changed   int `json:"changed"`
	Unchanged int `json:"unchanged"`
	Stale     int `json:"stale"`
	Resolved  int `json:"resolved"`
}

// Rules says which rules were in force, and what the user's own did.
type Rules struct {
	Digest string `json:"digest"`
	// Unused names the user's rules that matched nothing.
	Unused []string `json:"unused"`
	// Accepted holds the ids of the findings that the user's rules or a manifest's opt-out ignored. It lets a
	// baseline tell them from findings that were put right.
	Accepted []string `json:"accepted"`
}

// Shard is one share of a fleet. Index counts from 0, as an Indexed Job does.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// Check explains one kind of finding.
type Check struct {
	ID          string `json:"id"`
	Title       string `json:"title"`
	Description string `json:"description"`
	Help        string `json:"help"`
}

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
	// ServerSide says that Helm applies the release on the server, where other managers' fields make it fail.
	ServerSide   bool      `json:"serverSide"`
	DeployedAt   time.Time `json:"deployedAt,omitzero"`
	Chart        string    `json:"chart"`
	ChartVersion string    `json:"chartVersion"`
	Resources    int       `json:"resources"`
	State        State     `json:"state"`
	// HasFilledKeys says that a controller has filled a declared key of a Secret or ConfigMap, which a rollback would reset.
	HasFilledKeys bool `json:"hasFilledKeys,omitempty"`
	// Coverage is nil in a report that kept no such record.
	Coverage *Coverage `json:"coverage,omitempty"`
	// Labels is nil if the release has none. It is a pointer so that releases can be compared with ==.
	Labels *Labels `json:"labels,omitempty"`
	// Record is nil if the record could not be read, and in a report of the first release.
	Record *Record `json:"record,omitempty"`
	// LastScanned is set in Report.Unscanned.
	LastScanned time.Time `json:"lastScanned,omitzero"`
}

// Labels are those that a user gave a release, with `helm --labels` or in the desired state.
type Labels map[string]string

func (r Release) key() releaseKey { return releaseKey{r.Cluster, r.Ref()} }

// Ref returns the form in which findings, errors and patches name the release.
func (r Release) Ref() ReleaseRef { return ReleaseRef{Namespace: r.Namespace, Name: r.Name} }

// ReleaseRef names a release within a cluster.
type ReleaseRef struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

func (r ReleaseRef) String() string { return r.Namespace + "/" + r.Name }

// State is the verdict on a release.
type State string

// A release with both errors and findings is Incomplete.
const (
	InSync     State = "in-sync"
	Drifted    State = "drifted"
	Incomplete State = "incomplete"
)

// Storage is what holds a release's records, named as HELM_DRIVER names it.
type Storage string

// The kinds of storage that are read.
const (
	StorageSecret    Storage = "secret"
	StorageConfigMap Storage = "configmap"
	StorageSQL       Storage = "sql"
)
