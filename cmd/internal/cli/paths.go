package cli

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// samePlace reports whether two paths lead to one file, which need not exist yet. An empty path is standard output.
func samePlace(a, b string) bool {
	if a == b {
		return true
	}
	if a == "" || b == "" {
		return false
	}

	realA, errA := realPath(a)
	realB, errB := realPath(b)
	return errA == nil && errB == nil && realA == realB
}

// realPath returns the absolute path, without links, at which a file is or would be created. Its folder must exist.
func realPath(path string) (string, error) {
	target, err := filepath.EvalSymlinks(path)
	if !errors.Is(err, fs.ErrNotExist) {
		absolute, _ := filepath.Abs(target) // it fails only without a working folder, where nothing can be written
		return absolute, err
	}

	// Either nothing is at the path, or a link to a file that does not exist yet.
	folder, err := filepath.EvalSymlinks(filepath.Dir(path))
	if err != nil {
		return "", err
	}
	link, err := os.Readlink(path)
	switch {
	case err != nil:
		return filepath.Abs(filepath.Join(folder, filepath.Base(path)))
	case filepath.IsAbs(link):
		return realPath(link)
	default:
		return realPath(filepath.Join(folder, link))
	}
}
