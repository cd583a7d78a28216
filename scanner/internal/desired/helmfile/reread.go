package helmfile

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"slices"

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
