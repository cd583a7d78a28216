package cli

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/driftscan/driftscan/internal/textfile"
)

// input is a file or folder that a command reads, and that no output may replace.
type input struct {
	// path is - for standard input, and empty for a flag that was not given.
	path string
	// role says in messages what the file is, as in "the baseline".
	role string
	// replaceableByJSON lets the JSON report take the file's place, which is how a baseline moves on.
	replaceableByJSON bool
}

// inputsAs returns an input with the given role for each path.
func inputsAs(role string, paths ...string) []input {
	var inputs []input
	for _, path := range paths {
		inputs = append(inputs, input{path: path, role: role})
	}
	return inputs
}

// refuseReplacing returns an error if an output would overwrite an input that it may not.
func refuseReplacing(cmd *cobra.Command, outputs []output, inputs []input) error {
	for _, o := range outputs {
		for _, in := range inputs {
			isAllowed := in.replaceableByJSON && o.format == "json"
			if !isAllowed && in.isChangedBy(o, cmd.InOrStdin()) {
				return fmt.Errorf("-o %s=%s would replace %s; choose another file", o.format, o.path, in.role)
			}
		}
	}
	return nil
}

// isChangedBy reports whether writing an output would change the input: the output is that very file, or would be read
// as a part of that folder.
func (in input) isChangedBy(o output, stdin io.Reader) bool {
	if in.path == "" || o.isStdout() {
		return false
	}

	read, err := in.stat(stdin)
	switch {
	case err != nil:
		// The input need not exist yet, as a baseline does not on the first run.
		return samePlace(in.path, o.path)
	case read.IsDir():
		return isReadFromFolder(in.path, o.path)
	default:
		written, err := os.Stat(o.path)
		return err == nil && written.Mode().IsRegular() && os.SameFile(read, written)
	}
}

// stat describes the input's file. For -, that is the file from which the shell has redirected standard input.
func (in input) stat(stdin io.Reader) (fs.FileInfo, error) {
	if file, isFile := stdin.(*os.File); isFile && in.path == "-" {
		return file.Stat()
	}
	return os.Stat(in.path)
}

// isReadFromFolder reports whether a scan of an existing folder would read a file at path.
func isReadFromFolder(folder, path string) bool {
	realFile, err := realPath(path)
	if err != nil {
		return false
	}

	realFolder, _ := realPath(folder) // it exists
	relative, _ := filepath.Rel(realFolder, realFile)
	return filepath.IsLocal(relative) && textfile.IsSavedOutput(relative)
}
