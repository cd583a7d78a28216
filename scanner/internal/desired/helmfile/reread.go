package helmfile

import (
	"bytes"
	"cmp"
	"errors"
	"hash/maphash"
	"io/fs"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"go.yaml.in/yaml/v3"

	"github.com/driftscan/driftscan/internal/parallel"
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
	if today := s.files[path]; today != nil && today.isInNoCommit() {
		return true
	}
	first, firstErr := (&past{today: s, read: one}).version(path)
	second, secondErr := (&past{today: s, read: other}).version(path)
	if firstErr != nil || secondErr != nil || first.outline() == nil || second.outline() == nil {
		return false
	}
	differs := func(key report.ReleaseRef) bool { return first.outline()[key] != second.outline()[key] }
	return !slices.ContainsFunc(append(keysOf(release), report.ReleaseRef{}), differs)
}

// outline holds a hash of a helmfile's entries under each key of [document.listed], and under the zero key one of all else.
type outline map[report.ReleaseRef]uint64

var outlineSeed = maphash.MakeSeed()

// outlineOf returns nil for a file that is no helmfile. Comments, places and the use of aliases do not count.
func outlineOf(file *File) outline {
	documents, _ := file.documents() // an error leaves none
	if len(documents) == 0 {
		return nil
	}

	found := outline{}
	for _, d := range documents {
		add := func(key report.ReleaseRef, node *yaml.Node) {
			found[key] = maphash.Comparable(outlineSeed, [3]uint64{found[key], uint64(d.index), hashOf(node)})
		}
		for pair := range slices.Chunk(yamltext.Resolve(file.parsed().Documents[d.index]).Content, 2) {
			if add(report.ReleaseRef{}, pair[0]); pair[0].Value != "releases" || d.isBuilt() {
				add(report.ReleaseRef{}, pair[1])
			}
		}
		for key, indexes := range d.listed {
			for _, index := range indexes {
				add(key, &d.Releases[index])
			}
		}
	}
	return found
}

func hashOf(node *yaml.Node) uint64 {
	type own struct {
		kind       yaml.Kind
		style      yaml.Style
		tag, value string
	}
	node = yamltext.Resolve(node)
	hash := maphash.Comparable(outlineSeed, own{node.Kind, node.Style, node.Tag, node.Value})
	for _, child := range node.Content {
		hash = maphash.Comparable(outlineSeed, [2]uint64{hash, hashOf(child)})
	}
	return hash
}

// keysOf returns the keys of [document.listed] under which a release's entries can be.
func keysOf(release report.ReleaseRef) []report.ReleaseRef {
	return []report.ReleaseRef{{Name: release.Name}, {Namespace: cmp.Or(release.Namespace, "default"), Name: release.Name}}
}

// past makes a reader read one release from the files of a commit.
type past struct {
	today   *State
	release report.ReleaseRef
	read    desired.ReadFile
}

// wanted returns the indexes of the document's entries that the reader is to read.
func (r *reader) wanted(d *document) []int {
	if r.past == nil {
		return slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(d.listed))...)))
	}
	keys := keysOf(r.past.release)
	return slices.Sorted(slices.Values(slices.Concat(d.listed[keys[0]], d.listed[keys[1]])))
}

// isInNoCommit reports whether the file is a pipe, or was written by `helmfile build`. It is then the same at every commit.
func (f *File) isInNoCommit() bool { return f.isPipe || f.isBuilt() }

// open returns a file as it was.
func (p *past) open(path string) (*File, error) {
	if today := p.today.files[path]; today != nil && today.isInNoCommit() {
		return today, nil
	}
	found, err := p.version(path)
	if err != nil {
		return nil, err
	}
	return found.file(), nil
}

// textOf returns what a file held for an environment, which is nothing if it was absent.
func (p *past) textOf(path, environment string) (string, error) {
	switch found, err := p.version(path); {
	case errors.Is(err, fs.ErrNotExist):
		return "", nil
	case err != nil:
		return "", err
	default:
		return found.texts.Get(environment, func() (string, error) { return seenBy(environment, found.file().Content), nil })
	}
}

// version is one content that a file has had. A parsed file takes many times the memory of its text, and most versions of a
// helmfile concern one release. So all releases share the outline, and the file is kept only from the second time that it is read.
type version struct {
	outline func() outline
	file    func() *File
	// texts holds the results of textOf.
	texts *parallel.Memo[string, string]
}

// versionKey identifies a content by the slice that holds it, so that a long one is not compared each time.
type versionKey struct {
	path  string
	first *byte
	size  int
}

// version returns the content that the commit gives a file.
func (p *past) version(path string) (version, error) {
	raw, err := p.read(path)
	if err != nil {
		return version{}, err
	}
	key := versionKey{path: path, size: len(raw)}
	if len(raw) > 0 {
		key.first = &raw[0]
	}

	today := p.today.files[path]
	return p.today.versions.Get(key, func() (version, error) {
		decode := func() *File {
			if today != nil && bytes.Equal(raw, today.Raw) {
				return today
			}
			return decodeFile(path, raw)
		}
		kept := sync.OnceValue(decode)
		var wasRead atomic.Bool
		return version{
			texts:   new(parallel.Memo[string, string]),
			outline: sync.OnceValue(func() outline { return outlineOf(decode()) }),
			file: func() *File {
				if wasRead.Swap(true) {
					return kept()
				}
				return decode()
			},
		}, nil
	})
}
