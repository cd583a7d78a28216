package desired

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"
	"sync"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/driftscan/driftscan/scanner/internal/kube/diff"
	"github.com/driftscan/driftscan/scanner/internal/kube/object"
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
	record    *record

	// byHelm4 says that Helm 4 deployed the release.
	byHelm4 bool
	// isAnother says that the deployed chart is not known to be the entry's.
	isAnother bool
	// distrustsValues says that the release's values hold a template that the entry's do not. A chart can run that with `tpl`.
	distrustsValues bool
	// templates is what the chart's templates see of the cluster. sandbox renders all that comes from the record.
	templates render.Cluster
	sandbox   render.Sandbox

	// load returns the entry's chart as the Helm that deployed the release loads it. The caller must not change it.
	load func() (*chart.Chart, error)
	// own returns the renderer of the entry's chart.
	own func() (*render.Renderer, error)
	// recorded returns the chart that stands in for it, or nil if none is needed.
	recorded func() (*recordedChart, error)
}

// newChart returns the chart of an entry. onSecret is given each Secret that its templates look up.
func (c *Cluster) newChart(entry ChartSource, installed *declared.Release, stored *record, onSecret func([]byte)) *Chart {
	created := &Chart{
		entry:     entry,
		installed: installed,
		cluster:   c,
		record:    stored,
		byHelm4:   stored.revision.IsHelm4(),
		templates: c.Templates.ForRelease(onSecret),
	}
	created.load = sync.OnceValues(func() (*chart.Chart, error) {
		if c.Loaded != nil {
			return c.Loaded, nil
		}
		return c.Charts.load(entry, installed.Entry.ChartVersion, created.byHelm4)
	})
	created.own = sync.OnceValues(created.newRenderer)
	created.recorded = sync.OnceValues(func() (*recordedChart, error) {
		if _, lack := created.own(); lack != nil {
			return created.newRecordedChart(lack)
		}
		return nil, nil
	})
	return created
}

// Renderer returns the renderer of the entry's chart, or else of the one in Helm's record, or the reason why neither can be rendered.
func (c *Chart) Renderer() (*render.Renderer, error) {
	switch recorded, err := c.recorded(); {
	case err != nil:
		return nil, err
	case recorded != nil:
		return recorded.renderer, nil
	default:
		return c.own()
	}
}

// Render renders the chart of Renderer with the given values.
func (c *Chart) Render(ctx context.Context, given values.Table) (render.Side, error) {
	if recorded, _ := c.recorded(); recorded != nil {
		return recorded.render(ctx, given)
	}
	renderer, err := c.Renderer()
	if err != nil {
		return render.Side{}, err
	}
	return renderer.Render(ctx, given)
}

// CheckUnpatched returns an error if a rendering is not what the next deploy would make: the deployer changes it, or it comes from a
// record whose chart is another than is desired, or does not render what was deployed.
func (c *Chart) CheckUnpatched() error {
	if err := c.checkDeployedAsRendered(); err != nil {
		return err
	}
	switch recorded, _ := c.recorded(); {
	case recorded == nil:
		return nil
	case c.isAnother:
		return recorded.failure(errors.New("only the deployed chart can be rendered"))
	case len(recorded.unreproduced) > 0:
		return recorded.failure(errUnreproduced)
	default:
		return nil
	}
}

// checkDeployedAsRendered returns an error if the deployer rebuilds the chart or post-renders its manifest.
func (c *Chart) checkDeployedAsRendered() error {
	if tool := cmp.Or(c.entry.RebuiltBy, c.entry.PostRenderedBy); tool != "" {
		return fmt.Errorf("%s changes what the chart renders", tool)
	}
	return nil
}

func (c *Chart) newRenderer() (*render.Renderer, error) {
	loaded, err := c.load()
	if err != nil {
		return nil, err
	}
	if err := render.CheckDependencies(loaded); err != nil {
		return nil, helmError("the chart lacks a subchart", err)
	}

	renderer := c.rendererOf(loaded)
	if c.distrustsValues {
		renderer.Sandbox = &c.sandbox
	}
	return renderer, nil
}

// rendererOf returns a renderer that renders as the major version of Helm which deployed the release.
func (c *Chart) rendererOf(loaded *chart.Chart) *render.Renderer {
	renderer := &render.Renderer{
		Chart:    loaded,
		Cluster:  c.templates,
		Release:  c.installed.Owner(),
		Revision: c.installed.Entry.ComparedRevision,
	}
	if c.byHelm4 {
		renderer.Helm4 = &render.Helm4{Deployed: c.record.manifest}
	}
	return renderer
}

// bringsTemplate reports whether the deployed side of a changed value holds the text of a template.
func bringsTemplate(change diff.Change) bool {
	return bytes.Contains(object.JSON(change.Actual), []byte("{{"))
}

// readFile returns the path and the text of a file in a local chart's folder. The text is empty if there is no such file.
func (c *Chart) readFile(name string) (file, text string) {
	// The name can come from a record, so it is kept from leading out of the folder.
	file = path.Join(c.entry.Reference, path.Clean("/"+name))
	data, _ := os.ReadFile(file)
	return file, strings.TrimPrefix(string(data), "\ufeff")
}
