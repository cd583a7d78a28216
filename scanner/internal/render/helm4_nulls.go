package render

import (
	"slices"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/driftscan/driftscan/scanner/internal/values"
)

// withoutNullDefaults returns a copy of a prepared chart without the nulls among its defaults. Helm 4 drops them as it
// merges the defaults into the given values, and Helm 3 does not. See cleanNilValues and its callers in
// https://github.com/helm/helm/blob/v4.3.2/pkg/chart/common/util/coalesce.go
func withoutNullDefaults(prepared *chart.Chart, given map[string]any) *chart.Chart {
	copied := Clone(prepared)
	dropNullDefaults(copied, given)
	return copied
}

// dropNullDefaults drops the nulls from the defaults of a chart and its subcharts, with Helm 4's two exceptions.
func dropNullDefaults(c *chart.Chart, given map[string]any) {
	defaults := map[string]any{}
	for key, value := range c.Values {
		_, isGiven := given[key]
		switch {
		case isGiven && hasSubchart(c, key):
			// These nulls stay for the subchart, whose own defaults they take away.
			defaults[key] = value
		case isGiven || value != nil:
			// A top-level null stays if the user gave that key too.
			defaults[key] = withoutNulls(value)
		}
	}
	c.Values = defaults

	for _, subchart := range c.Dependencies() {
		fromParent, _ := defaults[subchart.Name()].(map[string]any)
		fromUser, _ := given[subchart.Name()].(map[string]any)
		dropNullDefaults(subchart, values.Merge(fromParent, fromUser))
	}
}

func hasSubchart(c *chart.Chart, name string) bool {
	return slices.ContainsFunc(c.Dependencies(), func(subchart *chart.Chart) bool { return subchart.Name() == name })
}

// withoutNulls returns a copy of a value in whose maps there is no null. A list stays as it is.
func withoutNulls(value any) any {
	table, isTable := value.(map[string]any)
	if !isTable {
		return value
	}

	kept := map[string]any{}
	for key, inner := range table {
		if inner != nil {
			kept[key] = withoutNulls(inner)
		}
	}
	return kept
}
