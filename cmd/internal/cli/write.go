package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// audience says who may read a file that driftscan writes.
type audience int

const (
	// ownerAtFirst is for a file with a cluster's values. One that replaces another keeps the rights of its group.
	ownerAtFirst audience = iota
	// ownerOnly is for a file with secrets.
	ownerOnly
	// everyone is for metrics, which a collector reads as another user.
	everyone
)

func (a audience) mode() fs.FileMode {
	if a == everyone {
		return 0o644
	}
	return 0o600
}

// writeFile writes content to a file, a device or a pipe. An earlier file stays as it was unless the new one is whole.
func writeFile(path string, content []byte, readers audience) error {
	target, isStream, err := writeTarget(path)
	if err != nil {
		return cannotWrite(path, err)
	}

	if isStream {
		return cannotWrite(path, os.WriteFile(target, content, readers.mode()))
	}
	return cannotWrite(path, replaceFile(target, content, readers))
}

// replaceFile writes a temporary file, and renames it to path.
func replaceFile(path string, content []byte, readers audience) error {
	mode := readers.mode()
	earlier, err := os.Stat(path)
	switch {
	case err == nil && readers == everyone:
		mode = earlier.Mode().Perm()
	case err == nil && readers == ownerAtFirst:
		mode = earlier.Mode().Perm() & 0o770
	}

	file, err := createBeside(path)
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())

	_, err = file.Write(content)
	if err := cmp.Or(err, file.Chmod(mode), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// lockFolderOf keeps other runs from replacing a file until unlock is called. It locks the folder, since the file itself is
// swapped for another. Where a folder cannot be locked, as on Windows, it does nothing.
func lockFolderOf(path string) (unlock func()) {
	target, isStream, err := writeTarget(path)
	if err != nil || isStream {
		return func() {}
	}
	lock := flock.New(filepath.Dir(target), flock.SetFlag(os.O_RDONLY))
	_ = lock.Lock()
	return func() { _ = lock.Close() }
}

// createBeside creates a hidden temporary file in the folder of path, readable only by its owner.
func createBeside(path string) (*os.File, error) {
	return os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path))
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

	probe, err := createBeside(target)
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
