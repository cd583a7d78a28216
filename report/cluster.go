package report

import (
	"slices"
	"time"
)

// Cluster is one scan of one cluster. A merged report can hold a name more than once, with scopes that do not overlap.
type Cluster struct {
	Name string `json:"name"`
	// Context is the kubeconfig context that was used, if any.
	Context       string    `json:"context,omitempty"`
	ServerVersion string    `json:"serverVersion"`
	ScannedAt     time.Time `json:"scannedAt"`
	Complete      bool      `json:"complete"`
	// Aborted says that the scan was interrupted or could not list the releases, so that the absence of a finding
	// means nothing.
	Aborted bool  `json:"aborted"`
	Scope   Scope `json:"scope"`
}

// Scope records every filter in force. Empty lists narrow nothing.
type Scope struct {
	Namespaces        []string `json:"namespaces"`
	ExcludeNamespaces []string `json:"excludeNamespaces"`
	Releases          []string `json:"releases"`
	ExcludeReleases   []string `json:"excludeReleases"`
	Selector          string   `json:"selector"`
	// MinSeverity is set if the report was narrowed to the findings at or above it.
	MinSeverity Severity `json:"minSeverity,omitempty"`
	// Storage lists the kinds of record that were read in full.
	Storage []Storage `json:"storage"`
	// Desired lists the files that said which releases should be installed, with - for standard input.
	Desired []string `json:"desired,omitempty"`
	// Searched lists where unlisted and attached objects were sought. It is nil in a report that kept no such record.
	Searched []Search `json:"searched,omitzero"`
	Notes    []Note   `json:"notes"`
}

// Search is some kinds that were searched for unlisted objects, to the end, in some namespaces.
type Search struct {
	// Kinds are written as Kind.group, and as Kind for the core group.
	Kinds []string `json:"kinds"`
	// Namespaces is empty if the kinds were searched in all of them, or have none.
	Namespaces []string `json:"namespaces,omitempty"`
}

// Includes reports whether the filters by name let a release through. It cannot judge the selector.
func (s Scope) Includes(release ReleaseRef) bool {
	return admits(s.Namespaces, s.ExcludeNamespaces, release.Namespace) && admits(s.Releases, s.ExcludeReleases, release.Name)
}

func admits(only, except []string, name string) bool {
	return (len(only) == 0 || slices.Contains(only, name)) && !slices.Contains(except, name)
}

// Note is something that was not looked at, and that no release's comparison depends on.
type Note struct {
	Topic Topic `json:"topic"`
	// Kinds and Namespace narrow the note where they are set.
	Kinds     []string `json:"kinds,omitempty"`
	Namespace string   `json:"namespace,omitempty"`
	Message   string   `json:"message"`
}

// Topic says what a Note is about.
type Topic string

// The topics of notes.
const (
	TopicRecords         Topic = "records"
	TopicAutoscalers     Topic = "autoscalers"
	TopicUnlisted        Topic = "unlisted"
	TopicSchemas         Topic = "schemas"
	TopicStoredElsewhere Topic = "stored-elsewhere"
	TopicAuthors         Topic = "authors"
	TopicOptOut          Topic = "opt-out"
	TopicAggregation     Topic = "aggregation"
	TopicGeneratedNames  Topic = "generated-names"
	TopicAdmission       Topic = "admission"
	TopicAttached        Topic = "attached"
	TopicUnmarked        Topic = "crds-and-hooks"
	TopicContents        Topic = "contents"
	TopicCopiedRecords   Topic = "copied-records"
	TopicRenderedTwice   Topic = "rendered-twice"
	TopicDesired         Topic = "desired"
)
