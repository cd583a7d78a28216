package render

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/cli"
	"helm.sh/helm/v3/pkg/cli/values"
	"helm.sh/helm/v3/pkg/getter"
	"helm.sh/helm/v3/pkg/strvals"

	"github.com/driftscan/driftscan/scanner/internal/helmstore"
)

// quotations are the places where Helm's parsers quote their input. What did not parse cannot be told from a secret.
var quotations = regexp.MustCompile(`(?s)(--set-json data [^=]*=|invalid map key: |unknown anchor |cannot decode !!\w+ |unsupported map key of type|document separator: ).*` +
	`|(key )(?:map )?".*"( has no value.*)`)

func withoutQuotations(err error) error {
	return errors.New(quotations.ReplaceAllString(err.Error(), "${1}${2}<redacted>${3}"))
}

// ReadValues merges files and flags in Helm's order. Helm 4 takes every document of a file, and a whole object for
// --set-json. Helm 3 takes the first document.
func ReadValues(options values.Options, asHelm4 bool) (merged map[string]any, err error) {
	settings := cli.New()
	parts := documents{}
	getters := slices.Concat(getter.All(settings), pluginGetters(settings), getter.Providers{parts.provider()})

	hasObjects := slices.ContainsFunc(options.JSONValues, isObject)
	if hasObjects && !asHelm4 {
		return nil, errors.New("only Helm 4 takes a whole object for --set-json; give key=json, or preview with --helm-version 4")
	}
	if asHelm4 {
		options.ValueFiles, err = parts.split(options.ValueFiles, getters)
	}
	if err == nil && hasObjects {
		options, err = foldJSON(options, parts, getters)
	}
	if err == nil {
		merged, err = options.MergeValues(getters)
	}
	if err != nil {
		return nil, withoutQuotations(err)
	}
	return merged, nil
}

func isObject(flag string) bool { return strings.HasPrefix(strings.TrimSpace(flag), "{") }

// foldJSON returns the options with one document in place of their files and their --set-json, which come first.
func foldJSON(options values.Options, parts documents, getters getter.Providers) (values.Options, error) {
	merged, err := (&values.Options{ValueFiles: options.ValueFiles}).MergeValues(getters)
	if err != nil {
		return options, err
	}
	for _, flag := range options.JSONValues {
		var object map[string]any
		if isObject(flag) {
			err = json.Unmarshal([]byte(flag), &object)
		} else {
			err = strvals.ParseJSON(flag, merged)
		}
		if err != nil {
			return options, errors.New("a value of --set-json is neither key=json nor a JSON object")
		}
		merged = mergeTables(merged, object)
	}

	document, err := json.Marshal(merged)
	options.ValueFiles = []string{parts.add(document)}
	options.JSONValues = nil
	return options, err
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
