package render

import (
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/driftscan/driftscan/scanner/internal/helmstore"
)

// Computed returns the values that a chart's templates see: the given ones merged over its defaults.
//
// It ignores the chart's subcharts, which a record does not hold either, so that a stored chart and a new one give like
// results. Prepare has merged their defaults into the parent's by then.
func Computed(c *chart.Chart, given map[string]any) (map[string]any, error) {
	return chartutil.CoalesceValues(&chart.Chart{Metadata: c.Metadata, Values: c.Values}, given)
}

// StoredChart returns a chart for Computed that holds only a revision's default values, in a fresh copy.
func StoredChart(revision *helmstore.Revision) *chart.Chart {
	return &chart.Chart{Metadata: &chart.Metadata{Name: revision.Chart.Metadata.Name}, Values: revision.Defaults()}
}
