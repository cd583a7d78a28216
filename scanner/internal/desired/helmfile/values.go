package helmfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/internal/yamltext"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// addLayers gives a release the layers of its entry, in the order in which Helm applies them: the files, with `values` before
// `secrets`, and then what becomes a --set flag.
func (r *reader) addLayers(release *Release, e *entry) error {
	var firstErr error
	add := func(layers []Layer, err error) {
		release.layers = append(release.layers, layers...)
		firstErr = cmp.Or(firstErr, err)
	}

	add(r.readArgumentFiles(e, listSyncArgs))
	for index := range e.Values {
		add(r.readValuesItem(e, &e.Values[index], e.layerAt("values", index)))
	}
	for index := range e.Secrets {
		add(r.readSecretsItem(e, &e.Secrets[index], e.layerAt("secrets", index)), nil)
	}
	add(r.readArgumentFiles(e, listArgs))
	add(r.readSetFlags(e))

	release.newInline = new(e.layerAt("values", len(e.Values)))
	state, environments := r.state.first, r.environmentsOf(e.document)
	addSharers := func(layer *Layer) {
		file := layer.file
		layer.sharers = sync.OnceValue(func() string { return state.sharersOf(e, environments, file) })
	}
	addSharers(release.newInline)
	for i := range release.layers {
		addSharers(&release.layers[i])
	}

	if e.document.isBuilt() {
		r.hideResolved(release, e.document)
	}
	return firstErr
}

// layerAt returns a layer without values that stands at an index of one of the entry's lists.
func (e *entry) layerAt(list string, index int) Layer {
	return Layer{
		file:     e.document.file,
		document: e.document.index,
		path:     field.Path{{Key: "releases"}, {IsItem: true, Index: e.index}, {Key: list}, {IsItem: true, Index: index}},
		Layer:    desired.Layer{IsGenerated: e.document.isBuilt()},
	}
}

// readValuesItem reads an item of `values`, which is a map or a path. inline is the layer to fill if it is a map.
func (r *reader) readValuesItem(e *entry, item *yaml.Node, inline Layer) ([]Layer, error) {
	node := yamltext.Resolve(item)
	switch {
	case node.Kind == yaml.MappingNode:
		table, err := parseInlineValues(inline.file, node)
		if err != nil {
			return nil, err
		}
		inline.setTable(table)
		if inline.IsGenerated {
			inline.Apply = func(before, deployed values.Table) (values.Table, error) {
				return values.Merge(before, asDeployed(table, deployed).(values.Table)), nil
			}
		}
		return []Layer{inline}, nil
	case node.Tag != "!!str":
		return nil, fmt.Errorf("line %d is neither the path of a values file nor a map of values", item.Line)
	case isRemote(node.Value):
		return []Layer{{Layer: desired.Layer{Reason: reasonRemote}}}, nil
	default:
		return r.readListedFile(e, node.Value)
	}
}

// readListedFile reads a local values file that an entry names.
func (r *reader) readListedFile(e *entry, name string) ([]Layer, error) {
	path := e.document.resolvePath(e.ValuesPathPrefix + name)

	// helmfile takes a pattern if it matches only one file:
	// https://github.com/helmfile/helmfile/blob/v1.5.2/pkg/state/state.go#L4330
	if matches, _ := filepath.Glob(path); len(matches) == 1 {
		path = matches[0]
	}

	file, err := r.open(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && e.skipsMissingFiles():
		return nil, e.document.checkAbsent(path)
	case err != nil:
		return nil, err
	case file.isTemplate() && e.document.isBuilt():
		return r.readTemplate(e, file)
	case file.isTemplate():
		return nil, needsHelmfile(e.document.file, file.Path+" is a template")
	default:
		return layersByHelmfile(file)
	}
}

// layersByHelmfile returns the layers of a values file that helmfile hands to Helm. If `ref+` stands anywhere in it, helmfile
// reads its first document as YAML 1.2, and writes that again. See RenderReleaseValuesFileToBytes in
// https://github.com/helmfile/helmfile/blob/v1.5.2/pkg/state/state.go
func layersByHelmfile(file *File) ([]Layer, error) {
	layers, err := file.layers()
	if err != nil || !strings.Contains(file.Content, "ref+") || len(file.parsed().Documents) == 0 {
		return layers, err
	}

	table, err := parseInlineValues(file, file.parsed().Documents[0])
	layer := Layer{file: file, isRewritten: true}
	layer.setTable(table)
	return []Layer{layer}, err
}

// skipsMissingFiles reports whether helmfile only logs that one of the entry's values files is missing.
func (e *entry) skipsMissingFiles() bool {
	handler := cmp.Or(e.MissingFileHandler, e.document.MissingFileHandler)
	return slices.Contains([]string{"Warn", "Info", "Debug"}, handler)
}

// checkAbsent returns an error unless a file that is absent here is absent for helmfile too.
func (d *document) checkAbsent(path string) error {
	const format = "cannot tell whether helmfile finds %s, since %s; scan in the helmfile's checkout"
	switch {
	case d.isBuilt() && !exists(d.origin()):
		return fmt.Errorf(format, Relative(path), d.origin()+" is not here either")
	case filepath.Dir(path) != d.folder && exists(d.resolvePath("..data")): // the kubelet's mark on such a volume
		return fmt.Errorf(format, Relative(path), "a Secret or ConfigMap holds no folders")
	default:
		return nil
	}
}

// readValuesFile returns the layers of the file at a path.
func (r *reader) readValuesFile(path string) ([]Layer, error) {
	file, err := r.open(path)
	if err != nil {
		return nil, err
	}
	return file.layers()
}

// layersOf returns a layer for each document of a file. An empty file has one too, so that a draft can write to it.
func layersOf(file *File) ([]Layer, error) {
	text, err := file.parse()
	if err != nil {
		return nil, err
	}

	layers := make([]Layer, max(1, len(text.Documents)))
	for index := range layers {
		table, err := parseValues([]byte(text.Document(index)))
		if err != nil {
			return nil, fmt.Errorf("document %d of %s is not a map of values", index+1, file)
		}
		layers[index] = Layer{Layer: desired.Layer{NeedsHelm4: index > 0}, file: file, document: index}
		layers[index].setTable(table)
	}
	return layers, nil
}

// readSecretsItem reads an item of `secrets`. One that cannot be read at all is no error, but a layer that may set any key.
func (r *reader) readSecretsItem(e *entry, item *yaml.Node, inline Layer) []Layer {
	layers, err := r.readValuesItem(e, item, inline)
	if err != nil {
		return []Layer{asEncrypted(Layer{})}
	}

	var encrypted []Layer
	for _, layer := range layers {
		encrypted = append(encrypted, asEncrypted(layer))
	}
	return encrypted
}

// asEncrypted returns a layer with all of its values marked as unread. SOPS leaves the keys in the clear, and adds its own
// data under `sops`.
func asEncrypted(layer Layer) Layer {
	layer.Table = values.Delete(layer.Table, field.Keys("sops"))
	layer.Reason = reasonEncrypted
	layer.IsSecret = true
	layer.Apply = nil

	layer.Unread = nil
	field.Path{}.Walk(layer.Table, func(path field.Path, value any) {
		_, isTable := value.(values.Table)
		if !isTable && !values.LeadsIntoList(path) {
			layer.Unread = append(layer.Unread, slices.Clone(path))
		}
	})

	// SOPS keeps a file that it took for binary under the one key `data`, which hides the real keys.
	isBinary := len(layer.Unread) == 1 && layer.Unread[0].String() == "data"
	if len(layer.Unread) == 0 || isBinary {
		layer.Table = nil
		layer.Unread = nil
	}
	return layer
}
