// Package helmfile reads the desired state: the releases that git says should be installed, in the form of helmfile's
// `releases:` list. It also drafts changes to their values.
//
// [Read] returns a [State], whose releases are the list's entries. The values of a [Release] come from its layers, each a
// [Layer]: values files, inline maps and items of `set`. [Release.Resolve] merges them as Helm would, and [Release.Line]
// finds the line behind one value. A [Draft] changes layers in memory, and gives the edits to their files.
//
// The package runs no template, decrypts nothing, downloads nothing and writes no file. A file that needs helmfile's
// templating is refused, and a value that cannot be read is listed as such. It follows helmfile 1.5.2, and reads only the
// keys in spec.go.
package helmfile

import (
	"cmp"
	"maps"
	"slices"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/render"
)

// State holds the releases that some files list. It does not change, and is safe for concurrent use.
type State struct {
	Releases []*Release
	// Names holds the files that list the releases, as a report names them.
	Names []string

	// files holds every file that was read, by its path.
	files map[string]*File
	// load is the function that read the state. A draft calls it again, on its edited files.
	load func(*reader) error
}

// Handle hides a State. The public type scanner.Desired is defined as a Handle, and so exposes no field or method of State.
type Handle struct{ state *State }

// NewHandle wraps a state.
func NewHandle(state *State) *Handle { return &Handle{state: state} }

// State returns the wrapped state.
func (h *Handle) State() *State { return h.state }

// Release is one entry of a `releases:` list.
type Release struct {
	Name string
	// Namespace is empty if the entry leaves it to the kubeconfig.
	Namespace string
	// Context is the kubeconfig context that the entry is for. It is empty if the entry is for every cluster.
	Context  string
	Labels   map[string]string
	Presence Presence
	Chart    Chart
	// Entry is the line at which the release is listed. It is nil if that is in no file.
	Entry *report.Source

	// layers holds the release's values, in the order in which Helm applies them.
	layers []Layer
	// newInline is the place after the last item of the entry's `values`, where a draft can add a map. It can be nil.
	newInline *Layer
}

// Presence says whether a release should exist.
type Presence int

const (
	// Installed says that the release should exist.
	Installed Presence = iota
	// Uninstalled says that the entry has `installed: false`, or a condition that is false.
	Uninstalled
	// Undecided says that the entry's condition names a value of an environment, which only helmfile can resolve.
	Undecided
)

// Chart says where a release's chart is, and what helmfile does to it.
type Chart struct {
	// Source has the path of a local chart as its Reference.
	render.Source
	// IsLocal says that the chart is a folder or an archive on disk.
	IsLocal bool
	// Name is that of a chart in a repository. It is empty where only the chart itself could tell.
	Name string
	// IsRebuilt says that helmfile patches the chart, and deploys a new chart that it builds from the result.
	IsRebuilt bool
	// IsPostRendered says that a post-renderer changes the manifest.
	IsPostRendered bool
}

// Paths returns the sorted paths of all files that were read, values files included.
func (s *State) Paths() []string { return slices.Sorted(maps.Keys(s.files)) }

// For returns the entries that apply to one cluster, by their release. An entry's kubeContext can be any of the cluster's
// names. namespace is for the entries that have none, and is itself "default" if it is empty.
//
// Of several entries for one release, one that names the cluster wins, and then one that installs the release.
func (s *State) For(namespace string, names ...string) map[report.ReleaseRef]*Release {
	entries := map[report.ReleaseRef]*Release{}
	for _, release := range s.Releases {
		if release.Context != "" && !slices.Contains(names, release.Context) {
			continue
		}

		ref := report.ReleaseRef{Namespace: cmp.Or(release.Namespace, namespace, "default"), Name: release.Name}
		if other := entries[ref]; other == nil || release.winsOver(other) {
			entries[ref] = release
		}
	}
	return entries
}

// presenceRank orders the entries for one release. The highest wins.
var presenceRank = map[Presence]int{Uninstalled: 0, Undecided: 1, Installed: 2}

// winsOver reports whether an entry takes the place of an earlier one for the same release.
func (r *Release) winsOver(earlier *Release) bool {
	namesCluster := r.Context != ""
	earlierNamesCluster := earlier.Context != ""
	if namesCluster != earlierNamesCluster {
		return namesCluster
	}
	return presenceRank[r.Presence] > presenceRank[earlier.Presence]
}
