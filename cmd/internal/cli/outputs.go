package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/driftscan/driftscan/internal/textfile"
)

// output is one value of -o.
type output struct {
	// format is the format's name in lower case.
	format string
	// path is empty for standard output.
	path string
	// isFolder is set for sarif=FOLDER/.
	isFolder bool
	readers  audience
	// guard keeps the output from replacing a history that the run has not read.
	guard *historyGuard
}

// parseOutputs reads the values of -o for a command that has the given formats, and makes sure that each can be written.
// It creates the folders that they name, but no file.
func parseOutputs(values, formats []string, guard *historyGuard) ([]output, error) {
	var outputs []output
	for _, value := range values {
		o, err := parseOutput(value, formats)
		if err != nil {
			return nil, err
		}
		if err := refuseSamePlace(o, outputs); err != nil {
			return nil, err
		}

		o.guard = guard
		outputs = append(outputs, o)
	}

	for _, o := range outputs {
		if err := o.probe(); err != nil {
			return nil, err
		}
	}
	return outputs, nil
}

// parseOutput reads FORMAT, FORMAT=-, FORMAT=FILE or sarif=FOLDER/.
func parseOutput(value string, formats []string) (output, error) {
	name, path, hasPath := strings.Cut(value, "=")
	o := output{
		format:   strings.ToLower(name),
		isFolder: path != "" && os.IsPathSeparator(path[len(path)-1]),
	}

	switch {
	case strings.Contains(value, "://"):
		return output{}, errors.New("-o writes files; give an address to --send")
	case !slices.Contains(formats, o.format):
		return output{}, fmt.Errorf("unknown format %q; give -o FORMAT or -o FORMAT=FILE, with %s", name, joinWithOr(formats))
	case hasPath && path == "":
		return output{}, fmt.Errorf("-o %s names no file; add one, or drop the equals sign", value)
	case o.isFolder && o.format != "sarif":
		return output{}, fmt.Errorf("only sarif can be written to a folder; give -o %s=FILE", o.format)
	}

	if hasPath && path != "-" {
		o.path = filepath.Clean(path)
	}
	return o, nil
}

// joinWithOr lists two or more words as "a, b or c".
func joinWithOr(words []string) string {
	last := len(words) - 1
	return strings.Join(words[:last], ", ") + " or " + words[last]
}

// refuseSamePlace returns an error if o would go where one of the others does.
func refuseSamePlace(o output, others []output) error {
	if !slices.ContainsFunc(others, func(other output) bool { return samePlace(other.path, o.path) }) {
		return nil
	}
	if o.isStdout() {
		return errors.New("two formats would go to standard output; send one to a file with -o FORMAT=FILE")
	}
	return fmt.Errorf("two formats would go to %s; give each a file of its own", o.path)
}

func (o output) isStdout() bool {
	return o.path == ""
}

// probe returns an error if the output could not be written. It creates the output's folder, if it is one.
func (o output) probe() error {
	switch {
	case o.isStdout():
		return nil
	case o.isFolder:
		if err := os.MkdirAll(o.path, 0o755); err != nil {
			return cannotWrite(o.path, err)
		}
		return probeFile(filepath.Join(o.path, "driftscan.sarif"))
	default:
		return probeFile(o.path)
	}
}

// write sends what render writes to the output's file, or to stdout. A file is touched only once render has succeeded.
// It is gzipped if its name says so, so that a gzipped baseline stays one.
func (o output) write(stdout io.Writer, render func(io.Writer) error) error {
	if o.isStdout() {
		return render(stdout)
	}

	if strings.EqualFold(filepath.Ext(o.path), textfile.PackedSuffix) {
		render = gzipped(render)
	}
	var content bytes.Buffer
	if err := render(&content); err != nil {
		return err
	}

	// The guard comes last, since another run may have replaced the file while this one was at work.
	defer lockFolderOf(o.path)()
	if err := o.guard.check(o.path); err != nil {
		return err
	}
	return writeFile(o.path, content.Bytes(), o.readers)
}

// gzipped returns a function that writes what render does, packed.
func gzipped(render func(io.Writer) error) func(io.Writer) error {
	return func(w io.Writer) error {
		packer := gzip.NewWriter(w)
		return cmp.Or(render(packer), packer.Close())
	}
}

// writeAll calls write for every output, even after a failure, and joins the errors. Files come before standard output,
// whose reader may leave or stall.
func writeAll(outputs []output, write func(output) error) error {
	var failures []error
	for _, o := range outputs {
		if !o.isStdout() {
			failures = append(failures, write(o))
		}
	}
	for _, o := range outputs {
		if o.isStdout() {
			failures = append(failures, write(o))
		}
	}
	return errors.Join(failures...)
}
