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
	"helm.sh/helm/v3/pkg/releaseutil"

	"github.com/driftscan/driftscan/scanner/internal/helmstore"
	"github.com/driftscan/driftscan/scanner/internal/manifest"
)

// Job is one rendering. Chart has had its dependencies processed.
type Job struct {
	Chart   *chart.Chart
	Given   map[string]any
	Release chartutil.ReleaseOptions
	// Definitions are installed before the chart is rendered, and so add to the cluster's capabilities.
	Definitions          []Definition
	SkipSchemaValidation bool
	PostRenderer         string
	PostRendererArgs     []string
	// Parser can be nil. One that is shared spares later renderings the documents that they have in common.
	Parser *manifest.Parser
	// Helm4 is nil to render as Helm 3 does.
	Helm4 *Helm4
}

// Run returns the objects and hooks that Helm would store.
func (j Job) Run(cluster Cluster) ([]manifest.Object, []helmstore.Hook, error) {
	files, err := j.files(cluster)
	if err != nil {
		return nil, nil, err
	}

	maps.DeleteFunc(files, func(name, _ string) bool { return strings.HasSuffix(name, "NOTES.txt") })
	found, documents, err := releaseutil.SortManifests(files, nil, releaseutil.InstallOrder)
	if err != nil {
		return nil, nil, withoutQuotations(err)
	}
	j.Helm4.warnOfChart(j, len(found))
	endings := j.Helm4.endings(files)

	var hooks []helmstore.Hook
	for _, h := range found {
		hook := helmstore.Hook{Path: h.Path, Manifest: endings.restore(h.Path, h.Manifest, "")}
		for _, event := range h.Events {
			hook.Events = append(hook.Events, event.String())
		}
		hooks = append(hooks, hook)
	}
	text := &bytes.Buffer{}
	for _, document := range documents {
		fmt.Fprintf(text, "---\n# Source: %s\n%s", document.Name, endings.restore(document.Name, document.Content, "\n"))
		if j.PostRenderer != "" {
			cluster.noteSecrets(document.Content)
		}
	}
	if j.PostRenderer != "" {
		program, err := postrender.NewExec(j.PostRenderer, j.PostRendererArgs...)
		if err == nil {
			text, err = program.Run(text)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("the post-renderer failed: %w", err)
		}
	}
	objects, err := cmp.Or(j.Parser, new(manifest.Parser)).Parse(text.String())
	return objects, hooks, err
}

// noteSecrets passes on the Secrets that a post-renderer is given, since it can quote or replace them.
func (c Cluster) noteSecrets(document string) {
	objects, _ := manifest.Parse(document) // only what the post-renderer returns has to parse
	for _, o := range objects {
		if o.Kind.Group == "" && o.Kind.Kind == "Secret" {
			c.onSecret(o.JSON)
		}
	}
}

// files returns what each template renders.
func (j Job) files(cluster Cluster) (map[string]string, error) {
	shared, err := cluster.capabilities()
	if err != nil {
		return nil, err
	}
	capabilities := shared.Copy()
	for _, definition := range j.Definitions {
		for _, kind := range definition.Kinds {
			version := kind.GroupVersion().String()
			capabilities.APIVersions = append(slices.Clip(capabilities.APIVersions), version, version+"/"+kind.Kind)
		}
	}

	wanted := j.Chart.Metadata.KubeVersion
	running := capabilities.KubeVersion.String()
	if wanted != "" && cluster.config != nil && !chartutil.IsCompatibleRange(wanted, running) {
		return nil, fmt.Errorf("it requires kubeVersion %s, and the cluster runs %s", wanted, running)
	}

	if j.Helm4 != nil {
		capabilities.HelmVersion.Version = helm4Version
		j.Chart = withoutNullDefaults(j.Chart, j.Given)
	}
	top, err := chartutil.ToRenderValuesWithSchemaValidation(j.Chart, j.Given, j.Release, capabilities, j.SkipSchemaValidation)
	if err != nil {
		return nil, err
	}

	var files map[string]string
	if j.Helm4 != nil {
		files, err = engine.RenderWithClientProvider(j.Chart, top, lookups{cluster: cluster})
	} else {
		files, err = cluster.engine().Render(j.Chart, top)
	}
	if err != nil {
		return nil, explainFunction(err, j.Helm4 != nil)
	}
	return files, nil
}
