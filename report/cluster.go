package report

import (
	"slices"
	"time"
)

// Cluster is one scan of one cluster. A merged report can have several scans of the same cluster, with scopes that do
// not overlap.
type Cluster struct {
	Name string `json:"name"`
	// Context is the kubeconfig context that was used, if any.
	Context string `json:"context,omitempty"`
	// ServerVersion is empty for saved files.
	ServerVersion string `json:"serverVersion"`
	// ScannedAt is when the scan began. ServerClock says that this is by the API server's clock, and not by the local one.
	ScannedAt   time.Time `json:"scannedAt"`
	ServerClock bool      `json:"serverClock,omitempty"`
	// Complete is false when any error of this scan is not acknowledged.
	Complete bool `json:"complete"`
	// Aborted says that the scan was interrupted or could not list the releases. The absence of a finding then means nothing.
	Aborted bool  `json:"aborted"`
	Scope   Scope `json:"scope"`
}

// Scope records where a scan looked: the filters in force, and what it left out. An empty filter lets everything through.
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
	// Targets lists the addresses to which Terraform's resources in those files were narrowed.
	Targets []string `json:"targets,omitempty"`
	// Searched lists where the scan searched for unlisted and attached objects.
	Searched []Search `json:"searched,omitzero"`
	// searchedEverywhere stands in for Searched in a report that was migrated.
	searchedEverywhere bool

	Notes []Note `json:"notes"`
}

// Search records a finished search for unlisted objects: of some kinds, in some namespaces.
type Search struct {
	// Kinds are written as Kind.group, and as Kind for the core group.
	Kinds []string `json:"kinds"`
	// Namespaces is empty if the kinds were searched in all namespaces, or are cluster-scoped.
	Namespaces []string `json:"namespaces,omitempty"`
}

// Includes reports whether a release passes the scope's filters by namespace and name. It ignores the Selector, since a
// ReleaseRef has no labels.
func (s Scope) Includes(release ReleaseRef) bool {
	return passesFilter(s.Namespaces, s.ExcludeNamespaces, release.Namespace) &&
		allowsRelease(s.Releases, release) && !release.IsAmong(s.ExcludeReleases...)
}

// SameFilters reports whether two scans were asked for the same releases.
func (s Scope) SameFilters(other Scope) bool {
	sameNamespaces := slices.Equal(s.Namespaces, other.Namespaces) && slices.Equal(s.ExcludeNamespaces, other.ExcludeNamespaces)
	sameReleases := slices.Equal(s.Releases, other.Releases) && slices.Equal(s.ExcludeReleases, other.ExcludeReleases)
	return sameNamespaces && sameReleases && s.Selector == other.Selector
}

// passesFilter reports whether a name is allowed by only, and is not among except.
func passesFilter(only, except []string, name string) bool {
	return allows(only, name) && !slices.Contains(except, name)
}

// allows reports whether a filter lists a name. An empty filter allows every name.
func allows(filter []string, name string) bool {
	return len(filter) == 0 || slices.Contains(filter, name)
}

// Note describes something that a scan did not look at. Unlike an [Error], it does not make the scan incomplete, since no
// release's comparison depends on it.
type Note struct {
	Topic Topic `json:"topic"`
	// Kinds and Namespace narrow the note where they are set.
	Kinds     []string `json:"kinds,omitempty"`
	Namespace string   `json:"namespace,omitempty"`
	// Namespaces is set for TopicArgoCDMarks, and holds those in which the scan may have missed a release.
	Namespaces []string `json:"namespaces,omitempty"`
	Message    string   `json:"message"`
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
	TopicCRDsAndHooks    Topic = "crds-and-hooks"
	TopicContents        Topic = "contents"
	TopicCopiedRecords   Topic = "copied-records"
	TopicRenderedTwice   Topic = "rendered-twice"
	TopicDesired         Topic = "desired"
	// TopicApplications is for Argo CD's Applications that were not scanned, and TopicArgoCDMarks for objects that it deploys
	// through an Application which the scan did not see.
	TopicApplications Topic = "applications"
	TopicArgoCDMarks  Topic = "argocd-marks"
	// TopicDestination is for a name that the user gave the cluster, and that no Application deploys to.
	TopicDestination Topic = "argocd-destination"
)
