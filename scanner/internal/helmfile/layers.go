package helmfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v3/pkg/strvals"
	kyaml "sigs.k8s.io/yaml"

	"github.com/driftscan/driftscan/internal/field"
	"github.com/driftscan/driftscan/scanner/internal/values"
	"github.com/driftscan/driftscan/scanner/internal/yamltext"
)

// Layer is one source of a release's values: a document of a values file, a map in the entry, or an item of its `set`.
type Layer struct {
	// file, document and at say where the layer is written. at is empty for a values file.
	file     *File
	document int
	at       field.Path
	// isBuilt says that it stands in the output of `helmfile build`, which nobody edits.
	isBuilt bool

	// table is what the layer sets by itself. It is nil if not even its keys can be read.
	table values.Table
	// assign is set for an item of `set`, which can reach into a list that an earlier layer gave.
	assign func(values.Table) error
	// unread holds the paths in table whose values cannot be read, and why says so in words that follow "since".
	unread []field.Path
	why    string
}

const (
	whyEncrypted = "the value is in `secrets`, which are not decrypted"
	whyReference = "the value is a `ref+` reference, which is not resolved"
	whyVariable  = "the value comes from the environment of helmfile"
	whyRemote    = "a values file is not local"
)

// addLayers gives a release its layers in Helm's order: files, --set, --set-string and --set-file.
func (r *reader) addLayers(release *Release, p *part, e *entry, at field.Path) error {
	place := func(key string, index int) Layer {
		within := at.With(field.Step{Key: key}).With(field.Step{IsItem: true, Index: index})
		return Layer{file: p.file, document: p.index, at: within, isBuilt: p.isBuilt()}
	}
	release.inline = new(place("values", len(e.Values)))

	for index := range e.Values {
		layers, err := r.valuesItem(p, e, &e.Values[index], place("values", index))
		if err != nil {
			return err
		}
		release.layers = append(release.layers, layers...)
	}
	for index := range e.Secrets {
		release.layers = append(release.layers, r.secretsItem(p, e, &e.Secrets[index], place("secrets", index))...)
	}

	var fromFiles []Layer
	for i, settings := range [][]setting{e.Set, e.Env, e.SetString} {
		key := []string{"set", "env", "setString"}[i]
		for index, s := range settings {
			layer, err := r.setItem(p, key, s, place(key, index))
			switch {
			case err != nil:
				return err
			case layer.assign == nil:
			case s.Value == "" && s.File != "":
				fromFiles = append(fromFiles, layer)
			default:
				release.layers = append(release.layers, layer)
			}
		}
	}
	release.layers = append(release.layers, fromFiles...)
	return nil
}

// valuesItem reads an item of `values`, which is a path or a map.
func (r *reader) valuesItem(p *part, e *entry, item *yaml.Node, inline Layer) ([]Layer, error) {
	node := yamltext.Resolve(item)
	switch {
	case node.Kind == yaml.MappingNode:
		if err := inline.readInline(node); err != nil {
			return nil, err
		}
		return []Layer{inline}, nil
	case node.Tag != "!!str":
		return nil, fmt.Errorf("line %d is neither the path of a values file nor a map of values", item.Line)
	case isRemote(node.Value):
		return []Layer{{why: whyRemote}}, nil
	}

	path := p.within(e.ValuesPathPrefix + node.Value)
	// helmfile takes a pattern that matches one file.
	if matches, _ := filepath.Glob(path); len(matches) == 1 {
		path = matches[0]
	}
	file, err := r.open(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && p.skipsMissingFiles(e):
		return nil, nil
	case err != nil:
		return nil, err
	case strings.HasSuffix(path, ".gotmpl") && strings.Contains(file.Content, openTemplate):
		return nil, needsHelmfile(p.file, file.Path+" is a template")
	default:
		return r.valuesFile(path)
	}
}

func (p *part) skipsMissingFiles(e *entry) bool {
	return slices.Contains([]string{"Warn", "Info", "Debug"}, cmp.Or(e.MissingFileHandler, p.MissingFileHandler))
}

// readInline reads a map as helmfile hands it to Helm. helmfile reads YAML 1.2, in which `yes` is text, and writes it anew.
func (l *Layer) readInline(node *yaml.Node) error {
	var decoded any
	if err := decode(l.file, node, &decoded); err != nil {
		return err
	}
	written, err := yaml.Marshal(decoded)
	if err == nil {
		err = l.readTable(written)
	}
	if err != nil {
		return fmt.Errorf("the values in line %d cannot be stored as JSON", node.Line)
	}
	return nil
}

// readTable reads a document as Helm does.
func (l *Layer) readTable(document []byte) error {
	err := kyaml.Unmarshal(document, &l.table)
	if l.table == nil {
		l.table = values.Table{}
	}
	l.findReferences()
	return err
}

// reference matches what helmfile looks up with vals.
var reference = regexp.MustCompile(`ref\+[\w-]+://`)

func (l *Layer) findReferences() {
	l.why = whyReference
	field.Path{}.Walk(l.table, func(path field.Path, value any) {
		if text, _ := value.(string); reference.MatchString(text) {
			l.unread = append(l.unread, slices.Clone(path))
		}
	})
}

// valuesFile returns a layer for each document of a file. An empty file has one, which values can be written to.
func (r *reader) valuesFile(path string) ([]Layer, error) {
	file, err := r.open(path)
	if err != nil {
		return nil, err
	}
	if file.layers != nil {
		return file.layers, nil
	}
	text, err := file.yaml()
	if err != nil {
		return nil, err
	}

	layers := make([]Layer, max(1, len(text.Documents)))
	for index := range layers {
		layers[index] = Layer{file: file, document: index}
		if layers[index].readTable([]byte(text.Document(index))) != nil {
			return nil, fmt.Errorf("document %d of %s is not a map of values", index+1, file)
		}
	}
	file.layers = layers
	return layers, nil
}

// secretsItem reads the keys of an item of `secrets`, which SOPS leaves in the clear. An item that shows none can set any.
func (r *reader) secretsItem(p *part, e *entry, item *yaml.Node, inline Layer) (sealed []Layer) {
	layers, err := r.valuesItem(p, e, item, inline)
	if err != nil {
		return []Layer{{why: whyEncrypted}}
	}

	for _, layer := range layers {
		layer.table = values.Delete(layer.table, field.Keys("sops"))
		layer.why = whyEncrypted
		layer.unread = nil
		field.Path{}.Walk(layer.table, func(path field.Path, value any) {
			if _, isTable := value.(values.Table); !isTable && len(values.Key(path)) == len(path) {
				layer.unread = append(layer.unread, slices.Clone(path))
			}
		})
		// SOPS keeps a file that it took for binary under the one key data.
		if len(layer.unread) == 0 || (len(layer.unread) == 1 && layer.unread[0].String() == "data") {
			layer.table = nil
		}
		sealed = append(sealed, layer)
	}
	return sealed
}

// escape is what helmfile does to a name or a value before it passes them to --set.
var escape = strings.NewReplacer("{", `\{`, "}", `\}`, ",", `\,`).Replace

// setItem reads an item of the list under key. Like helmfile, it skips one that has no value.
func (r *reader) setItem(p *part, key string, s setting, layer Layer) (Layer, error) {
	parse := strvals.ParseInto
	if key == "setString" {
		parse = strvals.ParseIntoString
	}

	value := escape(s.Value)
	switch {
	case key == "env":
		// A variable cannot be read either, so it takes the way of a reference.
		value = "ref+env://"
	case s.Value != "":
	case s.File != "" && key == "set":
		file, err := r.open(p.within(s.File))
		if err != nil {
			return layer, err
		}
		value = "file"
		parse = func(assignment string, into map[string]any) error {
			return strvals.ParseIntoFile(assignment, into, func([]rune) (any, error) { return string(file.Raw), nil })
		}
	case len(s.Values) > 0:
		var items []string
		for _, item := range s.Values {
			items = append(items, escape(item))
		}
		value = "{" + strings.Join(items, ",") + "}"
	default:
		return layer, nil
	}

	layer.assign = func(into values.Table) error { return parse(escape(s.Name)+"="+value, into) }
	layer.table = values.Table{}
	if s.Name == "" || layer.assign(layer.table) != nil {
		return layer, fmt.Errorf("item %d of its %s has no name that Helm's --set takes", layer.at.Last().Index+1, key)
	}
	layer.findReferences()
	if key == "env" {
		layer.why = whyVariable
	}
	return layer, nil
}
