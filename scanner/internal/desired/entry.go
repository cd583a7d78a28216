package desired

import (
	"cmp"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/release/render"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// State is the releases that should be installed, whichever tool deploys them. A reader such as package helmfile makes it.
// It does not change, and is safe for concurrent use.
type State struct {
	Entries []*Entry
	// Names holds the files that list the entries, as a report names them.
	Names []string
	// Notes holds sentences for the report about what the reader is in doubt of.
	Notes []string
	// Reread returns the entries that may be one release's, as they would be if the files had the contents that read gives, which are
	// those of a commit. It fails if the reader cannot tell. It is nil if the entries come from no files that git can hold.
	Reread func(release report.ReleaseRef, read ReadFile) ([]*Entry, error)
	// ListsAlike reports whether one of Names says the same of a release in two commits. It is false in doubt, and can be nil.
	ListsAlike func(release report.ReleaseRef, name string, one, other ReadFile) bool
}

// paths returns the files that the entries were read from, and their local charts.
func (s *State) paths() []string {
	paths := slices.Clone(s.Names)
	for _, entry := range s.Entries {
		paths = append(paths, entry.Files...)
		if entry.Chart.IsLocal {
			paths = append(paths, entry.Chart.Reference)
		}
	}
	return paths
}

// ReadFile returns the content of a file, by its path from the working directory. An absent file gives [fs.ErrNotExist]. It is
// best if the same content comes in the same slice, which the caller must not change.
type ReadFile func(path string) ([]byte, error)

// Entry is what is desired of one release.
type Entry struct {
	Name string
	// Namespace is empty if the entry leaves it to the kubeconfig.
	Namespace string
	// NamespaceVaries says that another deploy of the same files can choose another namespace, as that of another environment does.
	NamespaceVaries bool
	// Context is the kubeconfig context that the entry is for. It is empty if the entry is for every cluster.
	Context  string
	Labels   map[string]string
	Presence Presence
	Chart    ChartSource
	// Layers holds the release's values, in the order in which Helm applies them.
	Layers []Layer
	Flags  Flags
	// Deployer is the tool that deploys the entry. It is empty for one that runs Helm itself, as helmfile does.
	Deployer report.Deployer
	// Source is where the release is listed. It is nil if that is in no file.
	Source *report.Source
	// Files holds the paths of the files that the entry was read from, without those of its chart.
	Files []string
	// Templates holds the text of those that only the deployer can evaluate, by path. [State.Reread] gives such an entry what they
	// come to today, and their earlier text. It is nil for an entry without any.
	Templates map[string]string

	// Applied is the entry as its deployer last deployed it, if the deployer keeps track. It can be the entry itself.
	Applied *Entry
	// Reconciled is set if a controller in the cluster holds the entry.
	Reconciled *Reconciled
	// IsLeftAlone says that the deployer's next run will not upgrade the release, whatever has become of it.
	IsLeftAlone bool
	// IsReplaced says that the deployer's next run uninstalls the release, and installs it anew.
	IsReplaced bool
	// DropsWriteOnly says that the deployer's next run upgrades the release without the write-only values that it has.
	DropsWriteOnly bool

	// Err says why the release cannot be compared or previewed, in words that follow "since". Only the release's name and place,
	// Presence and Source can then be relied on.
	Err error
}

// reuses reports whether a deploy of the entry, which gives some values, leaves the release's value at a path as it is.
func (e *Entry) reuses(given values.Table, path field.Path) bool {
	return !decides(given, path) && !e.IsReplaced && (e.Flags.ReuseValues || (e.Flags.ReuseIfNoneGiven && len(given) == 0))
}

// decides reports whether some values decide what stands at a path, or a part of it.
func decides(table values.Table, path field.Path) bool {
	_, isSet := values.Divergence(table, nil, values.Key(path)).Lookup(table)
	return isSet
}

// WhyUnreadable returns the reasons why nothing is known of some of the entry's layers, which may then set any value.
func (e *Entry) WhyUnreadable(deployed Deployed) []string {
	var reasons []string
	for _, layer := range e.Layers {
		if layer.Table == nil && layer.CountsFor(deployed) && !slices.Contains(reasons, layer.Reason) {
			reasons = append(reasons, layer.Reason)
		}
	}
	return reasons
}

// Flags are those of Helm's flags that an entry's deploy passes, and that change what it does.
type Flags struct {
	// Force replaces objects in place of patching them.
	Force           bool
	ForceConflicts  bool
	TakeOwnership   bool
	CreateNamespace bool
	// ReuseValues merges the entry's values over the release's. Without it they take their place.
	ReuseValues bool
	// ReuseIfNoneGiven keeps the release's values if the entry has none at all, as Helm does without --reset-values.
	ReuseIfNoneGiven bool
	SkipCRDs         bool
	NoHooks          bool
	// SkipSchemaValidation deploys values that do not fit the chart's values.schema.json.
	SkipSchemaValidation bool
}

// Presence says whether a release should exist. Of several entries for one release, that with the lowest counts.
type Presence int

const (
	// Installed says that the release should exist.
	Installed Presence = iota
	// Undecided says that it depends on something that only the deployer can resolve.
	Undecided
	// Uninstalled says that the release should not exist, and that a deploy removes it.
	Uninstalled
	// Disabled says that the release should not exist, but that a deploy leaves it alone.
	Disabled
)

// IsAbsent reports whether the release should not exist.
func (p Presence) IsAbsent() bool { return p == Uninstalled || p == Disabled }

// ChartSource says where a release's chart is, and what its deployer does to it.
type ChartSource struct {
	// Source has the path of a local chart as its Reference.
	render.Source
	// IsLocal says that the chart is a folder or an archive on disk.
	IsLocal bool
	// Name is that of a chart in a repository. It is empty where only the chart itself could tell.
	Name string
	// IsRefreshed says that Version may be only a copy of the release's, as in Terraform's state.
	IsRefreshed bool
	// MayBeLocal says that Reference may be a path on the deployer's disk, at which there is nothing here.
	MayBeLocal bool
	// NotFound is set if it can only be such a path. It says where the chart was sought, in words that follow "since".
	NotFound string
	// RebuiltBy names the tool that patches the chart, and deploys a new chart that it builds from the result.
	RebuiltBy string
	// PostRenderedBy names the tool that has a post-renderer change the manifest.
	PostRenderedBy string
}

// For returns the entries that apply to one cluster, by their release. An entry's Context can be any of the cluster's
// names. namespace is for the entries that have none, and is itself "default" if it is empty.
//
// Of several entries for one release, one that names the cluster wins, and then one that installs the release.
func (s *State) For(namespace string, names ...string) map[report.ReleaseRef]*Entry {
	entries := map[report.ReleaseRef]*Entry{}
	for _, entry := range s.Entries {
		if entry.Context != "" && !slices.Contains(names, entry.Context) {
			continue
		}

		ref := report.ReleaseRef{Namespace: cmp.Or(entry.Namespace, namespace, "default"), Name: entry.Name}
		if other := entries[ref]; other == nil || entry.winsOver(other) {
			entries[ref] = entry
		}
	}
	return entries
}

// winsOver reports whether an entry takes the place of an earlier one for the same release.
func (e *Entry) winsOver(earlier *Entry) bool {
	namesCluster := e.Context != ""
	earlierNamesCluster := earlier.Context != ""
	if namesCluster != earlierNamesCluster {
		return namesCluster
	}
	return e.Presence < earlier.Presence
}
