// Package render does with Helm's SDK what `helm upgrade` does before it writes anything.
//
// [Load] or [Open] reads a chart, [ReadValues] the user's values, and [Prepare] enables the subcharts for them. [Job.Run]
// then renders the manifest against a [Cluster], and [Job.Trace] finds the line of a template behind each field.
//
// Only Helm 3's SDK is linked. The files named helm4*.go imitate what Helm 4 does differently, and warn of what they
// cannot imitate; see [Helm4].
//
// The package does not mask what it renders. The SDK writes its warnings, which can quote values, to the standard logger.
package render

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"helm.sh/helm/v3/pkg/postrender"
	"helm.sh/helm/v3/pkg/release"
	"helm.sh/helm/v3/pkg/releaseutil"

	"github.com/driftscan/driftscan/scanner/internal/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/manifest"
)

// Job is one rendering of a chart.
type Job struct {
	// Chart must have been through Prepare.
	Chart *chart.Chart
	// Given holds the user's values.
	Given   map[string]any
	Release chartutil.ReleaseOptions
	// Definitions are installed before the chart is rendered, and so add to the cluster's capabilities.
	Definitions []Definition

	// These are Helm's flags of the same names.
	SkipSchemaValidation bool
	PostRenderer         string
	PostRendererArgs     []string

	// Parser parses the manifest. Renderings that share one parse their common documents only once. It can be nil.
	Parser *manifest.Parser
	// Helm4 makes the job render as Helm 4 does. It is nil for Helm 3.
	Helm4 *Helm4
}

// Run renders the chart, and returns the objects and hooks that Helm would store. It follows Helm's own renderResources,
// which is not exported: https://github.com/helm/helm/blob/v3.22.1/pkg/action/action.go
func (j Job) Run(cluster Cluster) ([]manifest.Object, []helmstore.Hook, error) {
	files, err := j.renderTemplates(cluster)
	if err != nil {
		return nil, nil, err
	}
	maps.DeleteFunc(files, func(name, _ string) bool { return strings.HasSuffix(name, "NOTES.txt") })

	hooks, documents, err := releaseutil.SortManifests(files, nil, releaseutil.InstallOrder)
	if err != nil {
		return nil, nil, err
	}

	j.warnOfHelm4Differences(len(hooks) > 0)
	endings := newEndings(j.Helm4, files)
	stored := storedHooks(hooks, endings)

	text := &bytes.Buffer{}
	for _, document := range documents {
		fmt.Fprintf(text, "---\n# Source: %s\n%s", document.Name, endings.restore(document.Name, document.Content, "\n"))
	}

	if j.PostRenderer != "" {
		// The post-renderer can quote the Secrets in an error, or replace them, so the masker must know them first.
		for _, document := range documents {
			cluster.reportSecrets(document.Content)
		}
		text, err = j.postRender(text)
		if err != nil {
			return nil, nil, fmt.Errorf("the post-renderer failed: %w", err)
		}
	}

	objects, err := cmp.Or(j.Parser, new(manifest.Parser)).Parse(text.String())
	return objects, stored, err
}

// storedHooks returns rendered hooks as a record holds them.
func storedHooks(hooks []*release.Hook, endings *endings) []helmstore.Hook {
	var all []helmstore.Hook
	for _, hook := range hooks {
		stored := helmstore.Hook{Path: hook.Path, Manifest: endings.restore(hook.Path, hook.Manifest, "")}
		for _, event := range hook.Events {
			stored.Events = append(stored.Events, event.String())
		}
		all = append(all, stored)
	}
	return all
}

func (j Job) postRender(text *bytes.Buffer) (*bytes.Buffer, error) {
	program, err := postrender.NewExec(j.PostRenderer, j.PostRendererArgs...)
	if err != nil {
		return nil, err
	}
	return program.Run(text)
}

// renderTemplates returns the output of each template, by its name.
func (j Job) renderTemplates(cluster Cluster) (map[string]string, error) {
	capabilities, err := j.capabilities(cluster)
	if err != nil {
		return nil, err
	}

	// Without a cluster the version is only the SDK's default, so the chart is not held to it.
	wanted := j.Chart.Metadata.KubeVersion
	running := capabilities.KubeVersion.String()
	if wanted != "" && cluster.config != nil && !chartutil.IsCompatibleRange(wanted, running) {
		return nil, fmt.Errorf("it requires kubeVersion %s, and the cluster runs %s", wanted, running)
	}

	asHelm4 := j.Helm4 != nil
	c := j.Chart
	if asHelm4 {
		c = withoutNullDefaults(c, j.Given)
	}
	top, err := chartutil.ToRenderValuesWithSchemaValidation(c, j.Given, j.Release, capabilities, j.SkipSchemaValidation)
	if err != nil {
		return nil, err
	}

	var files map[string]string
	if asHelm4 {
		files, err = engine.RenderWithClientProvider(c, top, lookupClient{cluster: cluster})
	} else {
		files, err = cluster.engine().Render(c, top)
	}
	if err != nil {
		return nil, withHelm4FunctionHint(err, asHelm4)
	}
	return files, nil
}

// capabilities returns what the job's templates see as .Capabilities.
func (j Job) capabilities(cluster Cluster) (*chartutil.Capabilities, error) {
	shared, err := cluster.capabilities()
	if err != nil {
		return nil, err
	}

	own := shared.Copy()
	own.APIVersions = slices.Clip(own.APIVersions) // Copy shares this slice
	for _, definition := range j.Definitions {
		for _, kind := range definition.Kinds {
			version := kind.GroupVersion().String()
			own.APIVersions = append(own.APIVersions, version, version+"/"+kind.Kind)
		}
	}

	if j.Helm4 != nil {
		own.HelmVersion.Version = helm4Version
	}
	return own, nil
}
