package helmfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/driftscan/driftscan/internal/textfile"
	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/yamltext"
)

const standardInput = "standard input"

// File is a helmfile, or a file that one names.
type File struct {
	// Path is relative to the working directory, with slashes. It is - for standard input.
	Path string
	// Raw is the file as it is saved, and Content its text.
	Raw     []byte
	Content string

	yaml func() (*yamltext.Text, error)
	// layers is set once the file has been read as values.
	layers []Layer
}

func newFile(path string, raw []byte, content string) *File {
	file := &File{Path: path, Raw: raw, Content: content}
	file.yaml = sync.OnceValues(func() (*yamltext.Text, error) {
		text, err := yamltext.Parse(content)
		if err != nil {
			return nil, fmt.Errorf("%s %w", file, err)
		}
		return text, nil
	})
	return file
}

func (f *File) String() string {
	if f.Path == "-" {
		return standardInput
	}
	return f.Path
}

// source returns a line of the file, or nil for standard input.
func (f *File) source(line int) *report.Source {
	if f.Path == "-" {
		return nil
	}
	return &report.Source{File: f.Path, Line: line}
}

// reader fills one state.
type reader struct {
	state *State
	stdin io.Reader
	// drafted holds files to take in place of those on disk.
	drafted map[string]*File
}

// Relative returns a path as a report gives it: from the working directory, and with slashes.
func Relative(path string) string {
	if here, err := os.Getwd(); err == nil && filepath.IsAbs(path) {
		if relative, err := filepath.Rel(here, path); err == nil {
			path = relative
		}
	}
	return filepath.ToSlash(filepath.Clean(path))
}

// open returns a file, which it reads only once.
func (r *reader) open(path string) (*File, error) {
	path = Relative(path)
	if r.state.files[path] == nil && r.drafted[path] != nil {
		r.state.files[path] = r.drafted[path]
	}
	if file := r.state.files[path]; file != nil {
		return file, nil
	}

	raw, err := r.readBounded(path)
	if inner, isAboutPath := errors.AsType[*fs.PathError](err); isAboutPath {
		err = inner.Err
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", &File{Path: path}, err)
	}
	content, _ := io.ReadAll(textfile.NewReader(bytes.NewReader(raw))) // it is in memory
	r.state.files[path] = newFile(path, raw, string(content))
	return r.state.files[path], nil
}

func (r *reader) readBounded(path string) ([]byte, error) {
	from := r.stdin
	if path != "-" || from == nil {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		from = file
	}

	raw, err := io.ReadAll(io.LimitReader(from, yamltext.MaxBytes+1))
	if len(raw) > yamltext.MaxBytes {
		return nil, fmt.Errorf("it is larger than %d MiB", yamltext.MaxBytes>>20)
	}
	return raw, err
}
