// Package helmfile reads what git says should be installed, in the form of helmfile's `releases:` list, and drafts
// changes to it. It runs no template and decrypts nothing: a file that needs templating is refused, and a value that
// cannot be read is said to be so. It writes no file.
package helmfile

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/render"
)

// State is the releases of some files. It does not change, and is safe for concurrent use.
type State struct {
	Releases []*Release
	// Names holds the files that list the releases, as a report names them.
	Names []string

	// files holds all that was read, by path, and fill reads the state again.
	files map[string]*File
	fill  func(*reader) error
}

// Handle holds a State and shows nothing of it. An exported type that is defined as one promises no field or method.
type Handle struct{ state *State }

// NewHandle returns the handle of a state.
func NewHandle(state *State) *Handle { return &Handle{state: state} }

// State returns what the handle holds.
func (h *Handle) State() *State { return h.state }

// Release is one entry of a file.
type Release struct {
	// Namespace and Context are empty where the entry leaves them to the kubeconfig.
	Name, Namespace, Context string
	Labels                   map[string]string
	Presence                 Presence
	Chart                    Chart
	// Entry is where the release is listed. It is nil if that is in no file.
	Entry *report.Source

	// layers holds the release's values, in the order in which Helm applies them.
	layers []Layer
	// inline is where more values can be written into the entry, if anywhere.
	inline *Layer
}

// Presence says whether a release should exist.
type Presence int

// A release is Undecided if its condition is a value of an environment that the file does not hold.
const (
	Installed Presence = iota
	Uninstalled
	Undecided
)

// Chart says where a release's chart is.
type Chart struct {
	// Source has the path of a local chart as its Reference.
	render.Source
	IsLocal bool
	// Name is that of a chart in a repository. It is empty where only the chart itself could tell.
	Name string
	// IsRebuilt says that helmfile deploys a chart of its own making, and IsPostRendered that a program changes the manifest.
	IsRebuilt, IsPostRendered bool
}

// Read reads helmfiles, or the output of `helmfile build`, with the values files that they name. The path - is stdin.
func Read(stdin io.Reader, paths ...string) (*State, error) {
	return read(&reader{stdin: stdin}, func(r *reader) error {
		for _, path := range paths {
			if err := r.helmfile(path); err != nil {
				return err
			}
		}
		return r.refuseDuplicates()
	})
}

// Of returns the state of one release whose values are in the given files.
func Of(release report.ReleaseRef, chart Chart, valueFiles []string) (*State, error) {
	return read(&reader{}, func(r *reader) error {
		entry := &Release{Name: release.Name, Namespace: release.Namespace, Chart: chart}
		for _, path := range valueFiles {
			layers, err := r.valuesFile(path)
			if err != nil {
				return err
			}
			entry.layers = append(entry.layers, layers...)
		}
		r.state.Releases = []*Release{entry}
		r.state.Names = valueFiles
		return nil
	})
}

func read(r *reader, fill func(*reader) error) (*State, error) {
	r.state = &State{files: map[string]*File{}, fill: fill}
	if err := fill(r); err != nil {
		return nil, err
	}
	return r.state, nil
}

// Paths returns every file that was read.
func (s *State) Paths() []string { return slices.Sorted(maps.Keys(s.files)) }

// refuseDuplicates returns an error if two entries would install one release.
func (r *reader) refuseDuplicates() error {
	seen := map[[3]string]*Release{}
	for _, release := range r.state.Releases {
		key := [3]string{release.Context, release.Namespace, release.Name}
		if release.Presence != Installed {
			continue
		}
		if first := seen[key]; first != nil {
			return fmt.Errorf("release %s is listed twice for one namespace and context, in %s and in %s; keep one, or give each its kubeContext",
				release.Name, where(first.Entry), where(release.Entry))
		}
		seen[key] = release
	}
	return nil
}

func where(source *report.Source) string {
	if source == nil {
		return standardInput
	}
	return source.String()
}

// For returns the entries that apply to a cluster, which is known by any of some names. Of several for one release, one
// that names the cluster counts, and then one that installs the release.
func (s *State) For(namespace string, names ...string) map[report.ReleaseRef]*Release {
	entries := map[report.ReleaseRef]*Release{}
	for _, release := range s.Releases {
		if release.Context != "" && !slices.Contains(names, release.Context) {
			continue
		}
		ref := report.ReleaseRef{Namespace: cmp.Or(release.Namespace, namespace, "default"), Name: release.Name}
		if other := entries[ref]; other == nil || release.weight() > other.weight() {
			entries[ref] = release
		}
	}
	return entries
}

func (r *Release) weight() int {
	weight := map[Presence]int{Uninstalled: 0, Undecided: 1, Installed: 2}[r.Presence]
	if r.Context != "" {
		weight += 3
	}
	return weight
}
