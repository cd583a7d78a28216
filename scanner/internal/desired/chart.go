package desired

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"strings"
	"sync"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/driftscan/driftscan/scanner/internal/release/declared"
	"github.com/driftscan/driftscan/scanner/internal/release/render"
	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// Chart loads the chart of one entry, and renders it for that entry's release. It loads nothing until it is asked to.
//
// Its errors are written to follow the word "since" in a message.
type Chart struct {
	entry     ChartSource
	installed *declared.Release
	cluster   *Cluster

	// byHelm4 says that Helm 4 deployed the release. deployedManifest, which can be empty, then shows how that version of
	// Helm splits documents.
	byHelm4          bool
	deployedManifest string

	renderer func() (*render.Renderer, error)
}

// newChart returns the chart of an entry. onSecret is given each Secret that its templates look up.
func (c *Cluster) newChart(entry ChartSource, installed *declared.Release, byHelm4 bool, onSecret func([]byte)) *Chart {
	created := &Chart{entry: entry, installed: installed, cluster: c, byHelm4: byHelm4}
	created.renderer = sync.OnceValues(func() (*render.Renderer, error) { return created.newRenderer(onSecret) })
	return created
}

// Renderer returns the chart's renderer, or the reason why the chart cannot be rendered.
func (c *Chart) Renderer() (*render.Renderer, error) {
	return c.renderer()
}

// Render renders the chart with the given values.
func (c *Chart) Render(ctx context.Context, given values.Table) (render.Side, error) {
	renderer, err := c.Renderer()
	if err != nil {
		return render.Side{}, err
	}
	return renderer.Render(ctx, given)
}

// CheckUnpatched returns an error if the deployer rebuilds the chart or post-renders its manifest, so that a rendering of the
// chart is not what gets deployed.
func (c *Chart) CheckUnpatched() error {
	if tool := cmp.Or(c.entry.RebuiltBy, c.entry.PostRenderedBy); tool != "" {
		return fmt.Errorf("%s changes what the chart renders", tool)
	}
	return nil
}

// load returns the chart as the Helm that deployed the release loads it. The caller must not change it.
func (c *Chart) load() (*chart.Chart, error) {
	return c.cluster.Charts.load(c.entry, c.installed.Entry.ChartVersion, c.byHelm4)
}

// newRenderer returns a renderer that renders as the major version of Helm which deployed the release.
func (c *Chart) newRenderer(onSecret func([]byte)) (*render.Renderer, error) {
	loaded, err := c.load()
	if err != nil {
		return nil, err
	}
	if err := render.CheckDependencies(loaded); err != nil {
		return nil, helmError("the chart lacks a subchart", err)
	}

	renderer := &render.Renderer{
		Chart:    loaded,
		Cluster:  c.cluster.Templates.ForRelease(onSecret),
		Release:  c.installed.Owner(),
		Revision: c.installed.Entry.ComparedRevision,
	}
	if c.byHelm4 {
		renderer.Helm4 = &render.Helm4{Deployed: c.deployedManifest}
	}
	return renderer, nil
}

// readFile returns the path and the text of a file in a local chart's folder. The text is empty if there is no such file.
func (c *Chart) readFile(name string) (file, text string) {
	// The name can come from a record, so it is kept from leading out of the folder.
	file = path.Join(c.entry.Reference, path.Clean("/"+name))
	data, _ := os.ReadFile(file)
	return file, strings.TrimPrefix(string(data), "\ufeff")
}
