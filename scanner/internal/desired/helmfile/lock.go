package helmfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// lockSpec is the file in which `helmfile deps` pins the charts from repositories. See
// https://github.com/helmfile/helmfile/blob/v1.5.2/pkg/state/chart_dependency.go
type lockSpec struct {
	Dependencies []struct {
		Name    string `yaml:"name"`
		Version string `yaml:"version"`
	} `yaml:"dependencies"`
}

// lockPath returns the path of the document's lock, which need not exist.
func (d *document) lockPath() string {
	name := filepath.Base(d.origin())
	if d.file.isPipe && !d.isBuilt() {
		name = "helmfile"
	}
	for _, extension := range []string{".gotmpl", ".yaml", ".yml"} {
		name = strings.TrimSuffix(name, extension)
	}
	return Relative(d.resolvePath(cmp.Or(d.LockFilePath, name+".lock")))
}

// applyLock gives an entry the version that the lock pins for its chart. `helmfile build` has done that already.
func (r *reader) applyLock(e *entry) error {
	d := e.document
	repository, chart := d.repositoryOf(e.Chart)
	constraint, err := semver.NewConstraint(cmp.Or(e.Version, "*"))
	if repository == nil || d.isBuilt() || err != nil {
		return nil //nolint:nilerr // checkVersion reports a bad version
	}

	file, err := r.open(d.lockPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	text, err := file.parse()
	if err != nil {
		return err
	}
	var lock lockSpec
	if len(text.Documents) > 0 {
		if err := decode(file, text.Documents[0], &lock); err != nil {
			return err
		}
	}

	for _, pinned := range lock.Dependencies {
		if version, err := semver.NewVersion(pinned.Version); err == nil && pinned.Name == chart && constraint.Check(version) {
			e.Version = pinned.Version
			return nil
		}
	}
	return fmt.Errorf("%s pins no version of its chart that the entry allows; run `helmfile deps`", file)
}
