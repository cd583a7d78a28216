package helmfile

import (
	"errors"
	"iter"
	"slices"

	"go.yaml.in/yaml/v3"
)

// This file reads a draft's text again. The result can differ from what was intended, as when an alias repeats an edited value.

// Read returns the state that the edited files would give.
func (d Draft) Read() (*State, error) {
	return newState(&reader{draft: &d, survey: d.origin.survey}, d.origin.load)
}

// Release returns the release that Read would have at an index, and reads no other.
func (d Draft) Release(index int) (*Release, error) {
	e := d.origin.Releases[index].entry
	if e == nil {
		state, err := d.Read()
		if err != nil {
			return nil, err
		}
		return state.Releases[index], nil
	}

	document, node, err := d.entryNode(e)
	if err != nil {
		return nil, err
	}
	r := &reader{draft: &d, state: &State{files: map[string]*File{}, survey: d.origin.survey}}
	release, err := r.readRelease(document, e.index, node)
	if err == nil {
		r.state.add(release)
	}
	return release, err
}

// entryNode returns an entry as the draft has it. It parses the whole helmfile only if an edit may have reached past its own entry.
func (d Draft) entryNode(e *entry) (*document, *yaml.Node, error) {
	path := e.document.file.Path
	isEntangled := d.entangled[path]
	for p := range d.changed {
		isEntangled = isEntangled || (p.path == path && !d.isConfined(p))
	}

	switch p := (part{path: path, index: e.document.index, entry: e.index}); {
	case isEntangled:
	case d.newContent(p) == nil:
		return e.document, &e.document.Releases[e.index], nil
	default:
		node, err := d.item(p).Reparse(d.editsOf(p))
		return e.document, node, err
	}

	file, err := d.file(path)
	if err != nil {
		return nil, nil, err
	}
	documents, err := file.documents()
	if err != nil {
		return nil, nil, err
	}
	if len(documents) != len(e.document.siblings) || len(documents[e.document.index].Releases) != len(e.document.Releases) {
		return nil, nil, errors.New("the edited file lists other releases")
	}
	return documents[e.document.index], &documents[e.document.index].Releases[e.index], nil
}

// Reached returns the indexes of the other releases that an edit for one, since an earlier draft, may change too. It begins after
// that one, since those before it have mostly been given values of their own by then.
func (d Draft) Reached(earlier Draft, own int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, p := range d.partsSince(earlier) {
			if d.isConfined(p) {
				continue
			}
			users := d.origin.users[p.path]
			first, _ := slices.BinarySearch(users, own)
			for i := range users {
				if other := users[(first+i)%len(users)]; other != own && !yield(other) {
					return
				}
			}
		}
	}
}
