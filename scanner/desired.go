package scanner

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/driftscan/driftscan/report"
	"github.com/driftscan/driftscan/scanner/internal/desired"
	"github.com/driftscan/driftscan/scanner/internal/helmfile"
	"github.com/driftscan/driftscan/scanner/internal/render"
	"github.com/driftscan/driftscan/scanner/internal/sweep"
)

// Desired is the releases that git says should be installed, with their values. It does not change, and can serve many
// scans. Comparing with it uses Helm's SDK, which writes its warnings to the standard logger. They can quote values.
type Desired helmfile.Handle

func (d *Desired) state() *helmfile.State {
	return (*helmfile.Handle)(d).State()
}

// ReadDesired reads helmfiles, or the output of `helmfile build`, and the values files that they name. The path - stands
// for stdin, which can otherwise be nil. It refuses a file that needs helmfile's templating.
func ReadDesired(stdin io.Reader, paths ...string) (*Desired, error) {
	state, err := helmfile.Read(stdin, paths...)
	if err != nil {
		return nil, err
	}
	return (*Desired)(helmfile.NewHandle(state)), nil
}

// Chart says where a chart is, as the argument and the flags of `helm upgrade` do. It has the fields of preview.Chart.
type Chart render.Source

// DesiredRelease returns the desired state of one release, whose values are in the given files.
func DesiredRelease(release report.ReleaseRef, chart Chart, valueFiles ...string) (*Desired, error) {
	_, err := os.Stat(chart.Reference)
	exists := err == nil
	isPath := strings.HasPrefix(chart.Reference, ".") || filepath.IsAbs(chart.Reference)
	if isPath && !exists {
		return nil, fmt.Errorf("there is no chart at %s", chart.Reference)
	}

	entry := helmfile.Chart{Source: render.Source(chart)}
	if exists && chart.Repository == "" {
		entry = helmfile.Chart{Source: render.Source{Reference: helmfile.Relative(chart.Reference)}, IsLocal: true}
	}

	state, err := helmfile.Of(release, entry, valueFiles)
	if err != nil {
		return nil, err
	}
	return (*Desired)(helmfile.NewHandle(state)), nil
}

// Paths returns the files that were read, and the local charts that a scan will read.
func (d *Desired) Paths() []string {
	paths := d.state().Paths()
	for _, release := range d.state().Releases {
		if release.Chart.IsLocal {
			paths = append(paths, release.Chart.Reference)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(paths)))
}

// hasRelease reports whether the desired state, which can be nil, has a release of the given name.
func (d *Desired) hasRelease(name string) bool {
	if d == nil {
		return false
	}
	return slices.ContainsFunc(d.state().Releases, func(release *helmfile.Release) bool { return release.Name == name })
}

// addDesired gives the scan of a cluster its part of the desired state, if there is one.
func (c *clusterScan) addDesired(ctx context.Context, options *Options, config *sweep.Config) {
	if options.Desired == nil {
		return
	}

	state := options.Desired.state()
	c.desired = &desired.Cluster{
		State:         state,
		Entries:       state.For(c.DefaultNamespace, c.Context, config.Cluster.Name),
		Charts:        c.charts,
		Templates:     render.NewCluster(ctx, c.server, config.Log),
		KeepsReleases: c.isForAdoption,
	}

	config.Desired = c.desired
	config.Cluster.Scope.Desired = state.Names
	config.Cluster.Scope.Notes = append(config.Cluster.Scope.Notes, c.desired.Notes()...)
}
