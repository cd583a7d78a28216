package desired

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v3/pkg/chart"

	"github.com/driftscan/driftscan/scanner/internal/helmfile"
	"github.com/driftscan/driftscan/scanner/internal/mask"
	"github.com/driftscan/driftscan/scanner/internal/parallel"
	"github.com/driftscan/driftscan/scanner/internal/render"
)

// Charts loads the charts of a desired state, for all clusters. It is safe for concurrent use.
type Charts struct {
	mayDownload bool
	// users counts the entries of each local chart. Only one that several share stays in memory.
	users  map[string]int
	loaded parallel.Memo[render.Source, *chart.Chart]
	// downloading is held for a download, since all go into one folder of Helm's.
	downloading sync.Mutex
	// sameDefaults remembers whether the defaults in a record are those of a local chart.
	sameDefaults parallel.Memo[storedDefaults, bool]
}

// storedDefaults identifies the defaults of a record beside a local chart.
type storedDefaults struct {
	chart string
	sum   [sha256.Size]byte
}

// NewCharts returns the charts of a state. Without mayDownload, only local ones are at hand.
func NewCharts(state *helmfile.State, mayDownload bool) *Charts {
	charts := &Charts{mayDownload: mayDownload, users: map[string]int{}}
	for _, release := range state.Releases {
		charts.users[release.Chart.Reference]++
	}
	return charts
}

// load returns an entry's chart, which nobody may change. Of a range of versions it takes the deployed one, if that is
// among them. Its errors read on from "since".
func (c *Charts) load(entry helmfile.Chart, deployedVersion string) (*chart.Chart, error) {
	source := entry.Source
	switch {
	case source.Reference == "":
		return nil, errors.New("the entry names no chart")
	case entry.IsLocal && c.users[source.Reference] <= 1:
		return open(source.Reference)
	case entry.IsLocal:
		return c.loaded.Get(source, func() (*chart.Chart, error) { return open(source.Reference) })
	case !c.mayDownload:
		return nil, errors.New("the chart is not local, and --download-charts is not given")
	}

	if allows(source.Version, deployedVersion) {
		source.Version = deployedVersion
	}
	return c.loaded.Get(source, func() (*chart.Chart, error) {
		c.downloading.Lock()
		defer c.downloading.Unlock()
		loaded, err := render.Load(source)
		return loaded, describe("the chart cannot be downloaded", err)
	})
}

func open(path string) (*chart.Chart, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no chart at %s", path)
	}
	loaded, err := render.Open(path)
	return loaded, describe("the chart at "+path+" cannot be read", err)
}

// describe puts an error of Helm's in brackets, on one line.
func describe(what string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s (%s)", what, mask.Error(strings.Join(strings.Fields(err.Error()), " ")))
}

// allows reports whether a version is the one that an entry gives, or in its range. An entry that gives none allows any.
func allows(wanted, version string) bool {
	if wanted == "" || wanted == version {
		return true
	}
	constraint, errRange := semver.NewConstraint(wanted)
	parsed, errVersion := semver.NewVersion(version)
	return errRange == nil && errVersion == nil && constraint.Check(parsed)
}
