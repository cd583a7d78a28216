package cli

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/internal/dump"
)

// input is a file or folder that a command reads, and that no output may replace. A path of - is standard input.
type input struct {
	path string
	// role says what the file is, as in "the baseline".
	role string
	// isReport allows the JSON report to take its place, which is how a baseline moves on.
	isReport bool
}

func inputsAs(role string, paths ...string) (inputs []input) {
	for _, path := range paths {
		inputs = append(inputs, input{path: path, role: role})
	}
	return inputs
}

// refuseReplacing returns an error if an output would overwrite an input.
func refuseReplacing(cmd *cobra.Command, outputs []output, inputs []input) error {
	for _, o := range outputs {
		for _, in := range inputs {
			if in.holds(cmd.InOrStdin(), o.path) && (!in.isReport || o.format != "json") {
				return fmt.Errorf("-o %s=%s would replace %s; choose another file", o.format, o.path, in.role)
			}
		}
	}
	return nil
}

// holds reports whether writing to a path would change the input: it is that file, or would be read from that folder.
func (in input) holds(stdin io.Reader, path string) bool {
	if in.path == "" || path == "" {
		return false
	}
	read, err := in.stat(stdin)
	if err != nil {
		return samePlace(in.path, path)
	}
	if !read.IsDir() {
		written, err := os.Stat(path)
		return err == nil && written.Mode().IsRegular() && os.SameFile(read, written)
	}

	target, err := resolve(path)
	folder, _ := resolve(in.path) // it has just been found
	inside, _ := filepath.Rel(folder, target)
	return err == nil && filepath.IsLocal(inside) && dump.Includes(inside)
}

func (in input) stat(stdin io.Reader) (fs.FileInfo, error) {
	if file, isFile := stdin.(*os.File); isFile && in.path == "-" {
		return file.Stat()
	}
	return os.Stat(in.path)
}
