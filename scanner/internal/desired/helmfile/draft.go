package helmfile

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/internal/yamltext"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// Draft is a state with changes to its values that are in no file yet. With and Without return a new draft. The layers that they take
// must come from that draft's own Release.
//
// A draft keeps its changes by part: a document of a values file, or an entry of a helmfile. So a step costs as much as the parts that
// it touches, however many releases there are.
type Draft struct {
	// IsWithheld, unless it is nil, reports whether a patch must not quote the line at an offset. New keys keep away from such lines.
	IsWithheld func(file *File, offset int) bool

	origin *State
	// kept and changed hold the whole new content of each part that has changed, before the last call of Keep and since.
	kept    map[string]map[part]*values.Table
	changed map[part]*values.Table
	// entangled holds the paths of the helmfiles in which a kept change is not confined to its entry.
	entangled map[string]bool
	// edited holds the files with their edits.
	edited *parallel.Memo[string, *File]
}

// part names a document of a file, or an entry of a helmfile. An entry's content is a document that lists only that entry.
type part struct {
	path  string
	index int
	// entry is wholeDocument for a values file, and for a helmfile whose entries cannot be edited apart.
	entry int
	// isValuesFile tells a values file from a helmfile, which is read as another version of YAML.
	isValuesFile bool
	// isRewritten says that a values file is read as a helmfile is.
	isRewritten bool
}

const wholeDocument = -1

// partOf returns the part that a layer is written in, and the path to the layer within that.
func (d Draft) partOf(l Layer) (part, field.Path) {
	p := part{path: l.file.Path, index: l.document, entry: wholeDocument, isValuesFile: l.isValuesFile(), isRewritten: l.isRewritten}
	if p.isValuesFile || d.origin.files[p.path].entries() == nil {
		return p, l.path
	}
	path := slices.Clone(l.path)
	p.entry, path[1].Index = path[1].Index, 0
	return p, path
}

// item returns the text of a part that is an entry.
func (d Draft) item(p part) yamltext.Item { return d.origin.files[p.path].entries()[p.index][p.entry] }

// isConfined reports whether a change to a part can reach no entry but its own.
func (d Draft) isConfined(p part) bool {
	return p.entry != wholeDocument && d.item(p).IsSelfContained()
}

// Draft returns a draft without changes.
func (s *State) Draft() Draft {
	return Draft{
		origin: s, kept: map[string]map[part]*values.Table{}, entangled: map[string]bool{}, edited: new(parallel.Memo[string, *File]),
	}
}

// Keep returns the same draft in a form that is cheap to go on from. All other drafts that have its beginning are then of no more use.
func (d Draft) Keep() Draft {
	for p, content := range d.changed {
		if d.kept[p.path] == nil {
			d.kept[p.path] = map[part]*values.Table{}
		}
		d.kept[p.path][p] = content
		d.entangled[p.path] = d.entangled[p.path] || !d.isConfined(p)
	}
	d.changed = nil
	return d
}

// layersFor returns, in a new slice, the layers that the release's Helm reads.
func (r *Release) layersFor(deployed desired.Deployed) []Layer {
	return slices.DeleteFunc(slices.Clone(r.layers), func(l Layer) bool { return !l.CountsFor(deployed) })
}

// Setting returns the layers that set a key, beginning with the one that wins.
func (r *Release) Setting(key field.Path, deployed desired.Deployed) []Layer {
	layers := slices.DeleteFunc(r.layersFor(deployed), func(l Layer) bool { return !l.Sets(key) })
	slices.Reverse(layers)
	return layers
}

// Places returns the editable layers in which a new value for a key would win, beginning with the least edit: where the key
// is set now, then beside its nearest neighbours, and last in a new map in the entry's `values`.
func (r *Release) Places(key field.Path, deployed desired.Deployed) []Layer {
	var places []Layer
	for _, layer := range slices.Backward(r.layersFor(deployed)) {
		setsKey := layer.Sets(key)
		// An item of `set` has room for only its own key.
		if layer.IsEditable() && (setsKey || !layer.isSetItem) {
			places = append(places, layer)
		}
		if setsKey {
			break // it overrides all earlier layers
		}
	}
	slices.SortStableFunc(places, func(a, b Layer) int { return b.depthOf(key) - a.depthOf(key) })

	if r.newInline != nil && r.newInline.IsEditable() {
		places = append(places, *r.newInline)
	}
	return places
}

// ByHand says why a key has no Places, and where a person can set it, in words that follow "set it". Both are empty if it is
// only that the files are not at hand.
func (r *Release) ByHand(key field.Path, deployed desired.Deployed) (why, where string) {
	const ownFile = "in a values file that only this environment reads, and that comes last"
	layers := r.Setting(key, deployed)
	if len(layers) == 0 {
		layers = r.layersFor(deployed)
		slices.Reverse(layers)
	}
	if r.newInline != nil {
		layers = append(layers, *r.newInline)
	}

	for _, layer := range layers {
		switch {
		case layer.file == nil || layer.Reason == reasonEncrypted:
		case layer.isRendered && layer.sharedWith() == "":
			return layer.file.Path + " is a template", "at " + layer.line(key).String()
		case (layer.isRendered || !layer.IsGenerated) && !layer.file.isPipe && layer.sharedWith() != "":
			return layer.file.Path + " is shared with " + layer.sharedWith(), ownFile
		case len(layer.path) > 0 && layer.path[0].Key == "helmDefaults":
			return "helmDefaults." + layer.path[1].Key + " sets it for every release", "in the entry, and take it out of helmDefaults"
		case layer.IsGenerated:
			why = "its values stand in the helmfile itself, which only helmfile can read"
			if r.entry.document.mayBeEmbedded() {
				why = "the output names no values file to patch (if it has any, run `helmfile build` without --embed-values)"
			}
			if where = "in the release's entry in " + r.entry.document.origin(); layer.sharedWith() == otherEnvironments {
				where += ", for this environment alone"
			}
			return why, where
		}
	}
	return "", ""
}

// With returns a draft in which a layer sets a key to a value.
func (d Draft) With(layer Layer, key field.Path, value any) Draft {
	if layer.isSetItem {
		key = field.Keys("value")
	}

	p, path := d.partOf(layer)
	return d.withContent(p, values.Set(d.content(p), slices.Concat(path, key), values.Plain(value)))
}

// Without returns a draft in which a layer no longer sets a key. An item of the entry that sets nothing else is removed.
func (d Draft) Without(layer Layer, key field.Path) Draft {
	p, path := d.partOf(layer)
	content := d.content(p)

	written, _ := path.Lookup(content)
	rest := values.Delete(field.Get[values.Table](written), key)
	if layer.isValuesFile() || (!layer.isSetItem && len(rest) > 0) {
		return d.withContent(p, values.Set(content, path, rest))
	}
	return d.withContent(p, withoutItem(content, path))
}

// withoutItem returns a document without the list item at a path, and without the list if that was its only item.
func withoutItem(content values.Table, path field.Path) values.Table {
	index := path.Last().Index
	listPath := path.Parent()
	listKey := listPath.Last().Key
	entryPath := listPath.Parent()

	found, _ := entryPath.Lookup(content)
	fields := field.Get[values.Table](found)
	items := slices.Delete(slices.Clone(field.Get[[]any](fields, listKey)), index, index+1)
	if len(items) == 0 {
		return values.Set(content, entryPath, values.Delete(fields, field.Keys(listKey)))
	}
	return values.Set(content, listPath, items)
}

// withContent returns a draft in which one part has a new content.
func (d Draft) withContent(p part, content values.Table) Draft {
	changed := map[part]*values.Table{}
	maps.Copy(changed, d.changed)
	changed[p] = &content
	d.changed, d.edited = changed, new(parallel.Memo[string, *File])
	return d
}

// newContent returns the content that the draft gives a part, or nil if it leaves that as it is.
func (d Draft) newContent(p part) *values.Table { return cmp.Or(d.changed[p], d.kept[p.path][p]) }

// content returns what a part holds in the draft.
func (d Draft) content(p part) values.Table {
	if content := d.newContent(p); content != nil {
		return *content
	}
	return d.savedContent(p)
}

// savedContent returns what a part holds on disk, as Helm reads a values file, or as helmfile reads its own.
func (d Draft) savedContent(p part) values.Table {
	file := d.origin.files[p.path]
	if p.isValuesFile && !p.isRewritten {
		layers, _ := file.layers() // they have been read before
		return values.Plain(layers[p.index].Table)
	}

	text, index := d.textOf(p)
	table, _ := parseInlineValues(file, text.Documents[index]) // the document has been decoded before
	return values.Plain(table)
}

// textOf returns a part as a document of a text.
func (d Draft) textOf(p part) (text *yamltext.Text, index int) {
	if p.entry == wholeDocument {
		return d.origin.files[p.path].parsed(), p.index
	}
	return d.item(p).Text, 0
}

// partsSince returns the parts that the draft has changed since an earlier one, with no call of Keep between the two.
func (d Draft) partsSince(earlier Draft) []part {
	return slices.DeleteFunc(sorted(maps.Keys(d.changed)), func(p part) bool { return d.changed[p] == earlier.changed[p] })
}

// partsIn returns the changed parts of a file.
func (d Draft) partsIn(path string) []part {
	parts := slices.AppendSeq(slices.Collect(maps.Keys(d.kept[path])), maps.Keys(d.changed))
	return slices.Compact(sorted(slices.Values(slices.DeleteFunc(parts, func(p part) bool { return p.path != path }))))
}

// paths returns the sorted paths of the files that the draft changes.
func (d Draft) paths() []string {
	paths := slices.Collect(maps.Keys(d.kept))
	for p := range d.changed {
		paths = append(paths, p.path)
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

func sorted(parts iter.Seq[part]) []part {
	return slices.SortedFunc(parts, func(a, b part) int { return cmp.Or(cmp.Compare(a.path, b.path), a.index-b.index, a.entry-b.entry) })
}
