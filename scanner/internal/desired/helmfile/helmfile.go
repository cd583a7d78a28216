// Package helmfile reads the desired state: the releases that git says should be installed, in the form of helmfile's
// `releases:` list. It also drafts changes to their values.
//
// [Read] returns a [State], whose releases are the list's entries. The values of a [Release] come from its layers, each a
// [Layer]: values files, inline maps and items of `set`. A [Draft] changes layers in memory, and gives the edits to their files.
//
// The package runs no program, decrypts nothing, downloads nothing and writes no file. A helmfile that needs templating is
// refused: it is read from the output of `helmfile build`, whose values files are rendered here. A value that cannot be read is
// listed as such. It follows helmfile 1.5.2, and reads the keys in spec.go.
package helmfile

import (
	"maps"
	"slices"

	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// State is the desired state that some files list. It does not change, and is safe for concurrent use.
type State struct {
	desired.State
	// Releases holds the same entries in the same order, with where their values are written.
	Releases []*Release

	// files holds every file that was read, by its path.
	files map[string]*File
	// users holds for each path the indexes of the releases that were read from it, in order.
	users map[string][]int
	// load is the function that read the state. A draft calls it again, on its edited files.
	load func(*reader) error
	// survey and versions are caches.
	*survey
	versions parallel.Memo[versionKey, version]
}

// survey is what has been found out about the sources of helmfiles. It is complete once the state has first been read.
type survey struct {
	// first is the state that was first read.
	first *State
	// namedByOthers holds the results of pathsNamedByOthers.
	namedByOthers parallel.Memo[neighbourhood, map[string]string]

	sources      map[seen[string]][]*source
	builtFrom    map[seen[*document]][]*File
	environments map[*File][][]string
	clearTexts   map[*document]*clearText
}

// Release is one entry of a `releases:` list.
type Release struct {
	*desired.Entry
	// entry is nil in a state without a helmfile.
	entry *entry
	// layers holds the entry's Layers, each with its place in a file.
	layers []Layer
	// newInline is the place after the last item of the entry's `values`, where a draft can add a map. It can be nil.
	newInline *Layer
}

// add appends a release whose layers have been read.
func (s *State) add(release *Release) {
	for _, layer := range release.layers {
		layer.Line = layer.line
		if layer.resolved != nil {
			// This one only marks the values.
			unchanged := func(before, _ values.Table) (values.Table, error) { return before, nil }
			release.Layers = append(release.Layers, desired.Layer{Table: layer.resolved, IsSecret: true, Apply: unchanged, Line: layer.Line})
		}
		release.Layers = append(release.Layers, layer.Layer)
	}
	if s.users == nil {
		s.users = map[string][]int{}
	}
	for _, path := range release.Files {
		s.users[path] = append(s.users[path], len(s.Releases))
	}
	s.Releases = append(s.Releases, release)
	s.Entries = append(s.Entries, release.Entry)
}

// Paths returns the sorted paths of all files that were read, values files included.
func (s *State) Paths() []string { return slices.Sorted(maps.Keys(s.files)) }

// Users returns, in a new slice, the releases that were read from the file at a path, be it only for their entry.
func (s *State) Users(path string) []*Release {
	var users []*Release
	for _, index := range s.users[path] {
		users = append(users, s.Releases[index])
	}
	return users
}

// Reads reports whether any of the release's values are written in the file at a path.
func (r *Release) Reads(path string) bool {
	return slices.ContainsFunc(r.layers, func(l Layer) bool { return l.file != nil && l.file.Path == path })
}

// Span returns the offsets of the entry's lines in its file. ok is false if those can hold a part of another entry.
func (r *Release) Span() (file *File, start, end int, ok bool) {
	if r.entry == nil || r.entry.document.file.entries() == nil {
		return nil, 0, 0, false
	}
	d := r.entry.document
	item := d.file.entries()[d.index][r.entry.index]
	return d.file, item.Start, item.Last(), item.IsSelfContained()
}
