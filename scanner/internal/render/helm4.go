package render

import (
	"bytes"
	"maps"
	"slices"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
)

// helm4Version is what templates see of Helm 4. A record does not say which of its releases wrote it.
const helm4Version = "v4.0.0"

// Helm4 makes a job render as Helm 4 does, with Helm 3's engine. The job's chart must have been through AsHelm4.
type Helm4 struct {
	// Deployed is a manifest that Helm 4 stored, if there is one. It shows how that release of Helm splits documents.
	Deployed string
	// Warn is told of each difference that remains. It can be nil.
	Warn func(format string, args ...any)
}

// AsHelm4 changes a freshly loaded chart to what Helm 4 loads: every document of a values.yaml counts, and the template
// functions that only it has are at hand.
func AsHelm4(top *chart.Chart) (err error) {
	eachChart(top, func(c *chart.Chart) {
		for i, template := range c.Templates {
			c.Templates[i] = &chart.File{Name: template.Name, Data: withHelm4Functions(template.Data)}
		}
		for _, file := range c.Raw {
			if file.Name == chartutil.ValuesfileName && err == nil {
				c.Values, err = mergeDocuments(c.ChartFullPath()+"/"+file.Name, file.Data)
			}
		}
	})
	return err
}

// warnOfChart names what a job's result can differ in from Helm 4's.
func (h *Helm4) warnOfChart(j Job, hooks int) {
	if h == nil || h.Warn == nil {
		return
	}
	templates := Templates(j.Chart)
	for _, name := range slices.Sorted(maps.Keys(templates)) {
		if bytes.Contains(templates[name], []byte("Capabilities.HelmVersion")) {
			h.Warn("%s reads Helm's version. The preview gives it %s, and your Helm 4 will give its own.", name, helm4Version)
			break
		}
	}
	if j.PostRenderer != "" {
		more := ""
		if hooks > 0 {
			more = ", and passes the hooks through it too"
		}
		h.Warn("The post-renderer was run as Helm 3 runs it. Helm 4 takes a plugin, reformats what it is given%s.", more)
	}
}

// withoutNullDefaults returns a copy of a prepared chart without the nulls among its defaults that Helm 4 drops as it
// merges them into the given values. It keeps one that meets a given key, or that a subchart has yet to see:
// https://github.com/helm/helm/blob/v4.3.2/pkg/chart/common/util/coalesce.go
func withoutNullDefaults(prepared *chart.Chart, given map[string]any) *chart.Chart {
	copied := Clone(prepared)
	dropNullDefaults(copied, given)
	return copied
}

func dropNullDefaults(c *chart.Chart, given map[string]any) {
	defaults := map[string]any{}
	for key, value := range c.Values {
		_, isGiven := given[key]
		isSubchart := slices.ContainsFunc(c.Dependencies(), func(subchart *chart.Chart) bool { return subchart.Name() == key })
		switch {
		case isGiven && isSubchart:
			defaults[key] = value
		case isGiven || value != nil:
			defaults[key] = withoutNulls(value)
		}
	}
	c.Values = defaults

	for _, subchart := range c.Dependencies() {
		inherited, _ := defaults[subchart.Name()].(map[string]any)
		own, _ := given[subchart.Name()].(map[string]any)
		dropNullDefaults(subchart, mergeTables(inherited, own))
	}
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

// mergeTables lays one table over another, as Helm does with a later file.
func mergeTables(under, over map[string]any) map[string]any {
	merged := map[string]any{}
	maps.Copy(merged, under)
	for key, value := range over {
		inner, isTable := value.(map[string]any)
		if below, isTableToo := merged[key].(map[string]any); isTable && isTableToo {
			value = mergeTables(below, inner)
		}
		merged[key] = value
	}
	return merged
}

func mergeDocuments(name string, content []byte) (map[string]any, error) {
	merged := map[string]any{}
	err := eachDocument(name, content, func(_ []byte, table map[string]any) { merged = mergeTables(merged, table) })
	if err != nil {
		return nil, withoutQuotations(err)
	}
	return merged, nil
}
