package scanner

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/driftscan/driftscan/internal/textfile"
	"github.com/driftscan/driftscan/internal/yamltext"
	"github.com/driftscan/driftscan/scanner/internal/desired/helmfile"
	"github.com/driftscan/driftscan/scanner/internal/desired/terraform"
)

// desiredInputs sorts the files of a desired state by their reader.
type desiredInputs struct {
	// stdin can be nil.
	stdin io.Reader

	// stacks holds the paths of Terraform's files, and resources their releases.
	stacks    []string
	resources []*terraform.Release
	// helmfiles holds the other paths, and consumed the bytes of those that are pipes.
	helmfiles []string
	consumed  map[string][]byte
	isPipe    map[string]bool
}

// add reads a file if it is Terraform's, and otherwise keeps it for helmfile's reader. A file that is given twice counts once.
func (in *desiredInputs) add(path string) error {
	path = helmfile.Relative(path)
	if slices.Contains(in.stacks, path) || slices.Contains(in.helmfiles, path) {
		return nil
	}

	name, input, isPipe := "standard input", in.stdin, true
	if path != "-" || input == nil {
		file, err := os.Open(path)
		info, _ := file.Stat()
		if err != nil || info.IsDir() {
			_ = file.Close()
			in.helmfiles = append(in.helmfiles, path) // that reader says what is wrong
			return nil
		}
		defer file.Close()
		name, input, isPipe = path, file, !info.Mode().IsRegular()
	}

	in.isPipe[path] = isPipe

	raw, err := readDesiredFile(input)
	if err != nil {
		return fmt.Errorf("cannot read %s: %w", name, err)
	}
	text := textfile.Decode(raw)
	if !terraform.IsOwn(text) {
		if _, err := io.Copy(io.Discard, textfile.Limit(bytes.NewReader(raw), yamltext.MaxBytes)); err != nil {
			return fmt.Errorf("cannot read %s: %w", name, err)
		}
		in.helmfiles = append(in.helmfiles, path)
		if path == "-" {
			in.stdin = bytes.NewReader(raw)
		} else if isPipe {
			in.consumed[path] = raw
		}
		return nil
	}

	resources, err := terraform.Read(text, filepath.Dir(path))
	if err != nil {
		return fmt.Errorf("%s %w", name, err)
	}
	in.stacks = append(in.stacks, path)
	in.resources = append(in.resources, resources...)
	return nil
}

// readDesiredFile returns the bytes of a file. Only one that begins as Terraform's do has the higher limit.
func readDesiredFile(input io.Reader) ([]byte, error) {
	var start bytes.Buffer
	if _, err := io.CopyN(&start, input, 4096); errors.Is(err, io.EOF) {
		return start.Bytes(), nil
	} else if err != nil {
		return nil, err
	}

	limit := int64(yamltext.MaxBytes)
	if terraform.MayBeOwn(textfile.Decode(start.Bytes())) {
		limit = terraform.MaxBytes
	}
	return io.ReadAll(io.MultiReader(&start, textfile.Limit(input, limit)))
}
