package helmfile

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/driftscan/driftscan/scanner/internal/yamltext"
)

// part is one document of a helmfile, with all that it takes to read its releases.
type part struct {
	document
	file  *File
	index int
	// folder is what its paths are relative to.
	folder string
}

// isBuilt reports whether `helmfile build` wrote the document.
func (p *part) isBuilt() bool { return p.FilePath != "" }

// helmfile adds the releases of a file to the state.
func (r *reader) helmfile(path string) error {
	file, err := r.open(path)
	if err != nil || slices.Contains(r.state.Names, file.Path) {
		return err
	}
	r.state.Names = append(r.state.Names, file.Path)

	parts, err := partsOf(file)
	if err != nil {
		return err
	}
	// Read as no releases, the empty output of a command that failed would pass for a clean scan.
	if !slices.ContainsFunc(parts, func(p *part) bool { return p.Releases != nil || p.isBuilt() }) {
		return fmt.Errorf("%s has no `releases:` list; give a helmfile, or the output of `helmfile build`", file)
	}

	for _, p := range parts {
		for index := range p.Releases {
			release, err := r.release(p, index)
			if err != nil {
				return err
			}
			r.state.Releases = append(r.state.Releases, release)
		}
	}
	return nil
}

// partsOf decodes a file's documents. Those of one helmfile share their settings; each that was built is a helmfile of
// its own.
func partsOf(file *File) ([]*part, error) {
	text, err := file.yaml()
	if err := refuseTemplatedFile(file, err != nil); err != nil {
		return nil, err
	}
	if err != nil {
		return nil, err
	}

	var parts []*part
	var shared settings
	for index, node := range text.Documents {
		p := &part{file: file, index: index, folder: filepath.Dir(file.Path)}
		if err := decode(file, node, &p.document); err != nil {
			return nil, err
		}
		if !p.isBuilt() {
			_ = node.Decode(&shared) // it has just been decoded
			if err := p.refuseTemplates(node); err != nil {
				return nil, err
			}
		}
		parts = append(parts, p)
	}

	for _, p := range parts {
		if p.isBuilt() {
			p.folder = builtFolder(p.folder, text.Document(p.index), text.Document(len(parts)-1))
		} else {
			p.settings = shared
		}
	}
	return parts, nil
}

var (
	wrongType   = regexp.MustCompile(`line (\d+): cannot unmarshal .* into (\[\]|map|bool|string|)`)
	repeatedKey = regexp.MustCompile(`line (\d+): mapping key .* already defined`)
	typeNames   = map[string]string{"[]": "a list", "map": "a map", "": "a map", "bool": "true or false", "string": "text"}
)

// decode is the node's own Decode, with an error that quotes no value.
func decode(file *File, node *yaml.Node, into any) error {
	err := node.Decode(into)
	if err == nil {
		return nil
	}
	if templated := refuseTemplatedFile(file, true); templated != nil {
		return templated
	}

	failure, isTypeError := errors.AsType[*yaml.TypeError](err)
	if isTypeError {
		if found := wrongType.FindStringSubmatch(failure.Errors[0]); found != nil {
			return fmt.Errorf("%s:%s: helmfile expects %s here", file, found[1], typeNames[found[2]])
		}
		if found := repeatedKey.FindStringSubmatch(failure.Errors[0]); found != nil {
			return fmt.Errorf("%s:%s: this key is given twice; keep one", file, found[1])
		}
	}
	return fmt.Errorf("%s is not in helmfile's form%s", file, yamltext.Near(err))
}

var sourceComment = regexp.MustCompile(`(?m)^# +Source: (.+?)\r?$`)

// builtFolder returns the folder of the helmfile that a document was built from. `helmfile build` leaves the paths of a
// nested helmfile relative to that, and names it only in a comment. The outermost helmfile comes last.
func builtFolder(base, document, outermost string) string {
	own := sourceComment.FindStringSubmatch(document)
	top := sourceComment.FindStringSubmatch(outermost)
	if own == nil || top == nil {
		return base
	}

	absolute, _ := filepath.Abs(base) // without a working directory, no file can be read
	for _, from := range []string{absolute, filepath.Dir(top[1])} {
		inside, err := filepath.Rel(from, filepath.Dir(own[1]))
		if err == nil && (from != absolute || filepath.IsLocal(inside)) {
			return filepath.Join(base, inside)
		}
	}
	return base
}
