package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"
	"github.com/spf13/cobra"
)

// standardInput ends with the command's context, so that a signal or --timeout ends the wait for a pipe.
func standardInput(cmd *cobra.Command) io.Reader {
	ctx, from := cmd.Context(), cmd.InOrStdin()
	reader, writer := io.Pipe()
	context.AfterFunc(ctx, func() {
		writer.CloseWithError(errors.New("it had not ended when driftscan was interrupted or ran out of time; check what feeds it"))
	})
	go func() {
		_, err := io.Copy(writer, from)
		writer.CloseWithError(err)
	}()
	return reader
}

// destination follows links, and tells a file from a device or pipe, which must be written to and not replaced.
func destination(path string) (target string, isStream bool, err error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return "", false, err
	case info.IsDir():
		return "", false, errors.New("it is a folder")
	case !info.Mode().IsRegular() || filepath.Dir(path) == "/dev" || filepath.Dir(path) == "/dev/fd":
		return path, true, nil
	}
	target, err = resolve(path)
	return target, false, err
}

// resolve returns the absolute path, without links, at which a file is or would be created.
func resolve(path string) (string, error) {
	target, err := filepath.EvalSymlinks(path)
	if !errors.Is(err, fs.ErrNotExist) {
		absolute, _ := filepath.Abs(target) // it fails only without a working folder, where nothing can be written
		return absolute, err
	}

	folder, err := filepath.EvalSymlinks(filepath.Dir(path))
	if err != nil {
		return "", err
	}
	link, err := os.Readlink(path)
	switch {
	case err != nil:
		return filepath.Abs(filepath.Join(folder, filepath.Base(path)))
	case filepath.IsAbs(link):
		return resolve(link)
	default:
		return resolve(filepath.Join(folder, link))
	}
}

// samePlace reports whether two paths lead to one file, which need not exist yet. An empty one is standard output.
func samePlace(a, b string) bool {
	if a == b || a == "" || b == "" {
		return a == b
	}
	targetA, errA := resolve(a)
	targetB, errB := resolve(b)
	return errA == nil && errB == nil && targetA == targetB
}

// probeFile finds out whether writeFile could work, and leaves nothing behind.
func probeFile(path string) error {
	target, isStream, err := destination(path)
	if err == nil && !isStream {
		var probe *os.File
		if probe, err = os.CreateTemp(filepath.Dir(target), "."+filepath.Base(target)); err == nil {
			err = errors.Join(probe.Close(), os.Remove(probe.Name()))
		}
	}
	return cannotWrite(path, err)
}

// ownerOnly is the mode of a file that holds secrets.
const ownerOnly fs.FileMode = 0o600

// writeFile leaves the earlier file as it was unless the new one is whole.
func writeFile(path string, content []byte, mode fs.FileMode) error {
	target, isStream, err := destination(path)
	switch {
	case err != nil:
	case isStream:
		err = os.WriteFile(target, content, mode)
	default:
		// The new file takes the earlier one's permissions.
		if mode == ownerOnly {
			err = os.Chmod(target, mode)
		}
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			err = maybe.WriteFile(target, content, mode)
		}
	}
	return cannotWrite(path, err)
}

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
