package desired

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v3/pkg/chart"

	"github.com/driftscan/driftscan/internal/parallel"
	"github.com/driftscan/driftscan/scanner/internal/drift/mask"
	"github.com/driftscan/driftscan/scanner/internal/release/render"
)

// Charts loads and caches the charts of a desired state, for all clusters. It is safe for concurrent use.
type Charts struct {
	mayDownload bool
	// refusal, unless it is nil, is the reason why not.
	refusal error
	// entryCount holds the number of entries that name each chart. A chart is kept only if several do.
	entryCount map[string]int
	loaded     parallel.Memo[chartKey, *chart.Chart]
	// archives holds each download, which takes a small part of the memory that the loaded chart does.
	archives parallel.Memo[render.Source, []byte]
	// sameDefaults remembers whether the defaults in a record are those of a local chart.
	sameDefaults parallel.Memo[defaultsKey, bool]
}

// chartKey identifies a loaded chart. Helm 3 and Helm 4 read the same files differently.
type chartKey struct {
	source  render.Source
	asHelm4 bool
}

// NewCharts returns the charts of a desired state. Without mayDownload, only local charts can be loaded.
func NewCharts(state *State, mayDownload bool) *Charts {
	charts := &Charts{mayDownload: mayDownload, entryCount: map[string]int{}}
	for _, entry := range state.Entries {
		charts.entryCount[entry.Chart.Reference]++
	}
	return charts
}

var errNotDownloaded = errors.New("the chart is not local, and --download-charts is not given")

// load returns an entry's chart, which the caller must not change. If the entry gives a range that allows the deployed
// version, that version is the one downloaded. Its errors are written to follow "since".
func (c *Charts) load(entry ChartSource, deployedVersion string, asHelm4 bool) (*chart.Chart, error) {
	source := entry.Located()
	if source.Reference == "" {
		return nil, errors.New("the entry names no chart")
	}
	if entry.NotFound != "" {
		return nil, errors.New(entry.NotFound)
	}
	open := c.openLocal
	if !entry.IsLocal {
		open = c.download
		if allowsVersion(source.Version, deployedVersion) && !entry.isPinnedByDigest() {
			source.Version = deployedVersion
		}
	}

	if c.entryCount[source.Reference] <= 1 {
		return open(source, asHelm4)
	}
	return c.loaded.Get(chartKey{source, asHelm4}, func() (*chart.Chart, error) { return open(source, asHelm4) })
}

// download returns a remote chart, if downloads are allowed.
func (c *Charts) download(source render.Source, asHelm4 bool) (*chart.Chart, error) {
	if !c.mayDownload {
		return nil, cmp.Or(c.refusal, errNotDownloaded)
	}
	archive, err := c.archives.Get(source, func() ([]byte, error) { return render.Download(source) })
	if err != nil {
		return nil, helmError("the chart cannot be downloaded", err)
	}

	loaded, err := render.OpenArchive(archive, asHelm4)
	if err != nil {
		return nil, helmError("the downloaded chart cannot be read", err)
	}
	return loaded, nil
}

// openLocal reads a chart from a folder or an archive, with the subcharts that a fresh checkout lacks as far as they can be had.
func (c *Charts) openLocal(source render.Source, asHelm4 bool) (*chart.Chart, error) {
	path := source.Reference
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no chart at %s", path)
	}

	loaded, err := render.Open(path, asHelm4)
	if err != nil {
		return nil, helmError("the chart at "+path+" cannot be read", err, path)
	}
	download := func(dependency render.Source) (*chart.Chart, error) { return c.download(dependency, asHelm4) }
	_ = render.BuildDependencies(loaded, path, asHelm4, download) // its own files are compared anyway, and a rendering names what it lacks
	return loaded, nil
}

// isPinnedByDigest reports whether a chart in a registry is named by its content.
func (c ChartSource) isPinnedByDigest() bool { return strings.Contains(c.Reference, "@sha256:") }

// helmError returns an error that says what failed, followed in brackets by Helm's own error, masked and on one line.
func helmError(what string, err error, files ...string) error {
	return fmt.Errorf("%s (%s)", what, mask.Error(err.Error(), files...))
}

// allowsVersion reports whether a version is the desired one, or lies in the desired range. An empty one allows any.
func allowsVersion(desired, version string) bool {
	if desired == "" || desired == version {
		return true
	}

	constraint, err := semver.NewConstraint(desired)
	if err != nil {
		return false
	}
	parsed, err := semver.NewVersion(version)
	return err == nil && constraint.Check(parsed)
}

// Located returns the chart's source for [render.Load], which then need not guess whether it is on disk.
func (c ChartSource) Located() render.Source {
	source := c.Source
	source.Place = render.Remote
	if c.IsLocal {
		source.Place = render.Checkout
	}
	return source
}
