package helmfile

import (
	"maps"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/diff"
	"github.com/driftscan/driftscan/scanner/internal/values"
)

// Draft is a state with changes to its values that are in no file yet. Each change returns a new draft.
type Draft struct {
	origin *State
	// changed holds all that each changed document is to hold.
	changed map[documentRef]values.Table
}

type documentRef struct {
	path     string
	index    int
	isValues bool
}

func (l Layer) ref() documentRef {
	return documentRef{path: l.file.Path, index: l.document, isValues: len(l.at) == 0}
}

// Draft returns a draft without changes.
func (s *State) Draft() Draft { return Draft{origin: s} }

// Setting returns the layers that give a key, the one that counts first.
func (r *Release) Setting(key field.Path, deployed Deployed) []Layer {
	layers := slices.DeleteFunc(r.layersFor(deployed), func(l Layer) bool { return !l.sets(key) })
	slices.Reverse(layers)
	return layers
}

// Places returns the layers in which a key can be given a value that counts, the least edit first: where it is given
// now, then beside its nearest neighbours, and last in new values of the entry itself.
func (r *Release) Places(key field.Path, deployed Deployed) (places []Layer) {
	for _, layer := range slices.Backward(r.layersFor(deployed)) {
		isDeciding := layer.sets(key)
		if layer.IsEditable() && (isDeciding || layer.assign == nil) {
			places = append(places, layer)
		}
		if isDeciding {
			break
		}
	}
	slices.SortStableFunc(places, func(a, b Layer) int { return b.depthOf(key) - a.depthOf(key) })

	if r.inline != nil && r.inline.IsEditable() {
		places = append(places, *r.inline)
	}
	return places
}

// IsEditable reports whether the layer stands in the clear, in a file that a person keeps.
func (l Layer) IsEditable() bool {
	return l.file != nil && l.file.Path != "-" && !l.isBuilt && l.why != whyEncrypted && l.why != whyVariable
}

// depthOf counts how many steps of a key the layer has.
func (l Layer) depthOf(key field.Path) (depth int) {
	for depth < len(key) {
		if _, isSet := key[:depth+1].Lookup(l.table); !isSet {
			break
		}
		depth++
	}
	return depth
}

// With returns the draft with a key set in a layer of its latest state.
func (d Draft) With(layer Layer, key field.Path, value any) Draft {
	if layer.assign != nil {
		key = field.Keys("value")
	}
	return d.replacing(layer, values.Set(d.document(layer.ref()), slices.Concat(layer.at, key), values.Plain(value)))
}

// Without returns the draft with a key taken out of a layer of its latest state. An item that has nothing else goes too.
func (d Draft) Without(layer Layer, key field.Path) Draft {
	document := d.document(layer.ref())
	written, _ := layer.at.Lookup(document)
	rest := values.Delete(field.Get[values.Table](written), key)
	if len(layer.at) == 0 || (layer.assign == nil && len(rest) > 0) {
		return d.replacing(layer, values.Set(document, layer.at, rest))
	}

	list := layer.at.Parent()
	owner, _ := list.Parent().Lookup(document)
	index := layer.at.Last().Index
	items := slices.Delete(slices.Clone(field.Get[[]any](owner, list.Last().Key)), index, index+1)
	if len(items) == 0 {
		return d.replacing(layer, values.Set(document, list.Parent(), values.Delete(field.Get[values.Table](owner), list[len(list)-1:])))
	}
	return d.replacing(layer, values.Set(document, list, items))
}

func (d Draft) replacing(layer Layer, document values.Table) Draft {
	changed := map[documentRef]values.Table{}
	maps.Copy(changed, d.changed)
	changed[layer.ref()] = document
	return Draft{origin: d.origin, changed: changed}
}

func (d Draft) document(ref documentRef) values.Table {
	if document, isChanged := d.changed[ref]; isChanged {
		return document
	}
	return d.saved(ref)
}

// saved returns what a document holds on disk, as its reader sees it.
func (d Draft) saved(ref documentRef) values.Table {
	file := d.origin.files[ref.path]
	if ref.isValues {
		return values.Plain(file.layers[ref.index].table)
	}

	text, _ := file.yaml() // it has been read once
	var whole Layer
	whole.file = file
	_ = whole.readInline(text.Documents[ref.index]) // as above
	return values.Plain(whole.table)
}

// Writing is a value that a draft puts into a document.
type Writing struct {
	// Change has no Expected, and its path leads through Document.
	Change   diff.Change
	Document values.Table
}

// Written returns all that a draft writes and an earlier one does not.
func (d Draft) Written(earlier Draft) (written []Writing) {
	for ref, document := range d.changed {
		for _, change := range (values.Differ{}).Compare(earlier.document(ref), document) {
			if change.Actual != nil {
				added := diff.Change{Type: report.TypeAdded, Path: change.Path, Actual: change.Actual}
				written = append(written, Writing{Change: added, Document: document})
			}
		}
	}
	return written
}

// Edits returns the changes to the text of each file.
func (d Draft) Edits() map[*File][]udiff.Edit {
	edits := map[*File][]udiff.Edit{}
	for ref, document := range d.changed {
		file := d.origin.files[ref.path]
		text, _ := file.yaml() // it has been read once
		edits[file] = append(edits[file], text.Rewrite(ref.index, d.saved(ref), document)...)
	}
	return edits
}

// Read returns the state that the edited files would give.
func (d Draft) Read() (*State, error) {
	drafted := maps.Clone(d.origin.files)
	for file, edits := range d.Edits() {
		content, err := udiff.Apply(file.Content, edits)
		if err != nil {
			return nil, err
		}
		drafted[file.Path] = newFile(file.Path, file.Raw, content)
	}
	return read(&reader{drafted: drafted}, d.origin.fill)
}
