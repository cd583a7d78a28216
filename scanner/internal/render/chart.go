package render

import (
	"fmt"
	"slices"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
)

// Open reads a chart from a folder or an archive. It may lack its subcharts, as a checkout often does.
func Open(path string) (*chart.Chart, error) {
	loaded, err := loader.Load(path)
	if err != nil {
		return nil, withoutQuotations(err)
	}
	return loaded, nil
}

// CheckDependencies returns an error if a chart lacks a subchart that it lists.
func CheckDependencies(c *chart.Chart) error {
	if err := action.CheckDependencies(c, c.Metadata.Dependencies); err != nil {
		return fmt.Errorf("%w; run `helm dependency build`", err)
	}
	return nil
}

// Prepare returns a copy of a chart with only the subcharts that some values enable, and their defaults merged into its
// own. Helm's SDK does that in place, so that a chart could be rendered only once.
func Prepare(c *chart.Chart, given map[string]any) (*chart.Chart, error) {
	prepared := Clone(c)
	return prepared, chartutil.ProcessDependenciesWithMerge(prepared, given)
}

// Clone returns a copy of a chart whose subcharts and list of templates can be changed.
func Clone(c *chart.Chart) *chart.Chart {
	copied := *c
	copied.Templates = slices.Clone(c.Templates)
	copied.Metadata = new(*c.Metadata)
	copied.Metadata.Dependencies = slices.Clone(c.Metadata.Dependencies)
	for i, dependency := range copied.Metadata.Dependencies {
		copied.Metadata.Dependencies[i] = new(*dependency)
	}

	copied.SetDependencies()
	for _, subchart := range c.Dependencies() {
		copied.AddDependency(Clone(subchart))
	}
	return &copied
}

// Templates returns the templates of a chart and its subcharts, under the names that a manifest gives them.
func Templates(c *chart.Chart) map[string][]byte {
	all := map[string][]byte{}
	eachChart(c, func(c *chart.Chart) {
		for _, template := range c.Templates {
			all[c.ChartFullPath()+"/"+template.Name] = template.Data
		}
	})
	return all
}

func eachChart(c *chart.Chart, visit func(*chart.Chart)) {
	visit(c)
	for _, subchart := range c.Dependencies() {
		eachChart(subchart, visit)
	}
}
