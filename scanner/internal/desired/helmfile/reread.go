package helmfile

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/driftscan/driftscan/internal/yamltext"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/desired"
)

// reread is the state's [desired.State.Reread].
func (s *State) reread(release report.ReleaseRef, read desired.ReadFile) ([]*desired.Entry, error) {
	then, err := newState(&reader{past: &past{today: s, release: release, read: read}, survey: s.survey}, s.load)
	if err != nil {
		return nil, err
	}
	for _, entry := range then.Entries {
		if entry.Err != nil {
			return nil, entry.Err
		}
	}
	return then.Entries, nil
}

// listsAlike is the state's [desired.State.ListsAlike].
func (s *State) listsAlike(release report.ReleaseRef, path string, one, other desired.ReadFile) bool {
	// nodesIn returns all that a reading of the release takes from the file, or nil.
	nodesIn := func(read desired.ReadFile) (nodes [][]*yaml.Node) {
		r := &reader{past: &past{today: s, release: release, read: read}}
		file, err := r.past.open(path)
		if err != nil {
			return nil
		}
		documents, _ := file.documents() // an error leaves none
		for _, d := range documents {
			if d.isBuilt() || d.Releases == nil {
				nodes = append(nodes, file.parsed().Documents[d.index].Content)
				continue
			}
			var settings, entries []*yaml.Node
			for pair := range slices.Chunk(yamltext.Resolve(file.parsed().Documents[d.index]).Content, 2) {
				if pair[0].Value != "releases" {
					settings = append(settings, pair...)
				}
			}
			for _, index := range r.wanted(d) {
				entries = append(entries, &d.Releases[index])
			}
			nodes = append(nodes, settings, entries)
		}
		return nodes
	}
	first := nodesIn(one)
	return first != nil && slices.EqualFunc(first, nodesIn(other), areAlike)
}

// areAlike reports whether two lists of nodes differ only in their comments, their places and their use of aliases.
func areAlike(one, other []*yaml.Node) bool {
	return slices.EqualFunc(one, other, func(a, b *yaml.Node) bool {
		a, b = yamltext.Resolve(a), yamltext.Resolve(b)
		return a == b || (a.Kind == b.Kind && a.Tag == b.Tag && a.Style == b.Style && a.Value == b.Value && areAlike(a.Content, b.Content))
	})
}

// past makes a reader read one release from the files of a commit.
type past struct {
	today   *State
	release report.ReleaseRef
	read    desired.ReadFile
}

// wanted returns the indexes of the document's entries that the reader is to read.
func (r *reader) wanted(d *document) []int {
	switch {
	case d.isOverridden:
		return nil
	case r.past == nil:
		indexes := make([]int, len(d.Releases))
		for i := range indexes {
			indexes[i] = i
		}
		return indexes
	case d.Namespace != "" || argumentsOf(d.HelmDefaults).in(listArgs).value("--namespace") != "":
		return slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(d.listed[r.past.release.Name]))...)))
	default:
		byNamespace := d.listed[r.past.release.Name]
		return slices.Sorted(slices.Values(slices.Concat(byNamespace[""], byNamespace[cmp.Or(r.past.release.Namespace, "default")])))
	}
}

// open returns a file as it was. What `helmfile build` wrote is in no commit, and stays as it is.
func (p *past) open(path string) (*File, error) {
	today := p.today.files[path]
	if today != nil && (today.isStdin() || today.isBuilt()) {
		return today, nil
	}

	return p.version(path)
}

// version returns a file with the content that the commit gives it.
func (p *past) version(path string) (*File, error) {
	raw, err := p.read(path)
	if err != nil {
		return nil, err
	}
	key := version{path: path, size: len(raw)}
	if len(raw) > 0 {
		key.first = &raw[0]
	}
	return p.today.versions.Get(key, func() (*File, error) {
		if today := p.today.files[path]; today != nil && bytes.Equal(raw, today.Raw) {
			return today, nil
		}
		return decodeFile(path, raw), nil
	})
}

// textOf returns what a file held, which is nothing if it was absent.
func (p *past) textOf(path string) (string, error) {
	switch file, err := p.version(path); {
	case errors.Is(err, fs.ErrNotExist):
		return "", nil
	case err != nil:
		return "", err
	default:
		return file.Content, nil
	}
}

// version identifies a content of a file by the slice that holds it, so that each is parsed once however many commits and releases
// have it, and a long one is not compared each time.
type version struct {
	path  string
	first *byte
	size  int
}
