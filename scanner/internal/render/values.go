package render

import (
	"errors"
	"regexp"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/cli"
	"helm.sh/helm/v3/pkg/cli/values"
	"helm.sh/helm/v3/pkg/getter"

	"github.com/driftscan/driftscan/scanner/internal/helmstore"
)

// quotations are the places where Helm's parsers quote their input. What did not parse cannot be told from a secret.
var quotations = regexp.MustCompile(`(?s)(--set-json data [^=]*=|invalid map key: |unknown anchor |cannot decode !!\w+ |unsupported map key of type|document separator: ).*` +
	`|(key )(?:map )?".*"( has no value.*)`)

func withoutQuotations(err error) error {
	return errors.New(quotations.ReplaceAllString(err.Error(), "${1}${2}<redacted>${3}"))
}

// ReadValues merges files and flags in Helm's order. Helm 4 takes every document of a file, and Helm 3 the first.
func ReadValues(options values.Options, asHelm4 bool) (merged map[string]any, err error) {
	getters, parts := getter.All(cli.New()), documents{}
	if asHelm4 {
		options.ValueFiles, err = parts.split(options.ValueFiles, getters)
	}
	if err == nil {
		merged, err = options.MergeValues(append(getters, parts.provider()))
	}
	if err != nil {
		return nil, withoutQuotations(err)
	}
	return merged, nil
}

// Computed returns the values that a chart's templates see. It leaves out the subcharts themselves, as a record does, so
// that a stored chart and a new one give like results. Their defaults are in the parent's by then.
func Computed(c *chart.Chart, given map[string]any) (map[string]any, error) {
	return chartutil.CoalesceValues(&chart.Chart{Metadata: c.Metadata, Values: c.Values}, given)
}

// StoredChart returns a chart that holds only a fresh copy of a revision's default values.
func StoredChart(revision *helmstore.Revision) *chart.Chart {
	return &chart.Chart{Metadata: &chart.Metadata{Name: revision.Chart.Metadata.Name}, Values: revision.Defaults()}
}
