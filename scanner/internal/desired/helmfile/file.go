package helmfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/driftscan/driftscan/internal/textfile"
	"github.com/driftscan/driftscan/internal/yamltext"
	"github.com/driftscan/driftscan/report"
)

const (
	stdinPath = "-"
	stdinName = "standard input"
)

// File is a helmfile, or a file that one names.
type File struct {
	// Path is relative to the working directory, with slashes. It is - for standard input.
	Path string
	// Raw is the file as it is saved.
	Raw []byte
	// Content is the file's text in UTF-8, without a byte order mark.
	Content string
	// isPipe says that the file is standard input or another pipe, and so has no folder, and no lines that a user could open.
	isPipe bool

	// parse parses Content as YAML, once.
	parse func() (*yamltext.Text, error)
	// layers reads the file as a values file, and documents as a helmfile, each once.
	layers    func() ([]Layer, error)
	documents func() ([]*document, error)
	// entries returns the text of a helmfile's entries by document, or nil if they cannot be edited apart.
	entries func() [][]yamltext.Item
	// linesByName and namespacesIn are the functions of those names, once.
	linesByName  func() map[string][]int
	namespacesIn func() map[string]bool
	// isBuilt reports whether `helmfile build` wrote the file.
	isBuilt func() bool
}

// decodeFile returns the file that is saved as raw.
func decodeFile(path string, raw []byte) *File {
	return newFile(path, raw, string(textfile.Decode(raw)))
}

func newFile(path string, raw []byte, content string) *File {
	file := &File{Path: path, Raw: raw, Content: content, isPipe: path == stdinPath}
	file.parse = sync.OnceValues(func() (*yamltext.Text, error) {
		text, err := yamltext.Parse(content)
		if err != nil {
			return nil, fmt.Errorf("%s %w", file, err)
		}
		return text, nil
	})
	file.layers = sync.OnceValues(func() ([]Layer, error) { return layersOf(file) })
	file.documents = sync.OnceValues(func() ([]*document, error) { return documentsOf(file) })
	file.entries = sync.OnceValue(func() [][]yamltext.Item { return entriesOf(file) })
	file.linesByName = sync.OnceValue(func() map[string][]int { return linesByName(content) })
	file.namespacesIn = sync.OnceValue(func() map[string]bool { return namespacesIn(content) })
	file.isBuilt = sync.OnceValue(func() bool { return builtMark.MatchString(content) })
	return file
}

// parsed returns the YAML of a file that is known to parse, because a layer was read from it.
func (f *File) parsed() *yamltext.Text {
	text, _ := f.parse()
	return text
}

// isTemplate reports whether helmfile renders the file before it reads it as values.
func (f *File) isTemplate() bool {
	return strings.HasSuffix(f.Path, ".gotmpl") && strings.Contains(f.Content, openTemplate)
}

// String returns the file's name for a message.
func (f *File) String() string {
	if f.Path == stdinPath {
		return stdinName
	}
	return f.Path
}

// source returns a line of the file as a report gives it, or nil for a pipe.
func (f *File) source(line int) *report.Source {
	if f.isPipe {
		return nil
	}
	return &report.Source{File: f.Path, Line: line}
}

// Relative returns a path as a report gives it: from the working directory, and with slashes.
func Relative(path string) string {
	if filepath.IsAbs(path) {
		here, _ := os.Getwd() // without it, Rel fails
		if relative, err := filepath.Rel(here, path); err == nil {
			path = relative
		}
	}
	return filepath.ToSlash(filepath.Clean(path))
}

// open returns the file at a path, and adds it to the state. It reads each file only once.
func (r *reader) open(path string) (*File, error) {
	path = Relative(path)
	r.opened = append(r.opened, path)
	if file := r.state.files[path]; file != nil {
		return file, nil
	}

	file, err := r.load(path)
	if pathErr, namesPath := errors.AsType[*fs.PathError](err); namesPath {
		err = pathErr.Err // the message below names the path already
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", &File{Path: path}, err)
	}
	r.state.files[path] = file
	return file, nil
}

// load returns a file from the draft, the commit or the disk.
func (r *reader) load(path string) (*File, error) {
	if file := r.given[path]; file != nil {
		return file, nil
	}
	if r.draft != nil {
		if file, err := r.draft.file(path); file != nil {
			return file, err
		}
	}
	if r.past != nil {
		return r.past.open(path)
	}

	raw, err := r.readBounded(path)
	if err != nil {
		return nil, err
	}
	return decodeFile(path, raw), nil
}

// readBounded returns the bytes of a file or of standard input, or an error if there are too many.
func (r *reader) readBounded(path string) ([]byte, error) {
	input := r.stdin
	if path != stdinPath || input == nil {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		input = file
	}

	return io.ReadAll(textfile.Limit(input, yamltext.MaxBytes))
}
