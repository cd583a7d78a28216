package render

import (
	"errors"
	"slices"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/cli"
	helmvalues "helm.sh/helm/v3/pkg/cli/values"
	"helm.sh/helm/v3/pkg/getter"

	"github.com/driftscan/driftscan/scanner/internal/helmstore"
)

// ReadValues merges values files and --set flags in Helm's order. Helm 3 reads only the first document of a file. Helm 4
// reads them all, and takes a whole object for --set-json.
func ReadValues(options helmvalues.Options, asHelm4 bool) (map[string]any, error) {
	if !asHelm4 && slices.ContainsFunc(options.JSONValues, isJSONObject) {
		return nil, errors.New(
			"only Helm 4 takes a whole object for --set-json; give key=json, or preview with --helm-version 4")
	}

	settings := cli.New()
	files := memoryFiles{}
	getters := slices.Concat(getter.All(settings), pluginProviders(settings), getter.Providers{files.provider()})

	if asHelm4 {
		if err := translateHelm4Values(&options, files, getters); err != nil {
			return nil, withoutQuotedInput(err)
		}
	}

	merged, err := options.MergeValues(getters)
	if err != nil {
		return nil, withoutQuotedInput(err)
	}
	return merged, nil
}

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
