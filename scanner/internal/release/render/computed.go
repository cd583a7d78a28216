package render

import (
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/driftscan/driftscan/scanner/internal/release/values"
)

// Computed returns the values that a chart's templates see: the given ones merged over its defaults.
//
// It takes no subcharts, which a record does not hold either, so that a stored chart and a new one give like results.
// Prepare has merged their defaults into the parent's by then.
func Computed(defaults, given values.Table) values.Table {
	withDefaults := &chart.Chart{Metadata: &chart.Metadata{}, Values: defaults}
	computed, _ := chartutil.CoalesceValues(withDefaults, given) // it can fail only for a subchart
	return computed
}
