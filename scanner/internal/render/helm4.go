package render

import (
	"bytes"
	"maps"
	"slices"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/driftscan/driftscan/scanner/internal/values"
)

// helm4Version is what templates see as .Capabilities.HelmVersion under Helm 4. A record does not say which version of
// Helm 4 wrote it.
const helm4Version = "v4.0.0"

// Helm4 makes a job render as Helm 4 does, with Helm 3's engine. The job's chart must have been through [AsHelm4].
//
// Each difference has a file of its own, which links to its cause in Helm's source:
//   - helm4_values.go: every document of a values file counts, and --set-json takes a whole object;
//   - helm4_nulls.go: nulls among a chart's defaults are dropped;
//   - helm4_functions.go, helm4_durations.go and helm4_lookup.go: templates have more functions;
//   - helm4_endings.go: a document keeps the white space at its end;
//   - helm4_plugins.go: plugins that download charts have another form.
type Helm4 struct {
	// Deployed is a manifest that Helm 4 stored, or "". It shows how the user's version of Helm 4 splits documents.
	Deployed string
	// Warn is told of each difference that cannot be imitated. It can be nil.
	Warn func(format string, args ...any)
}

// AsHelm4 changes a freshly loaded chart and its subcharts, in place, to what Helm 4 loads: every document of a
// values.yaml counts, and templates can call the functions that only Helm 4 has.
func AsHelm4(top *chart.Chart) error {
	for _, c := range withSubcharts(top) {
		for i, template := range c.Templates {
			c.Templates[i] = &chart.File{Name: template.Name, Data: withHelm4Functions(template.Data)}
		}
	}

	for _, c := range withSubcharts(top) {
		if err := reloadDefaults(c); err != nil {
			return err
		}
	}
	return nil
}

// reloadDefaults sets a chart's defaults to all documents of its values.yaml, merged. Helm 3's loader has read only the
// first, while Helm 4's calls LoadValues: https://github.com/helm/helm/blob/v4.3.2/pkg/chart/v2/loader/load.go
func reloadDefaults(c *chart.Chart) error {
	for _, file := range c.Raw {
		if file.Name != chartutil.ValuesfileName {
			continue
		}

		documents, err := splitValues(fullName(c, file), file.Data)
		if err != nil {
			return err
		}
		c.Values = map[string]any{}
		for _, document := range documents {
			c.Values = values.Merge(c.Values, document)
		}
	}
	return nil
}

// warnOfHelm4Differences warns of what can make the job's result differ from that of a real Helm 4.
func (j Job) warnOfHelm4Differences(hasHooks bool) {
	if j.Helm4 == nil || j.Helm4.Warn == nil {
		return
	}
	warn := j.Helm4.Warn

	// Helm gives templates its own version: https://github.com/helm/helm/blob/v4.3.2/pkg/chart/common/capabilities.go
	templates := Templates(j.Chart)
	for _, name := range slices.Sorted(maps.Keys(templates)) {
		if bytes.Contains(templates[name], []byte("Capabilities.HelmVersion")) {
			warn("%s reads Helm's version. The preview gives it %s, and your Helm 4 will give its own.", name, helm4Version)
			break
		}
	}

	// Helm 4 parses and prints all documents, hooks included, before it post-renders them. See annotateAndMerge in
	// https://github.com/helm/helm/blob/v4.3.2/pkg/action/action.go
	if j.PostRenderer != "" {
		aboutHooks := ""
		if hasHooks {
			aboutHooks = ", and passes the hooks through it too"
		}
		warn("The post-renderer was run as Helm 3 runs it. Helm 4 takes a plugin, reformats what it is given%s.", aboutHooks)
	}
}
