package testcluster

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// Root returns the folder that holds go.mod.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := root()
	must(t, err)
	return dir
}

// root asks the go command once where the module is.
var root = sync.OnceValues(func() (string, error) {
	goMod, err := output(exec.Command("go", "env", "GOMOD"))
	return filepath.Dir(strings.TrimSpace(goMod)), err
})

// Binary returns the path of driftscan, built from the sources as they are now. Under -short it skips the test.
func Binary(t testing.TB) string {
	t.Helper()
	if testing.Short() {
		t.Skip("builds driftscan, which -short leaves out")
	}

	path, err := build()
	must(t, err)
	return path
}

// build builds driftscan once for each test process, and returns its path. The binary stays in the work tree, so that the
// next test package finds it up to date and links nothing.
var build = sync.OnceValues(func() (string, error) {
	module, err := root()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(module, "bin", "test")
	if err := errors.Join(os.MkdirAll(dir, 0o755), dependOnSources(module)); err != nil {
		return "", err
	}

	// Other test packages may be building it at the same time.
	unlock, err := lockedfile.MutexAt(filepath.Join(dir, "lock")).Lock()
	if err != nil {
		return "", err
	}
	defer unlock()

	path := filepath.Join(dir, "driftscan")
	cmd := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", path, "./cmd/driftscan")
	cmd.Dir = module
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	_, err = output(cmd)
	return path, err
})

// dependOnSources opens every source folder, so that go test runs the test again when a source has changed. It reuses a
// result until something that the test imported or opened has changed, and a test of the binary imports none of it.
func dependOnSources(module string) error {
	return filepath.WalkDir(module, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "bin") {
			return fs.SkipDir
		}
		return nil
	})
}
