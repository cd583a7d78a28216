package helmfile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/driftscan/driftscan/internal/yamltext"
	"github.com/driftscan/driftscan/report"
)

// document is one YAML document of a helmfile, and where it stands.
type document struct {
	documentSpec
	file  *File
	index int
	// folder is what the document's paths are relative to.
	folder string
	// siblings holds all documents of the file.
	siblings []*document
	// isOverridden says that a later list of releases takes the place of the document's.
	isOverridden bool
	// listed holds the indexes of the entries that count, by name and namespace. That is empty unless it is plain text and the entry's.
	listed map[report.ReleaseRef][]int
	// listedFiles returns the paths under `values` and `secrets` in the entries.
	listedFiles func() []string
}

// isBuilt reports whether `helmfile build` wrote the document.
func (d *document) isBuilt() bool { return d.FilePath != "" }

// resolvePath returns a path that the document gives, as seen from the working directory. An empty path stays empty.
func (d *document) resolvePath(path string) string { return resolvePath(d.folder, path) }

func resolvePath(folder, path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}

// documentsOf decodes a file's documents. Those that a person wrote share their settings. Each one that `helmfile build`
// wrote stands for a whole helmfile, and keeps its own.
func documentsOf(file *File) ([]*document, error) {
	text, parseErr := file.parse()
	if err := refuseTemplatedFile(file, parseErr != nil); err != nil {
		return nil, err
	}
	if parseErr != nil {
		return nil, parseErr
	}

	folder := filepath.Dir(file.Path)
	if file.isPipe {
		folder = "."
	}

	var documents []*document
	var shared settingsSpec
	for index, node := range text.Documents {
		d := &document{file: file, index: index, folder: folder}
		if err := decode(file, node, &d.documentSpec); err != nil {
			return nil, err
		}
		if !d.isBuilt() {
			if err := d.refuseTemplates(node); err != nil {
				return nil, err
			}
			_ = node.Decode(&shared) // it has just been decoded without an error
		}
		d.listedFiles = sync.OnceValue(d.findListedFiles)
		documents = append(documents, d)
	}

	markOverridden(text, documents)
	for _, d := range documents {
		d.siblings = documents
		if d.isBuilt() {
			d.folder = builtFolder(folder, d.builtAt(text), documents[len(documents)-1].builtAt(text))
		} else {
			d.settingsSpec = shared
		}
		if !d.isOverridden {
			d.listed = d.indexEntries()
		}
	}
	return documents, nil
}

func (d *document) indexEntries() map[report.ReleaseRef][]int {
	setsNamespace := d.Namespace != "" || argumentsOf(d.HelmDefaults).in(listArgs).value("--namespace") != ""
	index := map[report.ReleaseRef][]int{}
	for i := range d.Releases {
		key := report.ReleaseRef{Name: textAt(&d.Releases[i], "name"), Namespace: textAt(&d.Releases[i], "namespace")}
		if setsNamespace || key.Namespace == "null" || len(validation.IsDNS1123Label(key.Namespace)) > 0 {
			key.Namespace = ""
		}
		index[key] = append(index[key], i)
	}
	return index
}

// entriesOf returns the text of each entry of a file that has been read as a helmfile, or nil unless each has lines of its own.
func entriesOf(file *File) [][]yamltext.Item {
	documents, _ := file.documents()
	all := make([][]yamltext.Item, len(documents))
	for i, d := range documents {
		var ok bool
		if all[i], ok = file.parsed().Items(i, "releases"); !ok && len(d.Releases) > 0 {
			return nil
		}
	}
	return all
}

// looseMarker matches the start of a document whose marker has more on its line.
var looseMarker = regexp.MustCompile(`\A---[^\r\n]`)

// markOverridden marks the documents whose releases helmfile drops. It cuts a file at each line that is just ---, and keeps
// the last part that lists any. Documents within a part add up. See load in
// https://github.com/helmfile/helmfile/blob/v1.5.2/pkg/app/desired_state_file_loader.go
func markOverridden(text *yamltext.Text, documents []*document) {
	var partHasList, laterPartHasList bool
	for _, d := range slices.Backward(documents) {
		if d.isBuilt() {
			continue
		}
		d.isOverridden = laterPartHasList
		partHasList = partHasList || len(d.Releases) > 0
		if !looseMarker.MatchString(text.Document(d.index)) {
			laterPartHasList = partHasList
		}
	}
}

// sourceComment matches the comment that `helmfile build` puts before a document, and captures the helmfile's full path.
// See PrintState in https://github.com/helmfile/helmfile/blob/v1.5.2/pkg/app/app.go
var sourceComment = regexp.MustCompile(`(?m)^# +Source: (.+?)\r?$`)

// builtAt returns the full path that a document's helmfile had when it was built, or "". That is in the comment, except for a file
// of a folder such as helmfile.d: it is then in `filepath`, and the comment is garbled.
func (d *document) builtAt(text *yamltext.Text) string {
	if filepath.IsAbs(d.FilePath) {
		return d.FilePath
	}
	if match := sourceComment.FindStringSubmatch(text.Document(d.index)); match != nil {
		return match[1]
	}
	return ""
}

// builtFolder returns the folder of the helmfile that was built at the path own. base is the folder of the built file, and outermost
// the path of the helmfile of its last document.
func builtFolder(base, own, outermost string) string {
	if own == "" {
		return base
	}
	if exists(own) {
		here, _ := os.Getwd() // without it, Rel fails
		here, _ = filepath.EvalSymlinks(here)
		there, _ := filepath.EvalSymlinks(filepath.Dir(own))
		if folder, err := filepath.Rel(here, there); err == nil {
			return folder
		}
	}

	// It was built elsewhere. base stands for the outermost helmfile's folder, or for the nearest above that which leads to the file.
	for top := filepath.Dir(outermost); top != filepath.Dir(top); top = filepath.Dir(top) {
		if inside, _ := filepath.Rel(top, outermost); exists(filepath.Join(base, inside)) {
			outermost = filepath.Join(top, filepath.Base(outermost))
			break
		}
	}
	inside, _ := filepath.Rel(filepath.Dir(outermost), filepath.Dir(own))
	return filepath.Join(base, inside)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

var (
	// wrongType captures the line and the start of the Go type in "line 3: cannot unmarshal !!str `x` into []string".
	wrongType = regexp.MustCompile(`line (\d+): cannot unmarshal .* into (\[\]|map|bool|string|)`)
	// typeNames puts those types into words. The empty one is a struct.
	typeNames = map[string]string{"[]": "a list", "map": "a map", "": "a map", "bool": "true or false", "string": "text"}
	// repeatedKey captures the line in `line 3: mapping key "name" already defined at line 2`.
	repeatedKey = regexp.MustCompile(`line (\d+): mapping key .* already defined`)
)

// decode decodes a node of a file. Unlike the YAML library's, its error quotes no value, since that can be a secret.
func decode(file *File, node *yaml.Node, into any) error {
	err := node.Decode(into)
	if err == nil {
		return nil
	}
	if templateErr := refuseTemplatedFile(file, true); templateErr != nil {
		return templateErr
	}

	if typeErr, isTypeError := errors.AsType[*yaml.TypeError](err); isTypeError {
		if match := wrongType.FindStringSubmatch(typeErr.Errors[0]); match != nil {
			return fmt.Errorf("%s:%s: helmfile expects %s here", file, match[1], typeNames[match[2]])
		}
		if match := repeatedKey.FindStringSubmatch(typeErr.Errors[0]); match != nil {
			return fmt.Errorf("%s:%s: this key is given twice; keep one", file, match[1])
		}
	}
	return fmt.Errorf("%s is not in helmfile's form%s", file, yamltext.Near(err))
}
