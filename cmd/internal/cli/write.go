package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"
)

// The modes of the files that driftscan creates. ownerOnly is for those that hold secrets.
const (
	worldReadable fs.FileMode = 0o644
	ownerOnly     fs.FileMode = 0o600
)

// writeFile writes content to a file, a device or a pipe. An earlier file stays as it was unless the new one is whole.
func writeFile(path string, content []byte, mode fs.FileMode) error {
	target, isStream, err := writeTarget(path)
	if err != nil {
		return cannotWrite(path, err)
	}

	if isStream {
		return cannotWrite(path, os.WriteFile(target, content, mode))
	}
	return cannotWrite(path, replaceFile(target, content, mode))
}

// replaceFile writes a temporary file, and renames it to path.
func replaceFile(path string, content []byte, mode fs.FileMode) error {
	// renameio gives the new file the permissions of the earlier one, so those have to be narrowed first. See
	// https://github.com/google/renameio/blob/v2.0.2/writefile.go.
	if mode == ownerOnly {
		if err := os.Chmod(path, mode); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return maybe.WriteFile(path, content, mode)
}

// probeFile returns an error if writeFile could not create its temporary file. It leaves nothing behind, and does not
// open a device or a pipe.
func probeFile(path string) error {
	target, isStream, err := writeTarget(path)
	if err != nil {
		return cannotWrite(path, err)
	}
	if isStream {
		return nil
	}

	probe, err := os.CreateTemp(filepath.Dir(target), "."+filepath.Base(target))
	if err != nil {
		return cannotWrite(path, err)
	}
	return cannotWrite(path, errors.Join(probe.Close(), os.Remove(probe.Name())))
}

// writeTarget returns the file that a path leads to, through any links. isStream is true for a device or a pipe, which
// must be written to and not replaced.
func writeTarget(path string) (target string, isStream bool, err error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		// The file will be created.
	case err != nil:
		return "", false, err
	case info.IsDir():
		return "", false, errors.New("it is a folder")
	case !info.Mode().IsRegular() || isInDev(path):
		return path, true, nil
	}

	target, err = realPath(path)
	return target, false, err
}

// isInDev reports whether a path is one such as /dev/stdout or /dev/fd/3. That is a stream even if the shell has
// redirected it to a regular file.
func isInDev(path string) bool {
	folder := filepath.Dir(path)
	return folder == "/dev" || folder == "/dev/fd"
}

// cannotWrite returns the error to show for a failure to write to path, or nil if err is nil.
func cannotWrite(path string, err error) error {
	if err == nil {
		return nil
	}

	// The path inside the error is that of a temporary file.
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("cannot write %s: %w; choose another place with -o", path, err)
}
